"""The first step of a model of pairs."""

from typing import Any

import numpy as np

from skmeta.blocks._base import Block
from skmeta.blocks._columns import TEXT, Column
from skmeta.blocks._union import BlockUnion
from skmeta.blocks.pairs._blocks import (
    Comparison,
    MatchLandmarks,
    MatchSummary,
    MissingVectors,
    PairTerms,
)
from skmeta.blocks.pairs._groups import group_pairs
from skmeta.blocks.pairs._matcher import WordMatcher
from skmeta.blocks.pairs._matches import Matches
from skmeta.text import check_column_order, check_pairs


class PairUnion(BlockUnion, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Blocks on two columns of texts, whose words ``matcher`` matches once for them all."""

    def __init__(
        self,
        transformer_list: list[tuple[str, Block]],
        *,
        matcher: WordMatcher,
        columns: list[Column],
        symmetric: bool = False,
        handle_missing: str = "empty",
    ) -> None:
        self.transformer_list = transformer_list
        self.matcher = matcher
        self.columns = columns
        self.symmetric = symmetric
        self.handle_missing = handle_missing

    @property
    def sources(self) -> list[int]:  # type: ignore[override]
        """Every block reads the one input."""
        return [0] * len(self.transformer_list)

    @property
    def n_jobs(self) -> int | None:  # type: ignore[override]
        """The number of threads."""
        return self.matcher.n_jobs

    def check(self, X: Any) -> list[Any]:
        """Return the first texts and the second."""
        if not self.symmetric:
            check_column_order(X, [name for name, _ in self.columns])
        return list(check_pairs(X, handle_missing=self.handle_missing, join_tokens=True))

    def groups(self, columns: list[Any]) -> np.ndarray:
        """Number the pairs, so that those which share a text are held out together."""
        return group_pairs(*columns)

    def warn_of_language(self, columns: list[Any]) -> None:
        """Warn if the table does not know the language of the texts."""
        self.matcher.warn_of_language(*columns)

    def _compare(self, matches: Matches) -> Comparison:
        return Comparison.of(matches, self.matcher.words_, self.symmetric)

    def read(self, columns: list[Any]) -> list[Any]:
        """Return the one input of all the blocks."""
        return [Comparison.concatenate(self.matcher.map(self._compare, *columns))]

    def learn_matrices(self, columns: list[Any]) -> list[Any]:
        """Fit the matcher and the blocks, and return the features of each."""
        self.matcher.learn(*columns)
        return super().learn_matrices(columns)

    def products(self, columns: list[Any], weights: np.ndarray) -> np.ndarray:
        """Return the features of checked columns times a matrix, a batch at a time."""
        self.warn_of_language(columns)
        return np.vstack(self.matcher.map(lambda each: sum(self.scores(each, weights)), *columns))

    def scores(self, matches: Matches, weights: np.ndarray) -> list[np.ndarray]:
        """Return each block's features of some pairs, times its part of a matrix."""
        blocks = zip(self.blocks([self._compare(matches)]), self.split(weights), strict=True)
        return [block.features(comparison) @ part for (block, comparison), part in blocks]


def make_pair_union(matcher: WordMatcher, names: list[Any], **options: Any) -> PairUnion:
    """Return the unfitted blocks of a model of pairs, whose columns may have names."""
    blocks: list[tuple[str, Block]] = [
        ("matches", MatchSummary()),
        ("landmarks", MatchLandmarks()),
        ("vectors", MissingVectors()),
        ("shared", PairTerms(shared=True)),
        ("missing", PairTerms()),
    ]
    columns = [(name, TEXT) for name in names or [None, None]]
    return PairUnion(blocks, matcher=matcher, columns=columns, **options)
