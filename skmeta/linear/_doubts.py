"""When not to answer: what held-out rows show about unfamiliar texts and unsure answers."""

from typing import Any

import numpy as np
from scipy import sparse

from skmeta.linear._prototypes import Space, sum_by
from skmeta.neighbors import unit_rows

_MAX_CENTRES, _ROWS_PER_CENTRE, _MAX_CLUSTERED, _MAX_JUDGED = 256, 4, 4000, 2000
# The weights of the signs of familiarity: nearness to a centre, known terms, and the top logit.
_WEIGHTS = np.array([2.0, 1.0, 1.0])


def _cluster(vectors: np.ndarray) -> np.ndarray:
    """Return which cluster each of some shuffled vectors is in, by three rounds of k-means."""
    centres = vectors[: np.clip(len(vectors) // _ROWS_PER_CENTRE, 1, _MAX_CENTRES)]
    for _ in range(3):
        members = (vectors @ centres.T).argmax(axis=1)[:, None] == np.arange(len(centres))
        centres = unit_rows(sum_by(members, vectors))
    # A centre of one text would be that text's vector.
    return members[:, members.sum(axis=0) > 1]


def _nearness(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return (vectors @ centres.T).max(axis=1, initial=0)


def _known_share(terms: list[Any], rows: Any, is_known: list[Any]) -> Any:
    """Return how much of some rows' squared length lies in known terms."""
    pairs = zip(terms, is_known, strict=True)
    return sum(
        matrix[rows].power(2) @ np.broadcast_to(own, matrix.shape[1]) for matrix, own in pairs
    )


def _top_logit(logits: np.ndarray) -> np.ndarray:
    # Between two classes, a low score is that of a mixed text as often as of a strange one.
    return logits.max(axis=1) if logits.ndim > 1 else np.zeros(len(logits))


def _terms(matrices: list[Any], are_texts: np.ndarray) -> list[Any]:
    return [
        m for m, is_text in zip(matrices, are_texts, strict=True) if is_text and sparse.issparse(m)
    ]


def learn_familiarity(
    matrices: list[Any],
    are_texts: np.ndarray,
    space: Space,
    folds: np.ndarray,
    logits: np.ndarray,
    rng: np.random.RandomState,
) -> dict[str, np.ndarray]:
    """Return what ``rate_familiarity`` needs, from the rows that have a fold and their logits."""
    held = np.flatnonzero(folds >= 0)
    judged = np.sort(rng.permutation(len(held))[:_MAX_JUDGED])
    held, signs = held[judged], np.zeros((len(judged), 3))
    signs[:, 2] = _top_logit(logits[judged])
    terms, centres = _terms(matrices, are_texts), np.empty((0, 0), np.float32)
    if has_vectors := space.scales.any():
        sample = rng.permutation(len(folds))[:_MAX_CLUSTERED]
        members = _cluster(vectors := space.vectors(matrices, sample))
        centres = unit_rows(sum_by(members, vectors))
    for fold in np.unique(folds[held]):
        is_own, is_other = folds[held] == fold, (folds != fold).astype(np.float32)
        is_known = [matrix.T @ is_other != 0 for matrix in terms]
        signs[is_own, 1] = _known_share(terms, held[is_own], is_known)
        if has_vectors:
            others = unit_rows(sum_by(members * is_other[sample, None], vectors))
            signs[is_own, 0] = _nearness(space.vectors(matrices, held[is_own]), others)
    spreads = signs.std(axis=0)
    weights = np.divide(_WEIGHTS, spreads, out=np.zeros(3), where=spreads > 1e-6)
    return {
        "are_texts": are_texts,
        "scales": space.scales,
        "centres": centres,
        "weights": weights,
        "held_out": np.sort(signs @ weights),
    }


def rate_familiarity(
    state: dict[str, np.ndarray], matrices: list[Any], logits: np.ndarray
) -> np.ndarray:
    """Return for each row the share of the held-out rows that looked less familiar."""
    signs, space = np.zeros((len(logits), 3)), Space(state["scales"])
    if space.scales.any():
        signs[:, 0] = _nearness(space.vectors(matrices), state["centres"])
    terms = _terms(matrices, state["are_texts"])
    signs[:, 1] = _known_share(terms, slice(None), [np.float32(1)] * len(terms))
    signs[:, 2] = _top_logit(logits)
    # Where texts recur many are level, and rounding must not put a text below its own copies.
    places = np.searchsorted(state["held_out"], signs @ state["weights"] + 1e-3)
    return places / len(state["held_out"])


def supported_accuracies(
    confidences: np.ndarray, is_right: np.ndarray, votes: np.ndarray
) -> np.ndarray:
    """Return rows of an accuracy, rising, and the least confidence at which answers reach it.

    An accuracy is the held-out one less a standard error (Wilson 1927), since the threshold is
    chosen on the same rows.
    """
    order = np.argsort(-confidences, kind="stable")
    confidences, totals = confidences[order], np.cumsum(votes[order])
    shares, counts = (
        np.cumsum((votes * is_right)[order]) / totals,
        totals**2 / np.cumsum(votes[order] ** 2),
    )
    error = np.sqrt(np.maximum(shares * (1 - shares), 0) * counts + 0.25)
    bounds = (shares * counts + 0.5 - error) / (counts + 1)
    is_last_of_ties = np.diff(confidences, append=-1) != 0
    confidences[-1:] = 0
    table = np.column_stack([bounds, confidences])[is_last_of_ties][::-1]
    table = np.vstack([[0.0, 0.0], table])
    return table[np.diff(np.maximum.accumulate(table[:, 0]), prepend=-1) > 0]
