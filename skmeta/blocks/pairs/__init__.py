"""Features of pairs of texts, made by matching the words of each text in the other."""

from skmeta.blocks.pairs._blocks import MatchLandmarks, MatchSummary, MissingVectors, PairTerms
from skmeta.blocks.pairs._featurizer import MatchFeaturizer
from skmeta.blocks.pairs._matcher import WordMatcher
from skmeta.blocks.pairs._union import PairUnion, make_pair_union, read_pairs

__all__ = [
    "MatchFeaturizer",
    "MatchLandmarks",
    "MatchSummary",
    "MissingVectors",
    "PairTerms",
    "PairUnion",
    "WordMatcher",
    "make_pair_union",
    "read_pairs",
]
