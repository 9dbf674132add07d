import threading

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from skmeta._utils import threads
from skmeta._utils.cache import SharedCache
from skmeta._utils.optional import import_extra
from skmeta._utils.threads import count_threads, imap_in_threads, serial_blas


def test_cache_drops_the_least_recently_used_past_its_limit(monkeypatch):
    monkeypatch.setenv("SKMETA_MEMORY_CACHE_MB", "1")
    cache = SharedCache()
    cache.put("old", 1, 400_000)
    cache.put("unused", 2, 400_000)
    cache.get("old")
    cache.put("new", 3, 400_000)
    cache.put("too large", 4, 2_000_000)
    assert [cache.get(key) for key in ("old", "unused", "new", "too large")] == [1, None, 3, None]
    assert cache.n_bytes == 800_000


def test_n_jobs_counts_from_the_process_share(monkeypatch):
    monkeypatch.setattr(threads, "_count_cores", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert [count_threads(n) for n in (None, -1, -2, -99, 3)] == [8, 8, 7, 1, 3]
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert [count_threads(n) for n in (None, -1)] == [2, 2]


def test_workers_do_not_oversubscribe():
    assert list(imap_in_threads(count_threads, [-1, 4], n_jobs=2)) == [1, 1]
    in_workers = joblib.Parallel(n_jobs=2)(joblib.delayed(count_threads)(-1) for _ in range(2))
    assert max(in_workers) <= max(joblib.cpu_count() // 2, 1)


def test_threads_run_together_and_keep_the_order():
    barrier = threading.Barrier(2, timeout=60)
    assert list(imap_in_threads(lambda item: (barrier.wait(), item)[1], range(20), 2)) == list(
        range(20)
    )


def test_blas_threads_return_after_overlapping_users():
    def blas_threads():
        return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    first, second = serial_blas(), serial_blas()
    with threadpool_limits(2, "blas"):
        before = [pool["num_threads"] for pool in threadpool_info()]
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == 1
        second.__exit__(None, None, None)
        assert [pool["num_threads"] for pool in threadpool_info()] == before


def test_a_missing_extra_is_named():
    with pytest.raises(ImportError, match=r"Plotting needs nonesuch.*'plots' extra"):
        import_extra("nonesuch", "plots", "Plotting")
