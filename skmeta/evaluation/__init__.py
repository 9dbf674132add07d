"""Score word vectors and sentence features, and tell whether a difference is real."""

from skmeta.evaluation._protocol import WordProtocol
from skmeta.evaluation._result import EvaluationResult
from skmeta.evaluation._words import evaluate_words

__all__ = ["EvaluationResult", "WordProtocol", "evaluate_words"]
