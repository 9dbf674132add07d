"""From texts to the words of a vocabulary."""

from skmeta.text.tokenize._lemmas import LemmaTokenizer
from skmeta.text.tokenize._lexicon import lexicon_of
from skmeta.text.tokenize._memo import Tokens

__all__ = ["LemmaTokenizer", "Tokens", "lexicon_of"]
