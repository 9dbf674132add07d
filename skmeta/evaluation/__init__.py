"""Score word vectors and sentence features, and tell whether a difference is real."""

from skmeta.evaluation._protocol import PRESETS as PRESETS
from skmeta.evaluation._protocol import WordProtocol
from skmeta.evaluation.plots import (
    AlignmentDisplay,
    OverlapDisplay,
    PairwiseGainDisplay,
    ScoreDisplay,
)
from skmeta.evaluation.results import EvaluationResult
from skmeta.evaluation.results import check_can_report as check_can_report
from skmeta.evaluation.results import format_differences as format_differences
from skmeta.evaluation.results import text_table as text_table
from skmeta.evaluation.sentences import evaluate_sentences
from skmeta.evaluation.sentences import make_baseline as make_baseline
from skmeta.evaluation.words import (
    evaluate_ablations,
    evaluate_pairwise,
    evaluate_translation,
    evaluate_words,
)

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
