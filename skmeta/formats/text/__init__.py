"""The text formats: word2vec and fastText's ``.vec``, GloVe, CSV and TSV."""

from skmeta.formats.text._read import read_text
from skmeta.formats.text._writer import encode_text_rows

__all__ = ["encode_text_rows", "read_text"]
