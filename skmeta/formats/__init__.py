"""Bytes to words and arrays, and back: one module for each file format."""

from skmeta.formats._errors import VectorFileError
from skmeta.formats._floats import cast, first_non_finite, quantize
from skmeta.formats._native import (
    MODEL_FORMAT,
    compute_digest,
    is_safetensors,
    native_bytes,
    read_native_bytes,
    read_safetensors_header,
)
from skmeta.formats._ngrams import Hashing, Ngrams
from skmeta.formats._options import PieceRows, ReadOptions, TableArrays, check_dtype
from skmeta.formats._read import read_table
from skmeta.formats._select import select_rows
from skmeta.formats._write import check_can_write, choose_format, write_table

__all__ = [
    "MODEL_FORMAT",
    "Hashing",
    "Ngrams",
    "PieceRows",
    "ReadOptions",
    "TableArrays",
    "VectorFileError",
    "cast",
    "check_can_write",
    "check_dtype",
    "choose_format",
    "compute_digest",
    "first_non_finite",
    "is_safetensors",
    "native_bytes",
    "quantize",
    "read_native_bytes",
    "read_safetensors_header",
    "read_table",
    "select_rows",
    "write_table",
]
