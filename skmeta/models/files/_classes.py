"""The closed list of the classes that a model file may hold, and what their state must satisfy.

The names are part of the format and never change. A state is what ``__getstate__`` gives, so the
``__setstate__`` that migrates a pickle also migrates a model file.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

import skmeta
from skmeta import blocks, linear
from skmeta.blocks import pairs
from skmeta.models._pipeline import BlockPipeline
from skmeta.text import SIFPooler

State = dict[str, Any]

# These import this module, so they are found by their public names.
MODELS = ("TextClassifier", "TextRegressor", "PairClassifier", "PairRegressor")
_PARTS: dict[str, type] = {
    "pipeline": BlockPipeline,
    "union": blocks.BlockUnion,
    "vectors": blocks.PooledVectors,
    "sif": SIFPooler,
    "words": blocks.WordTfidf,
    "characters": blocks.CharacterTfidf,
    "category": blocks.CategoryBlock,
    "number": blocks.NumberBlock,
    "pair union": pairs.PairUnion,
    "matcher": pairs.WordMatcher,
    "matches": pairs.MatchSummary,
    "landmarks": pairs.MatchLandmarks,
    "missing vectors": pairs.MissingVectors,
    "pair terms": pairs.PairTerms,
    "svm": linear.CalibratedSVM,
    "text svm": linear.TextSVM,
    "ridge": linear.RidgeHead,
}


def storable_classes() -> dict[str, type]:
    """Return each class by its name in a file."""
    return {name: getattr(skmeta, name) for name in MODELS} | _PARTS


def _is_array(value: Any, *shape: int, dtype: Any = np.float32) -> bool:
    is_right = isinstance(value, np.ndarray) and (value.shape, value.dtype) == (shape, dtype)
    return is_right and bool(np.isfinite(value).all())


def _is_sound_tfidf(state: State, has_codes: bool) -> bool:
    terms, n_weighted = state["vocabulary_"], len(state["_idf"]) - 1
    return (
        len(set(terms)) == len(terms)
        and (0 <= n_weighted <= len(terms) if has_codes else n_weighted == len(terms))
        and _is_array(state["_idf"], n_weighted + 1)
        and "_has_pairs" not in state
    )


def _is_sound_sif(state: State) -> bool:
    table, n_components = state["embedding_"], len(state["components_"])
    return (
        _is_array(state["word_weights_"], len(table))
        and _is_array(state["components_"], n_components, table.width)
        and _is_array(state["component_shares_"], n_components)
        and state["_n_features_out"] == table.width
    )


def _is_sound_head(state: State) -> bool:
    n_outputs, n_features = state["coef_"].shape
    intercepts = state["intercept_"]
    return _is_array(state["coef_"], n_outputs, n_features) and intercepts.shape == (n_outputs,)


# Compiled kernels index these arrays without a check. NumPy itself guards all the others.
_CHECKS: dict[str, Callable[[State], bool]] = {
    "words": lambda state: _is_sound_tfidf(state, has_codes=True),
    "characters": lambda state: _is_sound_tfidf(state, has_codes=False),
    "sif": _is_sound_sif,
    "svm": _is_sound_head,
    "text svm": _is_sound_head,
    "ridge": _is_sound_head,
}


def check_state(name: str, cls: type, state: State) -> None:
    """Raise if an object must not be given this state."""
    for key in state:
        # It would take the place of a method, or of what is derived from the checked arrays.
        if key.startswith("__") or hasattr(getattr(cls, key, None), "__get__"):
            raise ValueError(f"{key!r} is no attribute of {name!r}")
    if name in _CHECKS and not _CHECKS[name](state):
        raise ValueError(f"the arrays of {name!r} do not fit together")


def check_model(model: Any) -> None:
    """Raise unless the parts of a model fit each other, by passing one row through them."""
    (_, union), (_, head) = model.pipeline_.steps
    row = [np.zeros(1) if kind == blocks.NUMBER else ["a"] for _, kind in union.columns]
    bounds = np.cumsum([0, *(matrix.shape[1] for matrix in union.matrices(row))]).tolist()
    if bounds != list(union.bounds_) or bounds[-1] != head.coef_.shape[1]:
        raise ValueError("its coefficients do not match its features")
    outputs = head.outputs(union.products(row, head.coef_.T))
    if not np.isfinite(outputs).all():
        raise ValueError("its scores are not finite")
    if hasattr(head, "classes_"):
        if head.probabilities(outputs).shape != (1, len(head.classes_)):
            raise ValueError("its coefficients do not match its classes")
        head.labels(outputs)
