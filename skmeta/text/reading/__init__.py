"""Read each text once: cut it into chunks, clean those, and remember what each becomes."""

from skmeta.text.reading._layout import Layout
from skmeta.text.reading._memo import Cutter, Memo, MemoKeeper
from skmeta.text.reading._noise import dropped_parts
from skmeta.text.reading._numbering import Numbering
from skmeta.text.reading._ragged import Ragged
from skmeta.text.reading._reader import Reader, Reading, batches
from skmeta.text.reading._typos import Speller
from skmeta.text.reading._words import split_words, word_spans

__all__ = [
    "Cutter",
    "Layout",
    "Memo",
    "MemoKeeper",
    "Numbering",
    "Ragged",
    "Reader",
    "Reading",
    "Speller",
    "batches",
    "dropped_parts",
    "split_words",
    "word_spans",
]
