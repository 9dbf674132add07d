"""Download a file with progress, so that it can resume and is never seen half written."""

import hashlib
import os
import re
from http import HTTPStatus
from pathlib import Path
from typing import Any

from skmeta._utils.progress import progress_bar

TIMEOUT_S = 60
#: How often in a row a request may fail, or a transfer break off without having got further.
MAX_ATTEMPTS = 5
BACKOFF_S = 1.0
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_CHUNK_BYTES = 2**16
_CHECKSUM = re.compile(r"md5:[0-9a-f]{32}|sha256:[0-9a-f]{64}")
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", re.IGNORECASE)


class _TransferError(Exception):
    """A transfer failed after the server had answered, so another attempt may succeed."""


class _PartialFile:
    """The bytes received so far, and a note of the address and version that they are from."""

    def __init__(self, url: str, target: Path) -> None:
        self.url = url
        self.path = target.with_name(target.name + ".part")
        self._note = target.with_name(target.name + ".part.version")

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def resume_headers(self, has_checksum: bool) -> dict[str, str]:
        """Ask for the rest only, unless a file that has changed since could go unnoticed."""
        note = self._note.read_text("utf-8", "replace") if self._note.exists() else ""
        url, _, version = note.partition("\n")
        if not self.size or url != self.url or not (version or has_checksum):
            return {}
        return {"Range": f"bytes={self.size}-"} | ({"If-Range": version} if version else {})

    def restart(self, headers: Any) -> None:
        tag = headers.get("ETag", "")
        # If-Range does not accept a weak tag.
        version = tag if tag and not tag.startswith("W/") else headers.get("Last-Modified", "")
        self.path.write_bytes(b"")
        self._note.write_text(f"{self.url}\n{version}", "utf-8")

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._note.unlink(missing_ok=True)


def _position(response: Any, partial: _PartialFile) -> int | None:
    """Make ``partial`` end where the response starts, and return the whole size if known."""
    if response.status_code == HTTPStatus.OK:
        partial.restart(response.headers)
        length = response.headers.get("Content-Length", "")
        return int(length) if length.isdecimal() else None
    sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
    if not sent or int(sent[1]) != partial.size:
        partial.discard()
        raise _TransferError("the server did not send the range that was asked for")
    return int(sent[2])


def _session() -> Any:
    """Return a session that asks again after a passing failure, as soon as the server allows."""
    import requests
    import urllib3

    class Retry(urllib3.Retry):
        def parse_retry_after(self, retry_after: str) -> float:
            # A wait of hours would look like a hang.
            return min(super().parse_retry_after(retry_after), TIMEOUT_S)

    retries = Retry(
        MAX_ATTEMPTS - 1,
        connect=2,
        other=0,
        status_forcelist=PASSING_STATUSES,
        backoff_factor=BACKOFF_S,
        raise_on_status=False,
    )
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retries))
    return session


def _transfer(partial: _PartialFile, description: str, has_checksum: bool) -> None:
    import urllib3

    # Ranges and checksums are of the bytes as stored, so nothing may be recoded on the way.
    headers = {"Accept-Encoding": "identity"} | partial.resume_headers(has_checksum)
    with (
        _session() as session,
        session.get(partial.url, headers=headers, stream=True, timeout=TIMEOUT_S) as response,
    ):
        if response.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            response.raise_for_status()
        elif response.headers.get("Content-Range") == f"bytes */{partial.size}":
            return  # An earlier call got every byte, and was stopped before it finished.
        total = _position(response, partial)
        with partial.path.open("ab") as file, progress_bar(total, description, "B") as progress:
            progress.update(file.tell())
            try:
                for chunk in response.raw.stream(_CHUNK_BYTES, decode_content=False):
                    progress.update(file.write(chunk))
            except urllib3.exceptions.HTTPError as error:
                raise _TransferError(
                    f"the transfer broke off after {file.tell():,} bytes"
                ) from error
            file.flush()
            os.fsync(file.fileno())
    if total is not None and partial.size != total:
        raise _TransferError(f"the server sent {partial.size:,} of {total:,} bytes")


def _transfer_with_retries(partial: _PartialFile, target: Path, has_checksum: bool) -> None:
    import requests

    farthest, n_stalled = partial.size, 0
    while True:
        try:
            return _transfer(partial, target.name, has_checksum)
        except (_TransferError, requests.RequestException) as error:
            n_stalled = 0 if partial.size > farthest else n_stalled + 1
            farthest = max(farthest, partial.size)
            if n_stalled == MAX_ATTEMPTS or not isinstance(error, _TransferError):
                raise OSError(
                    f"Cannot download {partial.url}: {error}. Try again, which keeps what has "
                    f"arrived, or get the file another way and save it as {target}."
                ) from error


def _checksum_of(path: Path, like: str) -> str:
    algorithm = like.partition(":")[0]
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return f"{algorithm}:{digest.hexdigest()}"


def _fault_in(path: Path, checksum: str | None) -> str | None:
    with path.open("rb") as file:
        if _WEB_PAGE.match(file.read(1024)):
            return "is a web page, so the host may need a browser"
    if checksum and (found := _checksum_of(path, checksum)) != checksum:
        return f"has the checksum {found}, not {checksum}"
    return None


def download(url: str, target: Path, *, checksum: str | None = None) -> Path:
    """Save ``url`` as ``target``, unless that exists already, and return ``target``.

    ``checksum``, such as ``"sha256:9f86..."`` or ``"md5:098f..."``, also holds for a file that
    exists. Every failure is an ``OSError`` that says where to put the file by hand. Processes
    that ask for the same target wait for one download.
    """
    from filelock import FileLock

    if checksum is not None and not _CHECKSUM.fullmatch(checksum := checksum.lower()):
        raise ValueError(f"checksum must be 'sha256:HEX' or 'md5:HEX'; got {checksum!r}.")
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f".{target.name}.lock")):
            if not target.exists():
                partial = _PartialFile(url, target)
                _transfer_with_retries(partial, target, checksum is not None)
                if fault := _fault_in(partial.path, checksum):
                    partial.discard()
                    raise OSError(
                        f"What {url} sent {fault}. Try again, or get the file another way and "
                        f"save it as {target}."
                    )
                partial.path.replace(target)
                partial.discard()
                return target
    if fault := _fault_in(target, checksum):
        raise OSError(f"{target} {fault}. Move or delete it, and it is downloaded from {url}.")
    return target
