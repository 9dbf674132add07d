"""From texts to the words of a vocabulary."""

from skmeta.text.tokenize._lemmas import LemmaTokenizer
from skmeta.text.tokenize._lexicon import Tokens, lexicon_of

__all__ = ["LemmaTokenizer", "Tokens", "lexicon_of"]
