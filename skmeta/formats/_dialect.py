"""Learn from a text file's first lines how it is laid out."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from skmeta.formats._errors import VectorFileError, check_shape, quote, warn
from skmeta.formats._options import ReadOptions

NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
NOT_FINITE = re.compile(r"[+-]?(?:nan|inf|infinity)", re.IGNORECASE)
_COUNTS = re.compile(r"[ \t]*([0-9]{1,30})[ \t]+([0-9]{1,30})[ \t]*")
_BLANKS = re.compile(r"[ \t]+")
_WORD_LABELS = {"", "word", "words", "token", "term", "key", "index", "label", "unnamed: 0"}
_SAMPLE_LINES = 100


@dataclass(frozen=True)
class Dialect:
    """The layout of a text file."""

    delimiter: str = ""  # none stands for any run of spaces and tabs
    point: str = "."
    quoted: bool = False  # whether quotes around a cell are syntax, as in CSV
    numbered: bool = False  # whether a column of row numbers comes before the words
    width: int = 0
    promised: int | None = None  # the count in a word2vec header
    n_header_lines: int = 0

    def split(self, line: str) -> list[str]:
        """Return a line's cells, of which the first is the word or its first part."""
        line = line.rstrip(" \t\r" + self.delimiter)
        if self.quoted and self.delimiter and '"' in line:
            try:
                cells = next(csv.reader([line], delimiter=self.delimiter, strict=True))
                return [cell.strip(" ") for cell in cells[self.numbered :]] or [""]
            except csv.Error:
                pass
        if self.delimiter == "\t":
            word, _, rest = line.split("\t", self.numbered)[-1].partition("\t")
            return [word, *filter(None, _BLANKS.split(rest))]
        if self.delimiter:
            return [cell.strip(" \t") for cell in line.split(self.delimiter)[self.numbered :]] or [
                ""
            ]
        return _BLANKS.split(line.lstrip(" \t"))


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or NOT_FINITE.fullmatch(cell))


def count_values(cells: list[str]) -> int:
    """Return how many cells at the end of a row are numbers; the first cell is never one."""
    return next((n for n, cell in enumerate(cells[:0:-1]) if not _is_value(cell)), len(cells) - 1)


class _Fit(NamedTuple):
    n_rows: int  # that have the most common width
    width: int


def _fit(dialect: Dialect, lines: list[str]) -> _Fit:
    widths: Counter[int] = Counter()
    for cells in map(dialect.split, lines):
        width = count_values(cells)
        # Only a word between blanks can take several cells, and a CSV may number its rows.
        if width and (not dialect.delimiter or width >= len(cells) - 2):
            widths[width] += 1
    width, n_rows = widths.most_common(1)[0] if widths else (0, 0)
    return _Fit(n_rows, width)


def _choose_delimiter(lines: list[str], delimiters: list[str]) -> Dialect:
    """Return the dialect in which most lines are rows of one width; the earlier in a tie."""
    best, best_score = Dialect(delimiters[-1]), 0.0
    for delimiter in delimiters:
        if not any(delimiter in line for line in lines):
            continue
        if delimiter == "\t" and not _tabs_end_words(lines):
            continue
        dialect = Dialect(delimiter, quoted=bool(delimiter))
        fit = _fit(dialect, lines)
        # "a, 1, 2" also ends in one number after a blank, and "a 1,5 2,5" in one after a comma.
        score = fit.n_rows * (1.0 if fit.width > 1 else 0.6)
        if score > best_score:
            best, best_score = replace(dialect, width=fit.width), score
    return best


def _tabs_end_words(lines: list[str]) -> bool:
    """Return whether a tab follows each word, so that spaces before it are in the word."""
    heads = [line.rstrip(" \t\r").partition("\t") for line in lines]
    n_plain = sum(bool(tab) and not count_values(_BLANKS.split(head)) for head, tab, _ in heads)
    n_untabbed = sum(not tab and count_values(_BLANKS.split(head)) > 0 for head, tab, _ in heads)
    n_indented = sum(not head for head, _, _ in heads)
    return 2 * n_plain >= len(lines) and not n_untabbed and 2 * n_indented <= len(lines)


def _has_count_header(name: str, lines: list[str], is_whole: bool) -> bool:
    """Tell a word2vec header from the row of a number, in a table of one dimension."""
    counts = _COUNTS.fullmatch(lines[0].rstrip("\r"))
    if not counts:
        return False
    promised, width = map(int, counts.groups())
    rows = lines[1:]
    if not rows or _fit(Dialect(), rows) != (len(rows), 1):
        return True
    if width != 1:
        return promised == len(rows) and is_whole
    if promised == len(rows) or not is_whole:
        return True
    warn(
        f"The first line of {name}, {quote(lines[0])}, is read as a word and its vector, since "
        "it does not count the rows. If it is a header, pass header=True; if not, header=False."
    )
    return False


def _has_label_row(name: str, dialect: Dialect, lines: list[str]) -> bool:
    """Return whether the first line names the columns, perhaps by number, as pandas does."""
    if len(lines) < 2:
        return False
    label, *cells = (cell.strip('"') for cell in dialect.split(lines[0]))
    if not any(map(_is_value, cells)):
        # R leaves out the label above the words. A row of "NA" has the same cell throughout.
        n_labels = len(cells) + 1 - dialect.width
        is_distinct = len(set(cells)) == len(cells)
        is_labelled = dialect.delimiter or label.lower() in _WORD_LABELS or '"' in lines[0]
        return bool(is_labelled) and is_distinct and n_labels in (0, 1, 2)
    if len(cells) == dialect.width + 1 and not _is_value(cells[0]) and dialect.delimiter:
        label, *cells = cells
    elif len(cells) == dialect.width - 1 and label == "0":
        label, cells = "", [label, *cells]
    first = 1 if cells[0] == "1" else 0
    if cells != [str(number) for number in range(first, first + dialect.width)]:
        return False
    has_fractions = any(
        not cell.lstrip("-").isdecimal()
        for line in lines[1:]
        for cell in dialect.split(line)[-3:][1:]
    )
    if not dialect.delimiter:
        return has_fractions and first == 0 and label.lower() in _WORD_LABELS
    if not label or (label.lower() in _WORD_LABELS and (has_fractions or first == 0)):
        return True
    if has_fractions and dialect.width < 5:
        raise VectorFileError(
            f"{name}: the first line, {quote(lines[0])}, may number the columns or may be a word "
            "and its vector. Pass header=True or header=False."
        )
    return has_fractions


def _describe_rows(dialect: Dialect, rows: list[str], has_labels: bool) -> Dialect:
    """Settle the decimal mark, the quoting and the row numbers."""
    cells = [dialect.split(row) for row in rows]
    values = [cell for row in cells for cell in row[1:][-dialect.width :][-20:] if _is_value(cell)]
    n_commas, n_points = (sum(mark in value for value in values) for mark in ",.")
    uses_commas = n_commas > n_points or (dialect.delimiter == ";" and not n_points)
    quoted = dialect.delimiter in (",", ";") or (has_labels and dialect.delimiter == "\t")
    if not quoted and dialect.promised is None and (has_labels or len(rows) > 1):
        # R quotes every word, and spreadsheets double the quotes in a word that has one.
        quoted = all(re.match(r'".*"[ \t]', row) for row in rows)
        if dialect.delimiter == "\t":
            quoted = quoted or any(row.startswith('""""\t') for row in rows)
    numbered = (
        has_labels
        and bool(dialect.delimiter)
        and 2 * sum(len(row) == dialect.width + 2 and row[0].isdecimal() for row in cells)
        > len(rows)
    )
    return replace(dialect, point="," if uses_commas else ".", quoted=quoted, numbered=numbered)


def _check_words_exist(name: str, dialect: Dialect, rows: list[str]) -> None:
    words = [dialect.split(row)[0] for row in rows]
    if len(words) > 1 and all(map(NUMBER.fullmatch, words)):
        if 2 * sum(not word.isdecimal() for word in words) > len(words):
            raise VectorFileError(
                f"{name} has only numbers, and no words. Put each word first in its row, or use "
                "Embedding(words, vectors). If those numbers are the words, pass format='glove'."
            )


def detect_dialect(name: str, head: bytes, is_whole: bool, options: ReadOptions) -> Dialect:
    """Return the layout of the file whose first whole lines are ``head``."""
    all_lines = head.decode("utf-8", "replace").split("\n")
    numbers = [number for number, line in enumerate(all_lines) if line.strip(" \t\r,;")]
    is_whole = is_whole and len(numbers) <= _SAMPLE_LINES
    if numbers and re.fullmatch(r"sep=.\r?", all_lines[numbers[0]]):  # a hint for Excel
        numbers = numbers[1:]
    lines = [all_lines[number] for number in numbers[:_SAMPLE_LINES]]
    if not lines:
        raise VectorFileError(f"{name} is empty. Download or write it again.")
    if re.search(r"[0-9] *\r[^\r]", lines[0]):
        raise VectorFileError(
            f"{name} ends its lines with a bare carriage return. Save it with LF or CRLF endings."
        )

    counts = _COUNTS.fullmatch(lines[0].rstrip("\r"))
    header = False if options.format == "glove" and options.header is None else options.header
    if options.format == "word2vec-text" and header is not False:
        if not counts:
            raise VectorFileError(
                f"{name} is not word2vec text: its first line, {quote(lines[0])}, is not a count "
                "and a width. Pass format='auto'."
            )
        header = True
    if counts and (_has_count_header(name, lines, is_whole) if header is None else header):
        promised, width = map(int, counts.groups())
        delimiter = "\t" if len(lines) > 1 and _tabs_end_words(lines[1:]) else ""
        dialect = Dialect(delimiter, width=width, promised=promised, n_header_lines=numbers[0] + 1)
        check_shape(name, promised, width)
        return _describe_rows(dialect, lines[1:], False)

    delimiters = {"csv": ["\t", ";", ","], "auto": ["\t", ";", "", ","]}
    rows = lines[1:] if header else lines
    dialect = _choose_delimiter(rows, delimiters.get(options.format, ["\t", ""]))
    if not dialect.width:
        raise VectorFileError(
            f"{name} does not hold word vectors in a known format: no line is a word followed by "
            f"numbers. Line {numbers[0] + 1} is {quote(lines[0])}."
        )
    if header is None:
        header = _has_label_row(name, dialect, lines)
    rows = lines[1:] if header else lines
    if header:
        dialect = replace(dialect, width=_fit(dialect, rows).width or dialect.width)
    check_shape(name, 0, dialect.width)
    dialect = _describe_rows(dialect, rows, header)
    if options.format == "auto":
        _check_words_exist(name, dialect, rows)
    return replace(dialect, n_header_lines=numbers[0] + header)
