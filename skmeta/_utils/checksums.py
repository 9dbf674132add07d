"""Tell whether what a cache has read from disk is what it wrote.

A checksum shows damage, as a power cut or a bad disk leaves it. It does not show forgery.
"""

import zlib

_SIZE = 4


def _checksum(data: bytes, name: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(name)).to_bytes(_SIZE, "little")


def with_checksum(data: bytes, name: bytes) -> bytes:
    """Return the data, followed by a checksum of it and of the name that it is stored under."""
    return data + _checksum(data, name)


def if_intact(stored: object, name: bytes) -> bytes | None:
    """Return the data that ``with_checksum`` was given, or None if it is damaged."""
    if not isinstance(stored, bytes):
        return None
    data = stored[:-_SIZE]
    return data if stored[-_SIZE:] == _checksum(data, name) else None
