"""The one container for labelled words and sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np

from skmeta._utils.validation import check_option

# The shapes that one item may have.
ITEM_SHAPES: dict[str, list[tuple[int, ...]]] = {
    "similarity": [(2,)],
    "analogy": [(3,)],
    "relations": [(2,)],
    "categories": [()],
    "translation": [()],
    "classification": [(), (2,)],
}


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """Labelled words or sentences, as the fetchers return and the evaluations take them.

    Read more in :doc:`/evaluation`.

    Parameters
    ----------
    name : str
        The name of its column in a table of results.
    kind : str
        What an item and its target are:

        - ``"similarity"``: two words or texts, and a rating.
        - ``"analogy"``: the words a, b and c, and the word that is to c as b is to a.
        - ``"relations"``: two words, and how typical they are of the relation in ``groups``.
          The relation's prototypes have the target NaN.
        - ``"categories"``: a word, and its category.
        - ``"translation"``: a word, and one of its translations.
        - ``"classification"``: a text or two texts, and a label or a row of a label matrix.
    data : array-like of str, of shape (n_items,), (n_items, 2) or (n_items, 3)
        The items.
    target : array-like of shape (n_items,) or (n_items, n_labels)
        Their ratings, answers or labels. A matrix of 0 and 1 gives texts any number of labels.
    groups : array-like of shape (n_items,), default=None
        Each item's section or relation.
    splits : array-like of str, of shape (n_items,), default=None
        Each item's part of the data, such as "train", "dev" or "test".
    DESCR : str, default=""
        Who made the data, and under which licence.
    note : str, default=""
        How the data differ from the official set. It is shown with every score.
    target_names : list of str, default=None
        The names of a label matrix's columns.

    Examples
    --------
    >>> from skmeta.datasets import Benchmark
    >>> Benchmark("pets", "similarity", [("cat", "dog"), ("cat", "car")], [7.5, 1.0])
    <Benchmark 'pets': similarity, 2 items>
    """

    name: str
    kind: str
    data: Any
    target: Any
    _: KW_ONLY
    groups: Any = None
    splits: Any = None
    DESCR: str = ""
    note: str = ""
    target_names: Sequence[str] | None = None

    def __post_init__(self) -> None:
        check_option("kind", self.kind, ITEM_SHAPES)
        data = np.asarray(self.data, dtype=object)
        if not data.size:
            raise ValueError(f"The benchmark {self.name!r} has no items.")
        if not data.ndim or data.shape[1:] not in ITEM_SHAPES[self.kind]:
            sizes = " or ".join(str(np.prod(shape, dtype=int)) for shape in ITEM_SHAPES[self.kind])
            raise ValueError(
                f"Each item of a {self.kind} benchmark is {sizes} string(s); the data of "
                f"{self.name!r} have shape {data.shape}."
            )
        for text in data.flat:
            if not isinstance(text, str):
                raise TypeError(f"The data of {self.name!r} must be strings; got {text!r}.")
        is_rated = self.kind in ("similarity", "relations")
        target = np.asarray(self.target, dtype=float if is_rated else None)
        groups = None if self.groups is None else np.asarray(self.groups)
        splits = None if self.splits is None else np.asarray(self.splits, dtype=str)
        columns = {"target": target, "groups": groups, "splits": splits}
        is_multilabel = self.kind == "classification" and target.ndim == 2 and target.shape[1] > 1
        for field, values in columns.items():
            n_axes = 1 if values is target and is_multilabel else None
            if values is not None and values.shape[:n_axes] != (len(data),):
                raise ValueError(
                    f"{self.name!r} has {len(data)} items, but its {field} has shape "
                    f"{values.shape}. Give one value for each item."
                )
        if self.kind == "relations":
            if groups is None:
                raise ValueError(f"{self.name!r} needs groups: the relation of each pair.")
        elif is_multilabel:
            if not np.isin(target, (0, 1)).all():
                raise ValueError(
                    f"The label matrix of {self.name!r} must hold only 0 and 1. Make it with "
                    "scikit-learn's MultiLabelBinarizer."
                )
        elif any(value is None or value != value for value in self.target):
            raise ValueError(f"The target of {self.name!r} has missing values. Drop those items.")
        for field, values in {"data": data, **columns}.items():
            object.__setattr__(self, field, values)

    def take(self, rows: Any) -> Self:
        """Return a benchmark of some of the items.

        Parameters
        ----------
        rows : slice, or array-like of int or bool
            The items to keep.

        Returns
        -------
        benchmark : Benchmark
            The same name and kind, with those items.
        """
        columns = {field: getattr(self, field) for field in ("data", "target", "groups", "splits")}
        taken = {field: values[rows] for field, values in columns.items() if values is not None}
        return replace(self, **taken)

    def __len__(self) -> int:
        return len(self.data)

    def __repr__(self) -> str:
        return f"<Benchmark {self.name!r}: {self.kind}, {len(self):,} items>"


Rows = Sequence[tuple[Any, Any]]


def from_splits(name: str, kind: str, parts: Mapping[str, Rows], **fields: Any) -> Benchmark:
    """Return one benchmark of the (item, target) rows of several splits."""
    rows = [row for part in parts.values() for row in part]
    splits = np.repeat(list(parts), [len(part) for part in parts.values()])
    data, target = [row[0] for row in rows], [row[1] for row in rows]
    return Benchmark(name, kind, data, target, splits=splits, **fields)
