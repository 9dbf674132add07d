"""Read a file's bytes in order, through any compression or archive around them."""

import io
import os
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from skmeta._utils.decoding import DECOMPRESSION_ERRORS, decompressed
from skmeta._utils.files import PathLike, expand_home
from skmeta.formats._errors import VectorFileError, damaged, truncated

CHUNK_BYTES = 2 * 2**20
_MAX_LAYERS = 4
_UNPACKING_ERRORS = (*DECOMPRESSION_ERRORS, UnicodeError, tarfile.TarError, zipfile.BadZipFile)


def _unpacking_error(name: str, error: Exception) -> VectorFileError:
    if isinstance(error, EOFError) or "unexpected end of data" in str(error):
        return truncated(name, "the compressed or archived data stops before its end")
    return damaged(name, f"it cannot be unpacked ({error})")


class Stream(io.BufferedIOBase):
    """Bytes that are read once, with a look ahead.

    ``size`` is their number where that is certain, and ``outer`` the stream that they are
    unpacked from, if any.
    """

    def __init__(
        self, file: Any, name: str, size: int | None = None, outer: "Stream | None" = None
    ) -> None:
        self.file, self.name, self.size, self.outer = file, name, size, outer
        self.position = 0
        self.on_read: Callable[[int], object] | None = None
        self._ahead = memoryview(b"")
        self._failure: VectorFileError | None = None

    def _fetch(self, n_bytes: int) -> bytes:
        parts: list[bytes] = []
        while n_bytes > 0 and self._failure is None:
            try:
                part = self.file.read1(min(n_bytes, CHUNK_BYTES))
            except VectorFileError as error:
                self._failure = error
            except _UNPACKING_ERRORS as error:
                if self.outer is None:
                    raise
                self._failure = _unpacking_error(self.name, error)
            else:
                if not part:
                    break
                parts.append(part)
                n_bytes -= len(part)
        # What came before a failure is still good, and may be all that max_words needs.
        if self._failure is not None and not parts and not self._ahead:
            raise self._failure
        return b"".join(parts)

    def peek(self, n_bytes: int) -> bytes:
        """Return up to ``n_bytes`` of what comes next, without consuming it."""
        if len(self._ahead) < n_bytes:
            more = self._fetch(n_bytes - len(self._ahead))
            self._ahead = memoryview(bytes(self._ahead) + more)
        return bytes(self._ahead[:n_bytes])

    def readable(self) -> bool:
        return True

    def read(self, n_bytes: int = CHUNK_BYTES) -> bytes:  # type: ignore[override]
        """Return up to ``n_bytes``; none only at the end."""
        if self._ahead:
            data = self.peek(n_bytes)
            self._ahead = self._ahead[len(data) :]
        else:
            data = self._fetch(n_bytes)
        self.position += len(data)
        if self.on_read is not None:
            self.on_read(len(data))
        return data

    read1 = read

    def require(self, n_bytes: int, what: str) -> None:
        """Raise if the stream is known to end within the next ``n_bytes``."""
        if self.size is not None and n_bytes > self.size - self.position:
            raise truncated(
                self.name,
                f"its header promises {n_bytes:,} bytes for {what}, and only "
                f"{self.size - self.position:,} are left",
            )

    def read_exactly(self, n_bytes: int, what: str) -> bytes:
        """Return the next ``n_bytes``, which hold ``what``."""
        data = self.read(n_bytes) if n_bytes else b""
        if len(data) < n_bytes:
            self.read(1)  # raises whatever cut the last read short
            raise truncated(self.name, f"it ends within {what}")
        return data

    def read_rows(self, n_rows: int, width: int, dtype: Any, what: str) -> Iterator[np.ndarray]:
        """Yield a matrix in blocks, so that nothing is allocated before its bytes are seen."""
        row_bytes = width * np.dtype(dtype).itemsize
        self.require(n_rows * row_bytes, what)
        step = max(CHUNK_BYTES // row_bytes, 1)
        for start in range(0, n_rows, step):
            data = self.read_exactly(min(step, n_rows - start) * row_bytes, what)
            yield np.frombuffer(data, dtype).reshape(-1, width)

    def verify(self) -> None:
        """Read compressed data to its end, where its checksum is."""
        if self.outer is not None:
            while self.read():
                pass
            self.outer.verify()


def _is_tar(head: bytes) -> bool:
    return head[257:265] in (b"ustar\x0000", b"ustar  \x00")


def _decompress(stream: Stream, stack: ExitStack) -> Stream:
    for _ in range(_MAX_LAYERS):
        if (file := decompressed(stream)) is stream:
            return stream
        stream = Stream(stack.enter_context(file), stream.name, outer=stream)
    raise VectorFileError(f"{stream.name} is compressed many times over. Unpack it first.")


def _zip_members(stream: Stream, stack: ExitStack) -> Iterator[tuple[str, Callable[[], Any]]]:
    if stream.size is None:
        raise VectorFileError(
            f"{stream.name} is a zip archive inside another, or in a pipe. Unpack it first."
        )
    try:
        archive = stack.enter_context(zipfile.ZipFile(stream.file))
    except zipfile.BadZipFile:
        raise truncated(stream.name, "the zip archive's list of files is missing") from None
    for info in archive.infolist():
        if not info.filename.endswith("/"):
            yield info.filename, lambda info=info: archive.open(info)  # type: ignore[misc]


def _tar_members(stream: Stream, stack: ExitStack) -> Iterator[tuple[str, Callable[[], Any]]]:
    source: Any = stream
    mode: Any = "r|"
    if stream.size is not None:  # a plain file, in which other members can be jumped over
        source, mode = stream.file, "r:"
        source.seek(0)
    archive = stack.enter_context(tarfile.open(fileobj=source, mode=mode))  # noqa: SIM115
    for info in archive:
        if info.isfile():
            yield info.name.removeprefix("./"), lambda info=info: archive.extractfile(info)  # type: ignore[misc]


def _members(stream: Stream, stack: ExitStack) -> Iterator[tuple[str, Stream]]:
    """Yield each file in an archive; it can be read only until the next is asked for."""
    members = _tar_members if _is_tar(stream.peek(512)) else _zip_members
    try:
        for name, open_member in members(stream, stack):
            if not PurePosixPath(name).name.startswith("._"):  # macOS's notes on other files
                file = stack.enter_context(open_member())
                outer = stream if stream.size is None else Stream(None, stream.name)
                yield name, Stream(file, f"{stream.name} (member {name!r})", outer=outer)
                file.close()
    except VectorFileError:
        raise
    except RuntimeError as error:  # a password, or a method such as Deflate64
        raise VectorFileError(f"{stream.name} cannot be read ({error}). Unpack it first.") from None
    except (*_UNPACKING_ERRORS, ValueError, OverflowError) as error:
        raise _unpacking_error(stream.name, error) from None


def _listing(names: list[str]) -> str:
    return ", ".join([*map(repr, names[:20]), *(["..."] if len(names) > 20 else [])]) or "no files"


def _choose_member(stream: Stream, stack: ExitStack, is_candidate: Callable[[Stream], bool]) -> str:
    names, candidates = [], []
    for name, member in _members(stream, stack):
        names.append(name)
        with ExitStack() as layers:
            if is_candidate(_decompress(member, layers)):
                candidates.append(name)
    if len(candidates or names) == 1:
        return (candidates or names)[0]
    if candidates:
        raise VectorFileError(
            f"{stream.name} holds several files of vectors: {_listing(candidates)}. "
            f"Choose one, as in member={candidates[0]!r}."
        )
    stream.verify()
    raise VectorFileError(
        f"{stream.name} holds nothing that looks like word vectors. It has {_listing(names)}. "
        "Pass member= if one of them is a table as text. Open a workbook, .npz or checkpoint with "
        "its own library, and use Embedding(words, vectors)."
    )


def _find_member(stream: Stream, stack: ExitStack, member: str, passed: list[str]) -> Stream | None:
    """Return the member of that name, and add the names before it to ``passed``."""
    for name, found in _members(stream, stack):
        if member in (name, f"./{name}"):
            return found
        passed.append(name)
    return None


def _complete_name(archive: str, member: str, names: list[str]) -> str:
    """Return the full name of a member that was given without its folder."""
    matches = [name for name in names if name.endswith(f"/{member}")]
    if len(matches) != 1:
        raise VectorFileError(
            f"{archive} has no member {member!r}. Choose from {_listing(matches or names)}."
        )
    return matches[0]


def _open_file(path: PathLike, stack: ExitStack) -> Stream:
    location = expand_home(path)
    if location.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file of vectors in it.")
    file = stack.enter_context(location.open("rb"))
    status = os.fstat(file.fileno())
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    return _decompress(Stream(file, os.fspath(path), size), stack)


@contextmanager
def open_stream(
    path: PathLike, member: str | None, is_candidate: Callable[[Stream], bool]
) -> Iterator[Stream]:
    """Open a file, or the one candidate in an archive. Nothing is unpacked to disk."""
    with ExitStack() as stack:
        stream = _open_file(path, stack)
        head = stream.peek(512)
        if not (_is_tar(head) or head.startswith((b"PK\x03\x04", b"PK\x05\x06"))):
            if member is not None:
                raise VectorFileError(f"{path} is no zip or tar archive. Leave member= out.")
            yield stream
            return
        names: list[str] = []
        found = None if member is None else _find_member(stream, stack, member, names)
        if found is None:
            if not expand_home(path).is_file():
                raise VectorFileError(f"{path} is an archive in a pipe. Pass the full member=.")
            if member is None:
                member = _choose_member(stream, stack, is_candidate)
            else:
                member = _complete_name(stream.name, member, names)
            found = _find_member(_open_file(path, stack), stack, member, [])
        if found is None:
            raise damaged(stream.name, "it changed while it was read")
        yield _decompress(found, stack)
