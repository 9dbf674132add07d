"""The one reader of the tables that people type or save."""

from skmeta._utils.tables._columns import (
    Layout,
    choose_columns,
    find_table,
    is_numeric,
    is_row_number,
    unclear_columns,
    used_columns,
)
from skmeta._utils.tables._headings import (
    LINK_NAMES,
    WORD_NAMES,
    doubt_first_pair,
    is_named,
    word_columns,
)
from skmeta._utils.tables._numbers import parse_number, parse_numbers
from skmeta._utils.tables._rows import (
    WHITESPACE,
    Row,
    Sheet,
    find_separator,
    is_json,
    parse_sheet,
    split_rows,
    untag_labels,
)
from skmeta._utils.tables._texts import read_texts

__all__ = [
    "LINK_NAMES",
    "WHITESPACE",
    "WORD_NAMES",
    "Layout",
    "Row",
    "Sheet",
    "choose_columns",
    "doubt_first_pair",
    "find_separator",
    "find_table",
    "is_json",
    "is_named",
    "is_numeric",
    "is_row_number",
    "parse_number",
    "parse_numbers",
    "parse_sheet",
    "read_texts",
    "split_rows",
    "unclear_columns",
    "untag_labels",
    "used_columns",
    "word_columns",
]
