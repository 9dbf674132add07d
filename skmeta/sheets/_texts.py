"""Texts, from the lines of a file or from a column of a sheet."""

import re
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from skmeta._utils.decoding import naming_errors, plain_name, stream_lines
from skmeta._utils.files import PathLike, expand_home
from skmeta.sheets import names
from skmeta.sheets._columns import find_columns, is_running_text, item_columns, unclear_columns
from skmeta.sheets._header import Layout, find_header
from skmeta.sheets._rows import Row
from skmeta.sheets._sheet import Sheet, find_separator, is_fasttext, is_json, open_sheet
from skmeta.sheets._values import is_numeric

_TEXTS = Layout((1,), "label", names.LABEL, f"{names.TEXT}|{names.ID}")
_NAME = re.compile(r"(?:[^\W\d][\w.:-]*(?: \w+)?)?")


def _names_columns(head: list[str], name: str | None) -> bool:
    """Tell whether the first lines hold a header of several columns, one of which has texts."""
    rows = [re.split("[,;|\t]", line[:1000].replace('"', "")) for line in head[:11]]
    rows = [cells if len(cells) > 1 else [] for cells in rows] or [[]]
    is_named = any(names.is_named(cell, names.TEXT) for cell in rows[0])
    is_named = is_named and all(_NAME.fullmatch(cell.strip()) for cell in rows[0])
    return is_named or any(name in cells for cells in rows)


def open_file(
    source: Path | BinaryIO,
    encoding: str | None = None,
    separator: str | None = None,
    *,
    may_be_lines: bool = False,
    name: str | None = None,
) -> Sheet:
    """Open a sheet that holds texts, perhaps in a column called ``name``.

    If it ``may_be_lines``, a file that is no sheet gives one column with a text for each line.
    """
    suffix = plain_name(source).suffix.lower() if isinstance(source, Path) else ""
    lines = stream_lines(source, encoding)
    head = list(islice(lines, 1000))
    is_named, is_tagged = _names_columns(head, name), is_json("\n".join(head)) or is_fasttext(head)
    if suffix in (".json", ".jsonl", ".ndjson") and any(head) and not is_tagged:
        raise ValueError('each line must be a JSON object, such as {"text": "Good film"}.')
    if suffix == ".tsv" and not (separator or is_named or is_tagged):
        separator = "\t"
    # Commas alone do not make a sheet.
    is_sheet = separator or is_named or is_tagged or suffix == ".csv" or name in head[:1]
    if is_sheet or not may_be_lines or find_separator(head) == "\t":
        return open_sheet(chain(head, lines), separator, default=",")
    numbered = enumerate(chain(head, lines), 1)
    rows = (Row(number, [line.strip()], [line]) for number, line in numbered if line.strip())
    return Sheet(list(islice(rows, 1)), ",", ["text"], "lines", unread=rows)


def _find_text_column(sheet: Sheet, column: str | int | None) -> int:
    is_name = isinstance(column, str) and not column.isdecimal()
    # Where a short first row may be either, one text more or less changes little.
    if find_header(sheet, _TEXTS, wanted=[str(column)] * is_name) and sheet.width > 1:
        sheet.take_header()
    sheet.check_widths()
    if column is not None:
        return find_columns(sheet, [column if is_name or column in sheet.names else int(column)])[0]
    if sheet.format in ("lines", "fasttext"):
        return sheet.names.index("text")
    columns = list(map(sheet.sample().column, range(sheet.width)))
    worded = [at for at, cells in enumerate(columns) if not is_numeric(cells)]
    running = [at for at in worded if is_running_text(columns[at])]
    found = item_columns(sheet, worded, [1]) or running or worded
    if len(found) != 1 and sheet.rows:
        raise unclear_columns(sheet, "Pass column=, with the texts' name or position (from 0).")
    return min(found, default=0)


def read_texts(
    path: PathLike, *, column: str | int | None = None, encoding: str | None = None
) -> list[str]:
    """Return the lines of a text file, or a column of a CSV, TSV or JSON Lines file.

    The file may be compressed. ``column`` is a name, or a position from 0 that may be given in
    digits. Empty lines and cells are left out.
    """
    with naming_errors(path):
        sheet = open_file(expand_home(path), encoding, may_be_lines=column is None).whole()
        texts = sheet.column(_find_text_column(sheet, column)) if sheet.rows else []
        if not (texts := list(filter(None, texts))):
            raise ValueError("it holds no texts.")
    return texts
