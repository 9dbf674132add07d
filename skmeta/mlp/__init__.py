"""A small network with dropout, to put on top of sentence vectors."""

from skmeta.mlp._classifier import DropoutMLPClassifier
from skmeta.mlp._regressor import DropoutMLPRegressor

__all__ = ["DropoutMLPClassifier", "DropoutMLPRegressor"]
