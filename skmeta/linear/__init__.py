"""Linear heads: from any list of blocks of features to labels or numbers."""

from skmeta.linear._labels import Labels, read_labels, sort_classes
from skmeta.linear._problem import Features
from skmeta.linear._ridge import RidgeHead
from skmeta.linear._search import HeldOut
from skmeta.linear._svm import CalibratedSVM
from skmeta.linear._text_svm import FEW_EXAMPLES, TextSVM
from skmeta.linear._weights import read_weights

__all__ = [
    "FEW_EXAMPLES",
    "CalibratedSVM",
    "Features",
    "HeldOut",
    "Labels",
    "RidgeHead",
    "TextSVM",
    "read_labels",
    "read_weights",
    "sort_classes",
]
