import io
import os
import signal
import sys
import threading
from contextlib import contextmanager
from functools import partial

import pytest
from numpy.testing import assert_array_equal

from skmeta import MetaEmbedding
from skmeta._utils.cache import shared_cache
from skmeta._utils.compiled import kernel
from skmeta._utils.locks import ForkSafeLock, _locks, _postponing, postponing_forks
from skmeta._utils.optional import import_extra
from skmeta._utils.progress import progress_bar
from tests.sample_sources import make_sources

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def succeeds_in_a_child(function):
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            function()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


@contextmanager
def held_by_another_thread(locks):
    barrier = threading.Barrier(2)

    def hold():
        for lock in locks:
            lock.acquire()
        barrier.wait()
        barrier.wait()
        for lock in locks:
            lock.release()

    (thread := threading.Thread(target=hold)).start()
    barrier.wait()
    try:
        yield
    finally:
        barrier.wait()
        thread.join()


@needs_fork
def test_a_child_computes_whichever_locks_were_held():
    meta = MetaEmbedding(make_sources(), "average", handle_unknown="mean").fit()
    words = [*meta.words_, "unknown"]
    expected = meta.transform(words)
    meta.fit()
    with held_by_another_thread([*_locks, shared_cache._lock]):
        assert succeeds_in_a_child(lambda: assert_array_equal(meta.transform(words), expected))


@needs_fork
def test_the_thread_that_forks_keeps_its_lock():
    with (lock := ForkSafeLock()):
        assert succeeds_in_a_child(lock.release)


@needs_fork
def test_a_fork_waits_for_the_import_of_another_thread(tmp_path, monkeypatch):
    code = "import logging, time; time.sleep(0.2); logging.getLogger('slow'); answer = 42"
    (tmp_path / "slow_library.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    load = partial(import_extra, "slow_library", "test", "This test")
    (thread := threading.Thread(target=load)).start()
    while "slow_library" not in sys.modules:
        thread.join(0.001)
    assert succeeds_in_a_child(lambda: assert_array_equal(load().answer, 42))
    del sys.modules["slow_library"]


@needs_fork
def test_a_fork_waits_for_the_compiler(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    add_one = kernel(lambda x: x + 1)
    (thread := threading.Thread(target=add_one, args=[1])).start()
    while thread.is_alive() and not _postponing:
        thread.join(0.001)
    assert succeeds_in_a_child(lambda: assert_array_equal(add_one(0.5), 1.5))
    thread.join()


@needs_fork
def test_a_thread_may_fork_within_its_own_import():
    with postponing_forks():
        assert succeeds_in_a_child(lambda: None)


@pytest.mark.parametrize("stderr", [None, io.StringIO()], ids=["absent", "closed"])
def test_progress_needs_no_stderr(monkeypatch, stderr):
    if stderr:
        stderr.close()
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    with progress_bar(2, "Working") as bar:
        bar.update()
        assert bar.disable


def test_progress_shows_on_a_terminal(monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda self: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    with progress_bar(2, "Working") as bar:
        bar.update()
        bar.refresh()
    assert "Working:  50%" in terminal.getvalue()
