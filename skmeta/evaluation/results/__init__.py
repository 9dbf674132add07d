"""Scores with their intervals, as tables and as a report."""

from skmeta.evaluation.results._report import check_can_report, format_differences
from skmeta.evaluation.results._result import EvaluationResult, Summaries
from skmeta.evaluation.results._tables import text_table

__all__ = ["EvaluationResult", "Summaries", "check_can_report", "format_differences", "text_table"]
