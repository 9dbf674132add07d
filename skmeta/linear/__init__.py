"""Linear heads: from any list of blocks of features to labels or numbers."""

from skmeta.linear._labels import Labels, read_labels
from skmeta.linear._problem import Features
from skmeta.linear._ridge import RidgeHead
from skmeta.linear._search import HeldOut
from skmeta.linear._svm import CalibratedSVM
from skmeta.linear._weights import read_weights

__all__ = [
    "CalibratedSVM",
    "Features",
    "HeldOut",
    "Labels",
    "RidgeHead",
    "read_labels",
    "read_weights",
]
