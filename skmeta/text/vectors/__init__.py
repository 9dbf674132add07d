"""``TextVectorizer``, and the pooling of any table behind it."""

from skmeta.text.vectors._mending import Mender
from skmeta.text.vectors._pooling import Pooling
from skmeta.text.vectors._relevance import learn_relevance
from skmeta.text.vectors._vectorizer import TextVectorizer

__all__ = ["Mender", "Pooling", "TextVectorizer", "learn_relevance"]
