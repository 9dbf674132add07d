"""The one reader of sheets: files of rows and columns, as people type or save them."""

from skmeta.sheets import names
from skmeta.sheets._columns import (
    choose_columns,
    find_columns,
    is_row_number,
    target_columns,
    text_columns,
    unclear_columns,
    used_columns,
)
from skmeta.sheets._header import Layout, find_header
from skmeta.sheets._rows import WHITESPACE, Row, delimited_rows
from skmeta.sheets._sheet import Sheet, find_separator, is_json, open_sheet
from skmeta.sheets._texts import open_file, read_texts
from skmeta.sheets._values import check_items, is_missing, is_numeric, parse_numbers, read_labels
from skmeta.sheets._writer import SheetWriter

__all__ = [
    "WHITESPACE",
    "Layout",
    "Row",
    "Sheet",
    "SheetWriter",
    "check_items",
    "choose_columns",
    "delimited_rows",
    "find_columns",
    "find_header",
    "find_separator",
    "is_json",
    "is_missing",
    "is_numeric",
    "is_row_number",
    "names",
    "open_file",
    "open_sheet",
    "parse_numbers",
    "read_labels",
    "read_texts",
    "target_columns",
    "text_columns",
    "unclear_columns",
    "used_columns",
]
