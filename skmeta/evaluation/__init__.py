"""Score word vectors and sentence features, and tell whether a difference is real."""

from skmeta.evaluation._protocol import WordProtocol
from skmeta.evaluation._result import EvaluationResult
from skmeta.evaluation._score_displays import PairwiseGainDisplay, ScoreDisplay
from skmeta.evaluation._sentences import evaluate_sentences
from skmeta.evaluation._source_displays import AlignmentDisplay, OverlapDisplay
from skmeta.evaluation._studies import evaluate_ablations, evaluate_pairwise
from skmeta.evaluation._translation import evaluate_translation
from skmeta.evaluation._words import evaluate_words

__all__ = [
    "AlignmentDisplay",
    "EvaluationResult",
    "OverlapDisplay",
    "PairwiseGainDisplay",
    "ScoreDisplay",
    "WordProtocol",
    "evaluate_ablations",
    "evaluate_pairwise",
    "evaluate_sentences",
    "evaluate_translation",
    "evaluate_words",
]
