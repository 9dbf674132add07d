"""Which rows to hold out, so that they stand for the texts to come."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import lambertw

from skmeta._utils.threads import row_blocks
from skmeta.linear._problem import NEVER_HELD, Features

_N_FOLDS = 5
# Rows outside the largest class: so many held out need no further fold, and none needs more.
_ENOUGH_HELD, _MAX_HELD = 1200, 20_000
# A near-copy has this share of its squared length in terms that its original has too.
_LEAST_SHARED = 0.6
_N_CANDIDATES = 2


def _terms_of(blocks: list[Features]) -> Any:
    """Return each column's sparsest block of terms, side by side, or None if there is no text."""
    sparsest = {}
    matrices = [(block.column, block.matrix) for block in blocks if sparse.issparse(block.matrix)]
    for column, matrix in sorted(matrices, key=lambda pair: -pair[1].nnz):
        # Categories have one value in a row, and numbers have few features.
        if matrix.shape[1] > 32 and matrix.nnz > 1.5 * matrix.shape[0]:
            sparsest[column] = matrix
    return sparse.hstack(list(sparsest.values()), "csr") if sparsest else None


def _originals(terms: Any) -> np.ndarray:
    """Return for each row a longer one that holds most of it, or else the row itself.

    Only the longest rows that share its rarest terms are tried, so the time is linear. And as a
    row has one original, common phrases do not chain all the texts together.
    """
    (n_rows, n_terms), lengths = terms.shape, np.diff(terms.indptr)
    everyone, by_length = np.arange(n_rows), np.argsort(lengths, kind="stable")
    owners, longest = np.repeat(everyone, lengths), np.zeros(n_terms, int)
    np.maximum.at(longest, terms.indices, np.argsort(by_length)[owners])
    candidates = by_length[longest][terms.indices]
    keys = np.bincount(terms.indices)[terms.indices] * n_rows + candidates
    none = np.iinfo(int).max
    keys[candidates == owners] = none
    squares, pattern = terms.power(2), terms.astype(bool)
    originals, best = everyone.copy(), _LEAST_SHARED * (squares @ np.ones(n_terms))
    for _ in range(_N_CANDIDATES):
        rarest = np.minimum.reduceat(np.append(keys, none), terms.indptr[:-1])
        tried = rarest % n_rows
        shared = squares.multiply(pattern[tried]) @ np.ones(n_terms)
        is_better = (shared > best) & (rarest < none)
        originals[is_better], best[is_better] = tried[is_better], shared[is_better]
        keys[candidates == tried[owners]] = none
    return originals


def _sketch(matrix: Any, rng: np.random.Generator) -> np.ndarray:
    """Return a number for each row, which only its copies share."""
    probe = rng.standard_normal(matrix.shape[1])
    if not sparse.issparse(matrix):
        return np.einsum("ij,j->i", matrix, probe)  # BLAS would round a row by where it lies
    # In parts, since SciPy copies the values to float64.
    return np.concatenate([matrix[rows] @ probe for rows in row_blocks(matrix.shape[0], 50_000)])


def _first_of(keys: Any) -> np.ndarray:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def _connect(*links: np.ndarray) -> np.ndarray:
    """Number the groups that arise when each row is tied to the rows that the links name."""
    n_rows = len(links[0])
    ends = np.tile(np.arange(n_rows), len(links)), np.concatenate(links)
    graph = sparse.csr_matrix((np.ones(len(ends[0])), ends), (n_rows, n_rows))
    return connected_components(graph, directed=False)[1]


def _chance_of_recurring(counts: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Return for each group of copies the chance that they arose as new texts will.

    Texts that recur by themselves do so in numbers that vary at least as Poisson's do, whereas
    augmentation makes the same number of each. Oversampling spares the class with the most texts.
    """
    n_texts = np.maximum(np.bincount(strata), 1)
    means = np.maximum(np.bincount(strata, counts) / n_texts, 1 + 1e-6)
    # The variance of Poisson's counts, when those of 0 go unseen.
    expected = means * (1 + lambertw(-means * np.exp(-means)).real)
    spread = np.sum((counts - means[strata]) ** 2)
    usual = np.bincount(counts).argmax()
    if spread < 0.6 * expected @ (n_texts - 1) or (
        usual > 1 and np.mean(counts % usual == 0) > 0.9
    ):
        return np.zeros(len(counts))
    repeats = 1 - 1 / means
    return (repeats[n_texts.argmax()] / repeats)[strata]


def find_groups(blocks: list[Features], strata: np.ndarray, given: Any) -> np.ndarray:
    """Number the groups of rows that must share a fold.

    Copies in different folds make learning by heart seem to pay. Where texts really recur it does
    pay, so those copies stay apart. Excerpts of one text always share a fold. Groups that are given
    stand as they are: pairs of texts have so few terms that most would pass for excerpts.
    """
    if given is not None:
        return np.unique(given, return_inverse=True)[1]
    everyone, rng = np.arange(len(strata)), np.random.default_rng(0)
    sketch = sum(_sketch(block.matrix, rng) for block in blocks)
    terms = _terms_of(blocks)
    groups = _connect(_first_of(sketch), everyone if terms is None else _originals(terms))
    counts, first = np.bincount(groups), np.unique(groups, return_index=True)[1]
    lengths = np.ones(len(groups)) if terms is None else np.diff(terms.indptr).astype(float)
    are_copies = np.bincount(groups, lengths**2) * counts <= 1.1 * np.bincount(groups, lengths) ** 2
    chances = np.zeros(len(counts))
    if are_copies.any():
        chances[are_copies] = _chance_of_recurring(counts[are_copies], strata[first][are_copies])
    # A form that many of the texts fill in would leave too little to fit on.
    chances[counts > max(len(groups) / 4, 10)] = 1
    stays_apart = (rng.random(len(counts)) < chances)[groups]
    links = np.where(stays_apart, everyone, first[groups])
    return _connect(links)


def assign_folds(
    strata: np.ndarray, groups: np.ndarray, rng: np.random.RandomState, *, are_classes: bool = True
) -> np.ndarray:
    """Return each row's fold, if it is ever held out. Every fold has its share of each stratum."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    if len(first) < 2:
        return np.full(len(groups), NEVER_HELD)
    strata = strata[first]
    n_telling = max(len(first) - are_classes * np.bincount(strata).max(), 1)
    n_folds = max(_N_FOLDS, n_telling // _MAX_HELD)
    folds = np.empty(len(first), int)
    folds[np.lexsort((rng.permutation(len(first)), strata))] = np.arange(len(first)) % n_folds
    folds[folds >= max(round(_ENOUGH_HELD * n_folds / n_telling), 1)] = NEVER_HELD
    return folds[group]
