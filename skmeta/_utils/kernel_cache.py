"""Compiled kernels on disk, in files named by a hash of all that went into them.

numba's own cache misses a change to a called kernel in another file, is bound to the path of the
installation, is not read where it cannot be written, and raises when the disk is full. This one
rests on numba's private interface, so whatever fails here only means that a kernel is compiled.
"""

import hashlib
import inspect
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from skmeta._utils.files import if_intact, with_checksum
from skmeta._utils.locks import cached_property


def _folders() -> list[Path]:
    """Return the folders that are read. The first that can be written to is written to."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "skmeta")]
    # Path.expanduser raises for a user without a home.
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    folders = [Path(__file__).parents[1] / "__pycache__", Path(user_cache, "skmeta", "compiled")]
    return [folder for folder in folders if folder.is_absolute()]


def _describe(kind: Any) -> Any:
    """Describe one of numba's types; its name leaves out the fields of a named tuple."""
    named = getattr(kind, "instance_class", None), getattr(kind, "fields", None)
    return str(kind), named, [_describe(part) for part in getattr(kind, "types", ())]


class KernelCache:
    """One kernel's files, with the methods that a numba dispatcher calls on its cache."""

    def __init__(self, name: str, fingerprint: str) -> None:
        self._stem = f"{name}.{fingerprint[:20]}"
        self.cache_path = str(_folders()[0])

    def can_replace(self, own_cache: object) -> bool:
        """Tell whether a dispatcher's own cache is called in the way that this one expects."""
        try:
            return all(
                len(inspect.signature(getattr(own_cache, name)).parameters) == 2
                for name in ("load_overload", "save_overload")
            )
        except AttributeError:
            return False

    @cached_property
    def was_filled(self) -> bool:
        """Whether an earlier process has compiled the kernel, for any arguments."""
        with suppress(OSError):
            return any(any(folder.glob(f"{self._stem}.*.code")) for folder in _folders())
        return False

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        import llvmlite
        import numba

        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        settings = str(numba.config.OPT), numba.config.BOUNDSCHECK, codegen.magic_tuple()
        key = repr((versions, settings, [_describe(kind) for kind in signature]))
        name = f"{self._stem}.{hashlib.sha256(key.encode()).hexdigest()[:20]}.code"
        return [folder / name for folder in _folders()]

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the kernel as it was compiled for some argument types, or None."""
        with suppress(Exception):
            from numba.core.compiler import CompileResult

            context.refresh()
            for path in self._paths(signature, context.codegen()):
                with suppress(OSError):
                    if data := if_intact(path.read_bytes(), path.name.encode()):
                        return CompileResult._rebuild(context, *pickle.loads(data))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Keep a compiled kernel, if any folder has room for it."""
        with suppress(Exception):
            from numba.core.serialize import dumps

            if not result.library.has_dynamic_globals:  # addresses that only this process knows
                _write_to_any(self._paths(signature, result.codegen), dumps(result._reduce()))


def _write_to_any(paths: list[Path], data: bytes) -> None:
    for path in paths:
        unfinished = path.with_suffix(f".{uuid4().hex}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished.write_bytes(with_checksum(data, path.name.encode()))
            unfinished.replace(path)
            return
        except OSError:
            with suppress(OSError):
                unfinished.unlink()
