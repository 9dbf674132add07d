"""Texts and pairs of texts to vectors."""

from skmeta.text._bert import BertEncoder
from skmeta.text._borep import BOREPProjector
from skmeta.text._compact import compact
from skmeta.text._laser import LaserEncoder
from skmeta.text._lemmas import LemmaTokenizer
from skmeta.text._pairs import PairFeaturizer
from skmeta.text._pooler import LowCoverageWarning
from skmeta.text._sentence_encoder import SentenceEncoder
from skmeta.text._sif import SIFPooler, USIFPooler
from skmeta.text._word_pooler import WordPooler

__all__ = [
    "BOREPProjector",
    "BertEncoder",
    "LaserEncoder",
    "LemmaTokenizer",
    "LowCoverageWarning",
    "PairFeaturizer",
    "SIFPooler",
    "SentenceEncoder",
    "USIFPooler",
    "WordPooler",
    "compact",
]
