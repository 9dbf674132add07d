"""Give each word the views of the other languages, from its translations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from skmeta._utils.strings import read_only
from skmeta._utils.validation import check_integer
from skmeta.embedding import Vocabulary
from skmeta.meta.stages._dictionary import DictionaryStage, Matches
from skmeta.meta.views import MultiView, compute_view, derive, jobs_of, sample_rows
from skmeta.neighbors import NeighborIndex, build_index, unit_rows

#: The neighbourhood by which CSLS tells a hub (Conneau et al., 2018).
_CSLS_NEIGHBORS = 10


@dataclass
class _Lender:
    """What one view offers to the words of other languages."""

    vectors: np.ndarray
    # Its last column is minus half of each word's hubness, so that inner products rank as CSLS.
    index: NeighborIndex
    translated_words: Vocabulary
    translation_means: np.ndarray

    def lend(self, words: Sequence[str], queries: np.ndarray, n_neighbors: int) -> np.ndarray:
        at = self.translated_words.find(words)
        lent = np.zeros(queries.shape, np.float32)
        lent[at >= 0] = self.translation_means[at[at >= 0]]
        searching = (at < 0) & queries.any(axis=1)
        padded = np.pad(queries[searching], ((0, 0), (0, 1)), constant_values=1)
        neighbors = self.index.search(padded, n_neighbors)[1]
        lent[searching] = sum(self.vectors[column] for column in neighbors.T) / neighbors.shape[1]
        return lent


def _own_directions(arrays: list[np.ndarray]) -> np.ndarray:
    return unit_rows(np.sum(arrays, axis=0))


class TranslationImputer(DictionaryStage):
    """Fill in a word's views in other languages from its translations.

    It follows a :class:`ProcrustesAligner` that has a dictionary. A word that the dictionary lists
    gets the mean of its translations' vectors. Any other gets the mean of its nearest words of
    that view by CSLS, a cosine that discounts words which are near everything. Missing views of
    a word's own language stay missing.

    Read more in :doc:`/languages`.

    Parameters
    ----------
    dictionary : mapping, list of pairs, Benchmark or path-like, default=None
        Known translations, in any form that :class:`ProcrustesAligner` takes. By default, all
        are found by search.
    n_neighbors : int, default=10
        The number of nearest words to average.
    n_candidates : int, default=50_000
        The most words of each view to search among; frequent ones if its order tells.

    Attributes
    ----------
    n_translated_ : ndarray of shape (n_views,)
        The number of words for which the dictionary supplies each view.

    Examples
    --------
    >>> from skmeta import Embedding, MultiView, TranslationImputer
    >>> finnish = Embedding(["kissa", "talo"], [[4, 1], [1, 4]])
    >>> english = Embedding(["house", "cat"], [[0, 5], [5, 0]])
    >>> views = MultiView.from_embeddings([finnish, english], languages=["fi", "en"])
    >>> TranslationImputer(n_neighbors=1).fit_transform(views).view(1)[:2]
    array([[5., 0.],
           [0., 5.]], dtype=float32)
    """

    def __init__(
        self, *, dictionary: Any = None, n_neighbors: int = 10, n_candidates: int = 50_000
    ) -> None:
        self.dictionary = dictionary
        self.n_neighbors = n_neighbors
        self.n_candidates = n_candidates

    @staticmethod
    def _foreign(views: MultiView) -> np.ndarray:
        """Return, for each row and view, whether the row has views, all of other languages."""
        if len(set(views.languages or ())) < 2:
            raise ValueError(
                "TranslationImputer needs sources in two languages or more. Pass languages= to "
                "MetaEmbedding or MultiView.from_embeddings."
            )
        alike = np.equal.outer(views.languages, views.languages)  # type: ignore[arg-type]
        return views.present.any(axis=1, keepdims=True) & ~(views.present @ alike)

    def _fit(self, views: MultiView) -> None:
        check_integer("n_neighbors", self.n_neighbors)
        check_integer("n_candidates", self.n_candidates)
        foreign = self._foreign(views)
        if len(set(views.widths)) > 1:
            raise ValueError(
                f"The views must be in one space, but have the widths {views.widths}. Put "
                "ProcrustesAligner(dictionary=...) before TranslationImputer."
            )
        matches = Matches(views, self.dictionary)
        self._lenders = [
            _Lender(*self._candidates(views, view, mask), *self._translations(views, view, matches))
            for view, mask in enumerate(foreign.T)
        ]
        self.n_translated_ = np.array([len(lender.translated_words) for lender in self._lenders])

    def _candidates(
        self, views: MultiView, view: int, foreign: np.ndarray
    ) -> tuple[np.ndarray, NeighborIndex]:
        rows = sample_rows(views, views.original[:, view], self.n_candidates)
        vectors = compute_view(views[rows], view)
        unit = unit_rows(vectors)
        others = _own_directions(
            views[sample_rows(views, foreign, self.n_candidates)].to_arrays(fill_value=0)
        )
        cosines = build_index(others, n_jobs=jobs_of(views)).search(unit, _CSLS_NEIGHBORS)[0]
        hubness = cosines.mean(axis=1, keepdims=True) if len(others) else np.zeros((len(unit), 1))
        return read_only(vectors), build_index(
            np.hstack([unit, -hubness / 2]), n_jobs=jobs_of(views)
        )

    @staticmethod
    def _translations(
        views: MultiView, view: int, matches: Matches
    ) -> tuple[Vocabulary, np.ndarray]:
        own = matches.languages[view]
        pairs = np.vstack([matches.translations(other, own) for other in {*matches.languages}])
        pairs = np.unique(pairs[views.present[pairs[:, 1], view]], axis=0)
        rows, owners, counts = np.unique(pairs[:, 0], return_inverse=True, return_counts=True)
        shares = (1 / counts[owners]).astype(np.float32)
        means = sparse.csr_array((shares, (owners, np.arange(len(pairs)))), (len(rows), len(pairs)))
        vectors = compute_view(views[pairs[:, 1]], view)
        return Vocabulary.from_words(views[rows].words or []), means @ vectors

    def _apply(self, views: MultiView) -> MultiView:
        return derive(
            views,
            partial(self._read, views),
            present=read_only(views.present | self._foreign(views)),
        )

    def _read(self, source: MultiView, rows: np.ndarray, views: Sequence[int]) -> list[np.ndarray]:
        block = source[rows]
        arrays, foreign = block.to_arrays(fill_value=0), self._foreign(block)
        queries = _own_directions(arrays)
        for view in views:
            if (lacking := foreign[:, view]).any():
                arrays[view][lacking] = self._lenders[view].lend(
                    block[lacking].words or [], queries[lacking], self.n_neighbors
                )
        return [arrays[view] for view in views]
