"""Retrofitting to a lexicon (Faruqui et al., 2015)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from skmeta._utils.estimators import SharesDataMixin
from skmeta._utils.validation import check_integer, check_number
from skmeta.embedding import Spellings, Vocabulary
from skmeta.meta.stages._base import ViewStage
from skmeta.meta.stages._word_pairs import read_word_pairs
from skmeta.meta.views import MultiView, read_rows


def _words_of(views: MultiView) -> Sequence[str]:
    if (words := views.words) is None:
        raise TypeError(
            "Retrofitter needs to know each row's word, which an array does not tell. Pass an "
            "Embedding, or make it a step of a MetaEmbedding's method."
        )
    return words


class Retrofitter(SharesDataMixin, ViewStage):
    """Move each word towards its neighbours in a lexicon.

    Each word's new vector is a weighted mean of its old one and the mean of its neighbours' new
    ones. Other words do not change. It takes an :class:`Embedding`, or is a step of a
    :class:`MetaEmbedding`'s method, usually the last. Longer vectors pull harder, so apply
    :class:`CenterNormalize` first to a source whose lengths vary.

    ``fit`` computes the vectors of all linked words at once, and keeps one for each that moves.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    lexicon : mapping, list of pairs or path-like
        Each word's neighbours, found as a pooler finds words. A link goes one way, so list it under
        both words to move both. A file has a word and then its neighbours on each line, separated
        by spaces, tabs, commas or semicolons.
    strength : float, default=0.5
        The neighbours' share of the new vector, below 1. The default is Faruqui's.
    n_iter : int, default=10
        The number of updates. Each multiplies the distance from the solution by at most
        ``strength``.

    Attributes
    ----------
    words_ : sequence of str
        The words that move.
    n_links_ : int
        The number of links whose two words both have a vector.

    References
    ----------
    Faruqui, Dodge, Jauhar, Dyer, Hovy and Smith (2015). Retrofitting word vectors to semantic
    lexicons.

    Examples
    --------
    >>> from skmeta import Embedding, Retrofitter
    >>> embedding = Embedding(["big", "large", "cat"], [[4, 0], [0, 4], [1, 1]])
    >>> Retrofitter({"big": ["large"]}).fit_transform(embedding).vectors
    array([[2., 2.],
           [0., 4.],
           [1., 1.]], dtype=float32)
    """

    _shared_params = ("lexicon",)

    def __init__(self, lexicon: Any, *, strength: float = 0.5, n_iter: int = 10) -> None:
        self.lexicon = lexicon
        self.strength = strength
        self.n_iter = n_iter

    def _fit(self, views: MultiView) -> None:
        check_number("strength", self.strength, 0, 1, ends="[)")
        check_integer("n_iter", self.n_iter)
        vocabulary = Vocabulary.from_words(_words_of(views))
        pairs = read_word_pairs(self.lexicon, "lexicon")
        links = np.stack(list(map(Spellings(vocabulary).find, pairs)), axis=1)
        links = np.unique(links[(links >= 0).all(axis=1) & (links[:, 0] != links[:, 1])], axis=0)
        if not len(links):
            raise ValueError(
                f"No link of the lexicon, such as {pairs[0][0]!r} to {pairs[1][0]!r}, joins two "
                f"words of the embedding, which has words like {vocabulary[:3]}. Check their "
                "letter case and prefixes, and a file's separator."
            )
        rows = np.unique(links)
        links, linked = np.searchsorted(rows, links), views[rows]
        moving = np.unique(links[:, 0])
        self.words_, self.n_links_ = vocabulary.subset(rows[moving]), len(links)
        self._shifts = [
            self._solve(array, links[present[links].all(axis=1)])[moving]
            for array, present in zip(linked.to_arrays(fill_value=0), linked.present.T, strict=True)
        ]

    def _solve(self, vectors: np.ndarray, links: np.ndarray) -> np.ndarray:
        """Return how far each vector moves. All move at once, so their order is immaterial."""
        words, neighbors = links.T
        degrees = np.bincount(words, minlength=len(vectors))
        shares = (self.strength / degrees[words]).astype(np.float32)
        pull = sparse.csr_array((shares, (words, neighbors)), shape=(len(vectors),) * 2)
        shifts = first = pull @ vectors - pull.sum(axis=1)[:, None] * vectors
        for _ in range(self.n_iter - 1):
            shifts = first + pull @ shifts
        return shifts

    def _apply(self, views: MultiView) -> MultiView:
        _words_of(views[:0])
        return super()._apply(views)

    def _read(self, source: MultiView, rows: np.ndarray, views: Sequence[int]) -> list[np.ndarray]:
        arrays, at = read_rows(source, rows, views), self.words_.find(_words_of(source[rows]))
        for view, array in zip(views, arrays, strict=True):
            moves = (at >= 0) & source.present[rows, view]
            array[moves] += self._shifts[view][at[moves]]
        return arrays
