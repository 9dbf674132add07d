"""A small network with dropout, to put on top of sentence vectors."""

from skmeta.mlp._estimators import DropoutMLPClassifier, DropoutMLPRegressor

__all__ = ["DropoutMLPClassifier", "DropoutMLPRegressor"]
