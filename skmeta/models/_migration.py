"""Bring the pickled state of an earlier release up to date."""

from typing import Any

from skmeta.blocks import TEXT, BlockUnion, PooledVectors
from skmeta.models._pipeline import BlockPipeline


def migrate_classifier(state: dict[str, Any]) -> dict[str, Any]:
    """Return the state of a ``TextClassifier`` of skmeta 0.2, which did not clean, in blocks."""
    state = {"encoder": None, "class_descriptions": None, "clean": False} | state
    if "pipeline_" not in state:
        return state
    (_, features), (_, head) = state["pipeline_"].steps
    vectorizer, words, characters = (part for _, part in features.transformer_list)
    vectors = PooledVectors.__new__(PooledVectors)
    vectors.__setstate__(vectorizer.__getstate__())
    union = BlockUnion(
        [("vectors", vectors), ("words", words), ("characters", characters)],
        columns=[(None, TEXT)],
        sources=[0, 0, 0],
        clean=False,
        handle_missing=vectorizer.handle_missing,
        n_jobs=vectorizer.n_jobs,
    )
    width = len(vectors.feature_names())
    union.bounds_ = [0, width, width + len(words.vocabulary_), head.coef_.shape[1]]
    return state | {"pipeline_": BlockPipeline([("features", union), ("linear", head)])}
