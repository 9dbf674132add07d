"""The named recipes for a meta-embedding."""

from collections.abc import Callable
from typing import Any

from sklearn.pipeline import Pipeline

from skmeta._utils.validation import check_option
from skmeta.meta._align import ProcrustesAligner
from skmeta.meta._average import MetaAverager
from skmeta.meta._impute import KNNOOVImputer
from skmeta.meta._normalize import CenterNormalize

Steps = list[tuple[str, Any]]


def _average() -> Steps:
    return [
        ("normalize", CenterNormalize()),
        ("align", ProcrustesAligner()),
        ("impute", KNNOOVImputer()),
        ("combine", MetaAverager()),
    ]


METHODS: dict[str, Callable[[], Steps]] = {
    "average": _average,
}


def make_meta_pipeline(method: str = "average") -> Pipeline:
    """Return a new pipeline that turns a :class:`MultiView` into one vector for each row.

    Parameters
    ----------
    method : str, default="average"
        The recipe. ``"average"`` is that of García-Ferrero, Agerri and Rigau (2021).

    Returns
    -------
    pipeline : Pipeline
        Any of its steps can be replaced, or set to ``"passthrough"``.

    Examples
    --------
    >>> from skmeta import make_meta_pipeline
    >>> list(make_meta_pipeline("average").named_steps)
    ['normalize', 'align', 'impute', 'combine']
    """
    check_option("method", method, METHODS)
    return Pipeline(METHODS[method]())
