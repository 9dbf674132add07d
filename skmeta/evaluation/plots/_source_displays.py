"""Plots of the sources themselves."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from skmeta._utils.validation import check_integer
from skmeta.embedding import as_word_list
from skmeta.evaluation._names import name_sources
from skmeta.evaluation.plots._plotting import draw_matrix, get_axes, literal
from skmeta.meta import CenterNormalize, MultiView, ProcrustesAligner, resolve_vectors
from skmeta.sources import resolve_source


def _label_places(points: np.ndarray, extent: np.ndarray) -> np.ndarray:
    """Put a label beside each point, and lower it where it would cover another."""
    label_size = extent * [0.2, 0.045]
    places = points + extent * [0.03, 0]
    order = np.argsort(-places[:, 1])
    for count, at in enumerate(order):
        for other in sorted(order[:count], key=lambda row: -places[row, 1]):
            if (np.abs(places[at] - places[other]) < label_size).all():
                places[at, 1] = places[other, 1] - label_size[1]
    return places


class OverlapDisplay:
    """How many of each source's words the other sources have.

    Create it with :meth:`from_embeddings`.

    Read more in :doc:`/evaluation`.

    Parameters
    ----------
    n_shared : ndarray of shape (n_sources, n_sources)
        The number of words that two sources share, with their sizes on the diagonal.
    display_labels : list of str
        The sources' names.

    Attributes
    ----------
    im_ : matplotlib AxesImage
        The shares, as colours.
    ax_ : matplotlib Axes
        The axes that hold the plot.
    figure_ : matplotlib Figure
        Their figure.

    Examples
    --------
    >>> from skmeta.evaluation import OverlapDisplay
    >>> OverlapDisplay.from_embeddings(["glove.vec", "fasttext.vec"])  # doctest: +SKIP
    """

    def __init__(self, n_shared: np.ndarray, *, display_labels: Sequence[str]) -> None:
        self.n_shared = n_shared
        self.display_labels = display_labels

    @classmethod
    def from_embeddings(cls, sources: Any, *, ax: Any = None) -> Self:
        """Count the shared words, and plot them.

        Parameters
        ----------
        sources : list of embeddings, or mapping from names to embeddings
            Two or more sources, as for :class:`~skmeta.MetaEmbedding`.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.

        Returns
        -------
        display : OverlapDisplay
            The drawn plot.
        """
        named = name_sources(sources)
        words = [resolve_vectors(source).words for source in named.values()]
        n_shared = np.diag([len(each) for each in words])
        for row, column in combinations(range(len(words)), 2):
            count = np.count_nonzero(words[row].find(words[column]) >= 0)
            n_shared[row, column] = n_shared[column, row] = count
        return cls(n_shared, display_labels=list(named)).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the plot.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.

        Returns
        -------
        display : OverlapDisplay
            This object.
        """
        shares = 100 * self.n_shared / np.maximum(np.diag(self.n_shared), 1)[:, None]
        texts = np.vectorize("{:,}\n{:.0f}%".format)(self.n_shared, shares)
        label = "% of the row's words that the column has"
        self.im_ = draw_matrix(ax, shares, texts, self.display_labels, label, "Blues", (0, 100))
        self.ax_, self.figure_ = self.im_.axes, self.im_.figure
        return self


class AlignmentDisplay:
    """The same words in every source, before and after the sources are rotated into one space.

    A line joins each of a word's vectors to their mean. Both panels show the same plane: the two
    principal axes of those means after alignment. Create it with :meth:`from_embeddings`.

    Read more in :doc:`/evaluation`.

    Parameters
    ----------
    before, after : ndarray of shape (n_sources, n_words, width)
        The words' unit vectors.
    words : list of str
        The words.
    display_labels : list of str
        The sources' names.

    Attributes
    ----------
    axes_ : ndarray of two matplotlib Axes
        The panels.
    figure_ : matplotlib Figure
        Their figure.

    Examples
    --------
    >>> from skmeta.evaluation import AlignmentDisplay
    >>> words = ["cat", "dog", "paris", "rome", "red", "blue"]
    >>> AlignmentDisplay.from_embeddings(["glove.vec", "fasttext.vec"], words)  # doctest: +SKIP
    """

    def __init__(
        self,
        before: np.ndarray,
        after: np.ndarray,
        *,
        words: Sequence[str],
        display_labels: Sequence[str],
    ) -> None:
        self.before = before
        self.after = after
        self.words = words
        self.display_labels = display_labels

    @classmethod
    def from_embeddings(
        cls,
        sources: Any,
        words: Sequence[str] | None = None,
        *,
        reference: str | int = 0,
        axes: Any = None,
    ) -> Self:
        """Normalise and align the sources on all their words, and plot some of those.

        Parameters
        ----------
        sources : list of embeddings, or mapping from names to embeddings
            Two or more sources, as for :class:`~skmeta.MetaEmbedding`.
        words : list of str, default=None
            Three or more words that every source has; by default 12 such words.
        reference : str or int, default=0
            The source onto which the others are rotated.
        axes : two matplotlib Axes, default=None
            Where to draw; by default in a new figure.

        Returns
        -------
        display : AlignmentDisplay
            The drawn plot.
        """
        named = {name: resolve_source(source) for name, source in name_sources(sources).items()}
        vocabularies = [source.words for source in named.values()]
        if words is None:
            in_all = np.all([each.find(vocabularies[0]) >= 0 for each in vocabularies], axis=0)
            shared = np.flatnonzero(in_all)[:5000]
            words = vocabularies[0].take(shared[::-1][:: max(len(shared) // 12, 1)][:12])
        words = list(dict.fromkeys(as_word_list(words)))
        check_integer("The number of words that every source has", len(words), 3)
        for name, source in named.items():
            if missing := [word for word in words if word not in source]:
                raise ValueError(
                    f"{name!r} lacks {missing[:5]}. Choose words that all sources have."
                )

        stages = make_pipeline(CenterNormalize(), ProcrustesAligner(reference=reference))
        stages.fit(MultiView.from_embeddings(named))
        chosen = MultiView.from_embeddings(named, words=words)
        after = np.stack(stages.transform(chosen).to_arrays(fill_value=0))
        before = np.zeros_like(after)
        for padded, vectors in zip(
            before, stages[0].transform(chosen).to_arrays(fill_value=0), strict=True
        ):
            padded[:, : vectors.shape[1]] = vectors
        return cls(before, after, words=words, display_labels=list(named)).plot(axes)

    def plot(self, axes: Any = None) -> Self:
        """Draw the plot.

        Parameters
        ----------
        axes : two matplotlib Axes, default=None
            Where to draw; by default in a new figure.

        Returns
        -------
        display : AlignmentDisplay
            This object.
        """
        self.axes_ = left, right = np.ravel(get_axes(axes, (10, 4.8), n_columns=2))
        right.sharex(left)
        right.sharey(left)
        plane = PCA(2, svd_solver="full").fit(self.after.mean(axis=0)).components_.T
        for ax, title, vectors in [(left, "Before", self.before), (right, "After", self.after)]:
            points = vectors @ plane
            centers = points.mean(axis=0)
            markers = []
            for own in points:
                ax.plot(*np.stack([own, centers]).transpose(2, 0, 1), color="0.8", lw=0.8, zorder=1)
                markers.append(ax.scatter(*own.T, s=22, zorder=2))
            places = _label_places(centers, np.ptp(self.after @ plane, axis=(0, 1)))
            ax.update_datalim(places)
            ax.margins(0.12)
            for word, place in zip(self.words, places, strict=True):
                ax.text(*place, literal(word), fontsize=9, va="center")
            cosines = [(a * b).sum(axis=1) for a, b in combinations(vectors, 2)]
            ax.set_title(f"{title} alignment: mean cosine {np.mean(cosines):.2f}")
            ax.set(xticks=[], yticks=[])
        names = [f" {literal(name)}" for name in self.display_labels]
        right.legend(markers, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        self.figure_ = left.figure
        return self
