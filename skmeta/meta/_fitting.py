"""Fit a pipeline's steps on lazy views, and share equal fits through the cache."""

import copy
import os
import pickle
import uuid
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

import skmeta
from skmeta._utils.cache import shared_cache
from skmeta._utils.files import expand_home, file_version, if_intact, with_checksum
from skmeta.meta._base import MetaStep, merged_view
from skmeta.meta.views import MultiView

_ONE_OFF = "one-off "


def _side_by_side(views: MultiView) -> np.ndarray:
    return np.hstack(views.to_arrays(fill_value=0))


def _transform_side_by_side(step: Any, views: MultiView) -> np.ndarray:
    output = step.transform(_side_by_side(views))
    vectors = np.array(output.toarray() if sparse.issparse(output) else output, np.float32)
    if not np.isfinite(vectors[views.present.any(axis=1)]).all():
        raise ValueError(
            f"The step {type(step).__name__} returned NaN or infinity, which no embedding can "
            "hold. Mend or drop that step."
        )
    return vectors


def apply_step(step: Any, views: MultiView) -> MultiView:
    """Return a fitted step's lazy output; another library's step sees the views side by side."""
    if isinstance(step, MetaStep):
        return step._apply(views)
    width = np.shape(step.transform(np.ones((1, views.shape[1]), np.float32)))[1]
    return merged_view(views, width, partial(_transform_side_by_side, step))


def apply_steps(steps: Iterable[Any], views: MultiView) -> MultiView:
    """Return the one lazy view that the fitted steps make of ``views``."""
    for step in steps:
        views = apply_step(step, views)
    return views if len(views.names) == 1 else merged_view(views, views.shape[1], _side_by_side)


def _describe(value: Any) -> Any:
    """Return what identifies a parameter: for a file, its version."""
    if isinstance(value, os.PathLike | str):
        # A parameter's text need not be a possible name.
        with suppress(OSError, ValueError):
            if (path := expand_home(value)).is_file():
                return file_version(path)
    # A frozen estimator is known by what it has learned, and any other by its parameters.
    is_refitted = isinstance(value, BaseEstimator) and not isinstance(value, FrozenEstimator)
    return type(value) if is_refitted else value


def _is_repeatable(step: Any) -> bool:
    # A function, or a class typed into a notebook, can change and keep its name.
    params = step.get_params()
    if type(step).__module__ == "__main__" or any(map(callable, params.values())):
        return False
    if isinstance(step, MetaStep):
        return step._is_repeatable()
    seeds = [value for key, value in params.items() if key.endswith("random_state")]
    return all(isinstance(seed, int | np.integer) for seed in seeds)


def first_key(views: MultiView, digests: Iterable[str]) -> str:
    """Return the key of the sources' views."""
    return joblib.hash((skmeta.__version__, views.names, list(digests)), "sha1")


def next_key(key: str, step: Any) -> str:
    """Return the key of a step's output; it is unique unless fitting again gives the same."""
    if not key.startswith(_ONE_OFF) and _is_repeatable(step):
        params = {
            name: _describe(value) for name, value in step.get_params().items() if name != "n_jobs"
        }
        try:
            return joblib.hash((key, _describe(step), params), "sha1")
        except pickle.PicklingError:
            pass
    return _ONE_OFF + uuid.uuid4().hex


def _fit(step: Any, views: MultiView) -> Any:
    X = views if isinstance(step, MetaStep) else _side_by_side(views.sample())
    return step.fit(X, None)


def _fit_and_pickle(key: bytes, step: Any, views: MultiView) -> bytes:
    return with_checksum(pickle.dumps(_fit(step, views)), key)


def _recall_or_fit(key: bytes, step: Any, views: MultiView, memory: joblib.Memory) -> Any:
    if getattr(memory, "location", True) is None:
        return _fit(step, views)
    # joblib would return an array whose bytes have changed on the disk.
    fit = memory.cache(_fit_and_pickle, ignore=["step", "views"])
    if (pickled := if_intact(fit(key, step, views), key)) is None:
        fit.call(key, step, views)
        return step
    return pickle.loads(pickled)


def _count_bytes(step: Any) -> int:
    buffers: list[pickle.PickleBuffer] = []
    size = len(pickle.dumps(step, protocol=5, buffer_callback=buffers.append))
    distinct = {
        np.frombuffer(buffer.raw(), np.uint8).ctypes.data: buffer.raw().nbytes for buffer in buffers
    }
    return size + sum(distinct.values())


def fit_step(step: Any, views: MultiView, key: str, memory: joblib.Memory) -> Any:
    """Return the fitted step, from the cache or from disk if an equal one was fitted before."""
    if key.startswith(_ONE_OFF):
        return _fit(step, views)
    full_key = "fitted step", key, getattr(step, "n_jobs", None)
    fit = partial(_recall_or_fit, repr(full_key).encode(), step, views, memory)
    shared = shared_cache.get_or_compute(full_key, fit, _count_bytes)
    # Setting a parameter of the caller's step, or fitting it again, must not reach the cache.
    return copy.copy(shared)
