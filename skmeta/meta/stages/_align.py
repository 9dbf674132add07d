"""Rotate every source into one space."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import null_space

from skmeta.meta._base import rotate
from skmeta.meta.stages._dictionary import DictionaryStage, Matches
from skmeta.meta.views import (
    MultiView,
    ViewKey,
    compute_view,
    count_shared,
    map_blocks,
    position_of,
    principal_axes,
    read_rows,
    sample_rows,
    sum_blocks,
)

# A detour through another view costs accuracy, so it must offer this many times more words.
_DETOUR_FACTOR = 10
# Singular values below this share of the largest are float32 noise.
_RANK_TOLERANCE = 1e-6


def nothing_shared_message(views: MultiView, apart: Sequence[int]) -> str:
    """Say which views have no row in common with the others, and the likely cause."""
    described = []
    for view, name in enumerate(views.names):
        words = views[sample_rows(views, views.original[:, view], 3)].words
        described.append(
            repr(name) if words is None else f"{name!r} (with words like {list(words)})"
        )
    rest = [text for view, text in enumerate(described) if view not in apart]
    advice = (
        "The usual causes are letter case (load with lowercase=True) and a prefix such as /c/en/ "
        "(load with prefix='/c/en/')."
    )
    languages = views.languages or ("",) * len(described)
    if not {languages[view] for view in apart} & {
        language for view, language in enumerate(languages) if view not in apart
    }:
        advice = (
            "Languages are joined by a method with the steps ProcrustesAligner(dictionary=...), "
            "TranslationImputer and MetaAverager."
        )
    return (
        f"No word is shared between {' or '.join(described[view] for view in apart)} and "
        f"{' or '.join(rest)}, so they cannot be merged. {advice}"
    )


def check_linked(views: MultiView, mask: np.ndarray, used: Sequence[int] | None = None) -> None:
    """Raise unless the rows that ``mask`` gives to several views link all ``used`` ones."""
    used = range(len(views.names)) if used is None else used
    shares = count_shared(mask[:, used]) > 0
    linked = np.linalg.matrix_power(shares, len(used))[0]
    if not linked.all():
        raise ValueError(nothing_shared_message(views, np.asarray(used)[~linked].tolist()))


def _choose_anchors(views: MultiView, n_shared: np.ndarray, reference: int) -> dict[int, int]:
    """Return the view through which each is aligned, with anchors before their dependants."""

    def merit(view: int, anchor: int) -> float:
        count, width = n_shared[view, anchor], max(views.widths[view], views.widths[anchor])
        is_translated = views.languages and views.languages[view] != views.languages[anchor]
        if anchor != reference or count < width or is_translated:
            return count
        return np.inf if count >= _DETOUR_FACTOR * width else _DETOUR_FACTOR * count

    anchors = {reference: reference}
    while waiting := [view for view in range(len(views.names)) if view not in anchors]:
        view, anchor = max(
            ((v, a) for v in waiting for a in anchors), key=lambda pair: merit(*pair)
        )
        if not n_shared[view, anchor]:
            raise ValueError(nothing_shared_message(views, waiting))
        anchors[view] = anchor
    return anchors


def _cross_products(views: MultiView, matches: Matches, view: int, other: int) -> list[np.ndarray]:
    """Return ``X.T @ Y`` over two views' matching rows, and their total squared length."""
    own_rows, other_rows = matches.between(view, other)

    def terms(at: np.ndarray) -> list[Any]:
        own = read_rows(views, own_rows[at], [view])[0].astype(np.float64)
        others = read_rows(views, other_rows[at], [other])[0].astype(np.float64)
        return [own.T @ others, np.vdot(own, own) + np.vdot(others, others)]

    return sum_blocks(map_blocks(views, terms, np.arange(len(own_rows))))


def _orthogonal_map(cross: np.ndarray, views: MultiView, view: int) -> np.ndarray:
    """Solve the Procrustes problem, and settle the directions that it leaves open.

    The view's remaining principal axes go to the first free coordinates, so that nothing is lost
    and the result does not depend on how the view happened to be rotated.
    """
    left, strengths, right = np.linalg.svd(cross)
    rank = int((strengths > _RANK_TOLERANCE * strengths[0]).sum())
    rotation = left[:, :rank] @ right[:rank]
    if rank == len(left):
        return rotation
    residual = (
        compute_view(views[sample_rows(views, views.original[:, view])], view) @ left[:, rank:]
    )
    axes = principal_axes(residual.T @ residual)[1]
    axes *= np.where(((residual @ axes) ** 3).sum(axis=0) < 0, -1, 1)
    free = right[rank:].T
    # Of the many bases of the free space, take the one nearest to the coordinate axes.
    free = free @ principal_axes(free.T * -np.arange(len(free)) @ free)[1][:, : len(axes)]
    free *= np.sign(free[np.abs(free).argmax(axis=0), np.arange(len(axes))])
    return rotation + left[:, rank:] @ axes @ free.T


class ProcrustesAligner(DictionaryStage):
    """Rotate each view onto a reference view, by the words that they share.

    The maps are orthogonal, so lengths and cosines within a view do not change. All views come
    out as wide as the widest. If the reference is narrower, the widest view's remaining principal
    axes supply the other directions, and the rest are aligned to that completed space.

    A view that shares few words with the reference is aligned through the view with which it
    shares most. Fewer shared words than dimensions is a warning, and none is an error.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    reference : int or str, default=0
        The position or name of the view whose space is kept.
    dictionary : mapping, list of pairs, Benchmark or path-like, default=None
        Words and their translations, without tags, which stand in for shared words between views
        of different ``languages``. A file has a word and its translations on each line. Of a
        benchmark with several splits, only "train" is used. With two languages, it is read in the
        direction in which the sources list its words. To state the direction, or for more
        languages, pass ``{("en", "fi"): pairs, ...}``.

    Attributes
    ----------
    rotations_ : list of ndarray of shape (width, widest)
        The map of each view, with orthonormal rows.
    aligned_to_ : list of str
        The name of the view onto which each was rotated.
    n_shared_words_ : ndarray of shape (n_views, n_views)
        The number of rows that each pair of views has in common, or of their dictionary pairs.
    alignment_errors_ : ndarray of shape (n_views,)
        The mean squared distance between each view and the one that it was rotated onto, over
        their shared rows. For unit vectors it is 2 minus twice the mean cosine.

    Examples
    --------
    >>> from skmeta import MultiView, ProcrustesAligner
    >>> views = MultiView.from_arrays([[[1, 0], [0, 1]], [[0, 1], [-1, 0]]])
    >>> ProcrustesAligner().fit_transform(views).view(1).round(2) + 0
    array([[1., 0.],
           [0., 1.]], dtype=float32)
    """

    def __init__(self, *, reference: ViewKey = 0, dictionary: Any = None) -> None:
        self.reference = reference
        self.dictionary = dictionary

    def _fit(self, views: MultiView) -> None:
        reference = position_of(self.reference, views.names, "reference")
        matches = Matches(views, self.dictionary)
        self.n_shared_words_ = matches.counts()
        anchors = _choose_anchors(views, self.n_shared_words_, reference)
        full_width = max(views.widths)
        widest = (
            reference if views.widths[reference] == full_width else views.widths.index(full_width)
        )
        # The widest view completes the space, so it and its anchors go first.
        path = [widest]
        while path[0] != reference:
            path.insert(0, anchors[path[0]])

        rotations = {reference: np.eye(views.widths[reference], full_width)}
        self.alignment_errors_ = np.zeros(len(views.names))
        for view in [*path[1:], *(view for view in anchors if view not in path)]:
            anchor = anchors[view]
            self._warn_if_few(views, view, anchor)
            cross, squares = _cross_products(views, matches, view, anchor)
            target = cross = cross @ rotations[anchor]
            if (
                widest in rotations
                and views.widths[anchor] < full_width
                and self.n_shared_words_[view, widest]
            ):
                lacking = null_space(rotations[anchor])
                with_widest = _cross_products(views, matches, view, widest)[0] @ rotations[widest]
                target = cross + with_widest @ lacking @ lacking.T
            rotations[view] = _orthogonal_map(target, views, view)
            distance = max(float(squares - 2 * np.vdot(rotations[view], cross)), 0)
            self.alignment_errors_[view] = distance / self.n_shared_words_[view, anchor]
        self.rotations_ = [rotations[view] for view in range(len(views.names))]
        self.aligned_to_ = [views.names[anchors[view]] for view in range(len(views.names))]

    def _warn_if_few(self, views: MultiView, view: int, anchor: int) -> None:
        count, width = (
            self.n_shared_words_[view, anchor],
            max(views.widths[view], views.widths[anchor]),
        )
        if count < width:
            warnings.warn(
                f"{views.names[view]!r} and {views.names[anchor]!r} share only {count} words, too "
                f"few to align {width} dimensions reliably. Check their letter case and prefixes, "
                "or load more words.",
                stacklevel=4,
            )

    def _output_widths(self, views: MultiView) -> tuple[int, ...]:
        return (max(views.widths),) * len(views.widths)

    def _map_view(self, view: int, array: np.ndarray) -> np.ndarray:
        rotation = self.rotations_[view]
        if self.aligned_to_[view] == self.names_in_[view]:
            n_lacking = rotation.shape[1] - len(rotation)
            return np.pad(array, ((0, 0), (0, n_lacking))) if n_lacking else array
        return rotate(array, rotation)
