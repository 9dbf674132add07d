"""Unlabelled texts, from the lines of a file or from a column of a table."""

import re

from skmeta._utils.decoding import naming_errors, plain_name, read_text
from skmeta._utils.files import PathLike, expand_home
from skmeta._utils.tables._columns import (
    find_named_columns,
    is_numeric,
    is_running_text,
    unclear_columns,
)
from skmeta._utils.tables._headings import is_named
from skmeta._utils.tables._rows import Sheet, find_separator, is_json, parse_sheet, untag_labels

_TEXT_NAMES = "text|sentence|document|body|content|review|comment|tweet|message|utterance|question"
_NAME = re.compile(r"(?:[^\W\d][\w.:-]*(?: \w+)?)?")


def _names_a_text(cells: list[str]) -> bool:
    return all(len(cell) < 40 for cell in cells) and any(is_named(c, _TEXT_NAMES) for c in cells)


def _is_table(text: str) -> bool:
    """Tell by its content whether a file is a table. Commas alone do not make it one."""
    first = re.split("[,;|\t]", text[:1000].partition("\n")[0].replace('"', ""))
    has_header = len(first) > 1 and all(map(_NAME.fullmatch, first)) and _names_a_text(first)
    return has_header or is_json(text) or find_separator(text, 2) == "\t"


def _has_unknown_header(sheet: Sheet) -> bool:
    """Tell whether the first row has only names, one of them above numbers or recurring labels."""
    first, body = sheet.rows[0].cells, Sheet(sheet.rows[1:], sheet.separator)
    columns = [body.column(at) for at in range(len(first))]
    return all(map(_NAME.fullmatch, first)) and any(
        name not in cells and (is_numeric(cells[:1000]) or 2 * len(set(cells)) <= len(cells))
        for name, cells in zip(first, columns, strict=True)
    )


def _find_text_column(sheet: Sheet, column: str | int | None) -> int:
    name = column.casefold() if isinstance(column, str) else None
    if name is not None and not name.isdecimal():
        sheet.seek_header(lambda cells: name in map(str.casefold, cells))
    sheet.seek_header(_names_a_text)
    if not sheet.names and _has_unknown_header(sheet):
        sheet.take_header()
    sheet.check_widths()
    if column is not None:
        is_position = name is not None and name.isdecimal() and column not in sheet.names
        return find_named_columns(sheet, [int(column) if is_position else column])[0]
    sample = sheet.sample()
    columns = {at: list(filter(None, sample.column(at))) for at in range(sheet.width)}
    worded = [at for at, cells in columns.items() if cells and not is_numeric(cells)]
    named = [at for at, name in enumerate(sheet.names) if is_named(name, _TEXT_NAMES)]
    running = [at for at in worded if is_running_text(columns[at])]
    found = [at for at in named if at in worded] or running or named or worded
    if len(found) != 1:
        raise unclear_columns(sheet, "Pass column=, with the texts' name or position (from 0).")
    return found[0]


def read_texts(
    path: PathLike, *, column: str | int | None = None, encoding: str | None = None
) -> list[str]:
    """Return the lines of a text file, or a column of a CSV, TSV or JSON Lines file.

    The file may be compressed. ``column`` is a name, or a position from 0 that may be given in
    digits. Empty lines and cells are left out.
    """
    suffix = plain_name(expand_home(path)).suffix.lower()
    with naming_errors(path):
        text = read_text(expand_home(path), encoding)
        if column is None and (labelled := untag_labels(text)):
            texts = re.sub(r"(?m)^\S*\t(__label__\S+ +)*", "", labelled).split("\n")
        elif column is not None or suffix in (".csv", ".tsv") or _is_table(text):
            separator = "\t" if suffix == ".tsv" and not is_json(text) else None
            sheet = parse_sheet(text, 2, separator, default=",")
            texts = sheet.column(_find_text_column(sheet, column)) if sheet.rows else []
        elif suffix in (".json", ".jsonl", ".ndjson") and text.strip():
            raise ValueError('each line must be a JSON object, such as {"text": "Good film"}.')
        else:
            texts = text.split("\n")
        if not (texts := list(filter(None, map(str.strip, texts)))):
            raise ValueError("it holds no texts.")
    return texts
