"""Read each text once: cut it into chunks, clean those, and remember what each becomes."""

from skmeta._utils.arrays import Ragged
from skmeta.text.reading._layout import Layout
from skmeta.text.reading._memo import Cutter, Memo, MemoKeeper
from skmeta.text.reading._negation import is_negation
from skmeta.text.reading._noise import Negated, clean_chunk, dropped_parts
from skmeta.text.reading._reader import Reader, Reading, for_each_batch
from skmeta.text.reading._typos import Speller
from skmeta.text.reading._words import split_words, word_spans

__all__ = [
    "Cutter",
    "Layout",
    "Memo",
    "MemoKeeper",
    "Negated",
    "Ragged",
    "Reader",
    "Reading",
    "Speller",
    "clean_chunk",
    "dropped_parts",
    "for_each_batch",
    "is_negation",
    "split_words",
    "word_spans",
]
