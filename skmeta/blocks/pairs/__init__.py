"""Features of pairs of texts, made by matching the words of each text in the other."""

from skmeta.blocks.pairs._featurizer import MatchFeaturizer
from skmeta.blocks.pairs._matcher import WordMatcher
from skmeta.blocks.pairs._union import PairUnion, make_pair_union

__all__ = ["MatchFeaturizer", "PairUnion", "WordMatcher", "make_pair_union"]
