"""Remember what a model made of each text: in memory, and on disk if asked."""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from skmeta._utils.cache import byte_limit, shared_cache
from skmeta._utils.files import expand_home, if_intact, with_checksum

_BYTES_PER_ENTRY = 200  # the key, the tuple and the dict's slot
_KEYS_PER_QUERY = 500
_LOCK_TIMEOUT_S = 600
_NOT_WRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL)


class Encoded(NamedTuple):
    """A model's little-endian float32 output for one text, and whether the text was cut."""

    data: bytes
    truncated: bool


def key_of(texts: Sequence[str]) -> bytes:
    """Return the digest of a text or of a pair, so that no text is kept or written."""
    # No UTF-8 text holds the byte 0xFF.
    joined = b"\xff".join(text.encode("utf-8", "surrogatepass") for text in texts)
    return hashlib.blake2b(joined, digest_size=16).digest()


def folder_of(memory: Any) -> Path | None:
    """Return the folder that a ``memory`` parameter names."""
    location = getattr(memory, "location", memory)
    if not isinstance(location, str | os.PathLike | None):
        raise ValueError(f"memory must be None, a folder or a joblib.Memory; got {memory!r}.")
    return None if location is None else expand_home(location) / "skmeta-encoded"


class _InMemory(dict[bytes, Encoded]):
    n_bytes = 0


class EncodedTexts:
    """The outputs of one model under one set of settings, which ``digest`` identifies."""

    def __init__(self, digest: str, folder: Path | None) -> None:
        self._cache_key = ("encoded texts", digest)
        self._entries = shared_cache.get_or_compute(self._cache_key, _InMemory, lambda _: 0)
        self._path = None if folder is None else folder / f"{digest}.sqlite"
        self._is_writable = True

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        assert self._path is not None
        try:
            with closing(sqlite3.connect(self._path, _LOCK_TIMEOUT_S)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, data)")
                yield database
        except sqlite3.Error as error:
            raise OSError(
                f"Cannot use {self._path} to remember encoded texts ({error}). Delete it if it is "
                "damaged, or pass another folder as memory."
            ) from error

    def find(self, keys: list[bytes]) -> Iterator[tuple[bytes, Encoded]]:
        """Yield the outputs that are known, and see that the disk has them too."""
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            asked = keys[start : start + _KEYS_PER_QUERY]
            found = {key: self._entries[key] for key in asked if key in self._entries}
            if self._path is not None:
                on_disk = self._read(asked)
                self._write({key: found[key] for key in found.keys() - on_disk.keys()})
                self._keep({key: on_disk[key] for key in on_disk.keys() - found.keys()})
                found = on_disk | found
            yield from found.items()

    def add(self, outputs: dict[bytes, Encoded]) -> None:
        """Remember new outputs."""
        self._keep(outputs)
        if self._path is not None:
            self._write(outputs)

    def _keep(self, outputs: dict[bytes, Encoded]) -> None:
        # A search goes through its texts in cycles, so when they do not all fit, keeping the
        # first ones saves some work where dropping the oldest would save none.
        size = sum(len(output.data) + _BYTES_PER_ENTRY for output in outputs.values())
        if self._entries.n_bytes + size <= byte_limit() // 2:
            self._entries.update(outputs)
            self._entries.n_bytes += size
            shared_cache.put(self._cache_key, self._entries, self._entries.n_bytes)

    def _read(self, keys: list[bytes]) -> dict[bytes, Encoded]:
        assert self._path is not None
        if not self._path.exists():
            return {}
        with self._database() as database:
            marks = ", ".join("?" * len(keys))
            rows = database.execute(f"SELECT * FROM outputs WHERE key IN ({marks})", keys)
            wanted = set(keys)
            intact = {key: if_intact(stored, key) for key, stored in rows if key in wanted}
        return {key: Encoded(data[1:], bool(data[0])) for key, data in intact.items() if data}

    def _write(self, outputs: dict[bytes, Encoded]) -> None:
        assert self._path is not None
        if not outputs or not self._is_writable:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._database() as database:
                rows = (
                    (key, with_checksum(bytes([truncated]) + data, key))
                    for key, (data, truncated) in outputs.items()
                )
                database.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?)", rows)
        except OSError as error:
            # A read-only or full disk costs time later, and must not cost this answer.
            cause = error.__cause__ or error
            if (
                isinstance(cause, sqlite3.Error)
                and cause.sqlite_errorcode & 0xFF not in _NOT_WRITABLE
            ):
                raise
            self._is_writable = False
            warnings.warn(
                f"New texts are not remembered in {self._path.parent} ({cause}). Pass a writable "
                "folder with free room as memory, or None.",
                stacklevel=2,
            )
