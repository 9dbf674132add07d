"""Plots of scores and of sources."""

from skmeta.evaluation.plots._score_displays import (
    PairwiseGainDisplay,
    ScoreDisplay,
    score_figure_size,
)
from skmeta.evaluation.plots._source_displays import AlignmentDisplay, OverlapDisplay

__all__ = [
    "AlignmentDisplay",
    "OverlapDisplay",
    "PairwiseGainDisplay",
    "ScoreDisplay",
    "score_figure_size",
]
