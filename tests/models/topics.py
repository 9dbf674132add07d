"""Texts about three topics, and tables in which the words of a topic lie together."""

import string

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from skmeta import Embedding
from skmeta.embedding import storage_of, table_from_arrays
from skmeta.formats import PieceRows

_rng = np.random.default_rng(0)
TOPICS = np.array(["bank", "food", "sport"])
# A row for each topic, and a last one of words that say nothing.
WORDS = np.array(["".join(_rng.choice(list("abdeiklmnorstu"), 6)) for _ in range(160)]).reshape(
    4, 40
)
_vectors = _rng.normal(size=(4, 40, 12)) / 2 + 2 * np.eye(4, 12)[:, None]
# Words that say nothing come first, as the most frequent.
WORD_TABLE = Embedding(WORDS[::-1].ravel().tolist(), _vectors[::-1].reshape(160, 12))


def _piece_table():
    letters = [*string.ascii_lowercase, *string.punctuation]
    tokens = [*WORD_TABLE.words, *letters, *(f"##{letter}" for letter in letters)]
    ids = {token: at for at, token in enumerate([*tokens, "[UNK]"])}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    vectors = np.vstack([WORD_TABLE.vectors, _rng.normal(size=(2 * len(letters), 12)) / 5])
    pieces = PieceRows(tokenizer.to_str(), np.int32([*range(len(tokens)), -1]))
    table = storage_of(Embedding(tokens, vectors)).arrays._replace(pieces=pieces, pooling="mean")
    return table_from_arrays(table)


PIECE_TABLE = _piece_table()


def make_texts(n_texts, n_topics=3, *, noise=0.0, words=slice(None), seed=0):
    """Return texts and their topics, of which a share ``noise`` is drawn again at random."""
    rng = np.random.default_rng(seed)
    topics = np.arange(n_texts) % n_topics
    texts = [" ".join([*rng.choice(WORDS[3], 3), *rng.choice(WORDS[t, words], 2)]) for t in topics]
    topics = np.where(rng.random(n_texts) < noise, rng.integers(n_topics, size=n_texts), topics)
    return texts, TOPICS[topics]


def make_tagged_texts(n_texts, *, chance=1.0, seed=0):
    """Return texts about any of the topics, each of which is tagged with some chance."""
    rng = np.random.default_rng(seed)
    is_about = rng.random((n_texts, 3)) < 0.35
    texts = [
        " ".join([*rng.choice(WORDS[3], 3), *(rng.choice(words[:8]) for words in WORDS[:3][row])])
        for row in is_about
    ]
    return texts, (is_about & (rng.random((n_texts, 3)) < chance)).astype(int)
