"""Locks that neither a fork nor a killed process leaves locked."""

# These two lock themselves before a fork. Hooks that are registered later run sooner, so ours
# waits for other threads while they can still log and use a pool.
import concurrent.futures.thread  # noqa: F401
import functools
import logging  # noqa: F401
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar

Value = TypeVar("Value")


class ForkSafeLock:
    """A re-entrant lock that is free in a forked child, where its holder does not exist.

    What it guards must be usable at whichever line the holder stood.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _locks.add(self)

    def acquire(self) -> None:
        """Wait until no other thread holds the lock, and take it."""
        self._lock.acquire()

    def release(self) -> None:
        """Give the lock back."""
        self._lock.release()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()


_locks: weakref.WeakSet[ForkSafeLock] = weakref.WeakSet()


def _free_locks() -> None:
    for lock in _locks:
        # The thread that forked lives on, and so may still release what it holds.
        if lock._lock.acquire(blocking=False):
            lock._lock.release()
        else:
            lock._lock = threading.RLock()


_MAX_WAIT_S = 60
_postponing: list[int] = []  # the threads that are within postponing_forks
_changed = threading.Condition()


@contextmanager
def postponing_forks() -> Iterator[None]:
    """Make a fork in another thread wait, during an import or a compilation.

    The child would otherwise wait for ever for a module or a lock of a thread that it lacks.
    """
    with _changed:
        _postponing.append(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _postponing.remove(threading.get_ident())
            _changed.notify_all()


def _wait_to_fork() -> None:
    _changed.acquire()
    # A thread that forks from within would wait for those that wait for its import.
    _changed.wait_for(lambda: not _postponing or threading.get_ident() in _postponing, _MAX_WAIT_S)


def _start_child() -> None:
    _postponing[:] = [thread for thread in _postponing if thread == threading.get_ident()]
    _changed.release()
    _free_locks()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_to_fork, after_in_parent=_changed.release, after_in_child=_start_child
    )


class cached_property(functools.cached_property[Value]):
    """As in functools, where Python 3.11 has one plain lock for all of a class's instances."""

    def __set_name__(self, owner: Any, name: str) -> None:
        super().__set_name__(owner, name)
        self.lock = ForkSafeLock()


def try_to_lock(file: BinaryIO) -> bool:
    """Lock an open file until it is closed; return False if another has it locked."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Any other error says that the file system has no locks, which must not stop a write.
        return not isinstance(error, BlockingIOError | PermissionError)
    return True
