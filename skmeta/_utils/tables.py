"""Split a text file into rows and cells, however a person or a spreadsheet saved it."""

import bz2
import codecs
import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

SEPARATORS = ("\t", ";", "|", ",")
WHITESPACE = " "
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_RULE = re.compile(r":?[-=]{3,}[-=+: ]*|```\w*")
_N_SNIFFED_LINES = 1000


class Row(NamedTuple):
    """A row's cells, and the line on which it starts."""

    line: int
    cells: list[str]

    @property
    def n_filled(self) -> int:
        return sum(map(bool, self.cells))


def read_text(path: Path, encoding: str | None) -> str:
    """Return the text of a plain or compressed file, with line feeds for its line ends."""
    content = path.read_bytes()
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        elif re.match(rb"BZh\d1AY&SY", content):
            content = bz2.decompress(content)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise ValueError(f"it cannot be decompressed ({error}). Get it again.") from None
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")):
        raise ValueError("it is a workbook, an archive or Parquet. Save the table as CSV.")
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), "utf-8")
    try:
        text = content.decode(encoding or marked)
    except LookupError:
        raise ValueError(f"there is no encoding called {encoding!r}.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not {encoding or marked}. Save the file as UTF-8, or pass its "
            "encoding, such as encoding='cp1252' for a Western European Excel."
        ) from None
    if "\0" in text:
        raise ValueError("it holds NUL bytes. If it is text, pass encoding='utf-16-le'.")
    text = text.replace("\ufeff", "").rstrip("\x1a")
    return unicodedata.normalize("NFC", re.sub(r"\r*\n|\r", "\n", text))


def _split_lines(text: str, separator: str) -> list[Row]:
    def unquote(cell: str) -> str:
        quoted = _QUOTED.fullmatch(cell)
        return quoted[1].replace('""', '"') if quoted else cell

    pattern = re.compile(r'"[^"]*"(?!\S)|\S+')
    return [
        Row(
            number,
            [*map(unquote, pattern.findall(line) if separator == " " else line.split(separator))],
        )
        for number, line in enumerate(text.split("\n"), 1)
    ]


def _parse_quoted(text: str, separator: str, strict: bool) -> list[Row]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
    )
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(
                f"the row that starts on line {line} has a stray quote or a huge cell ({error}). "
                'Put such a cell in quotes, and write each quote inside it as "".'
            ) from None
    return rows


def split_rows(text: str, separator: str, *, strict: bool = True) -> list[Row]:
    """Return the rows that hold anything, with the space around each cell removed."""
    if separator == WHITESPACE:
        rows = _split_lines(text, separator)
    elif separator == "\t":
        # Tab-separated texts often leave a quote open, which would swallow the next lines. So
        # quotes join lines only where a cell opens on one line and its row is otherwise short.
        rows = _split_lines(text, separator)
        width = common_width(rows)
        if any(len(row.cells) != width and '"' in "".join(row.cells) for row in rows):
            try:
                quoted = _parse_quoted(text, separator, strict=True)
            except ValueError:
                quoted = rows
            rows = min(rows, quoted, key=_count_odd_rows)
    else:
        rows = _parse_quoted(text, separator, strict)
    rows = [Row(line, [cell.strip().strip("\u200b") for cell in cells]) for line, cells in rows]
    return [row for row in rows if not all(map(_RULE.fullmatch, filter(None, row.cells)))]


def common_width(rows: list[Row]) -> int:
    """Return the most common number of cells; of equally common ones, the last seen."""
    widths = Counter(len(row.cells) for row in reversed(rows) if row.n_filled)
    return widths.most_common(1)[0][0] if widths else 0


def _count_odd_rows(rows: list[Row]) -> int:
    width = common_width(rows)
    return sum(len(row.cells) != width for row in rows if row.n_filled)


def find_separator(text: str, min_columns: int) -> str:
    """Return the separator that splits the most rows evenly into enough columns."""
    lines = [line for line in text.split("\n", _N_SNIFFED_LINES)[:_N_SNIFFED_LINES] if line.strip()]
    sample = "\n".join(line for line in lines if not line.startswith(("# ", ": ")))

    def evenness(separator: str) -> float:
        rows = split_rows(sample, separator, strict=False)
        wide = [row for row in rows if row.n_filled >= min_columns]
        if 2 * len(wide) < len(rows) or not wide:
            return 0
        # A tab hardly occurs inside a cell, so ragged rows do not count against it.
        return (len(wide) - (separator != "\t") * _count_odd_rows(wide)) / len(rows)

    best = max(SEPARATORS, key=evenness)
    return best if evenness(best) else WHITESPACE


def parse_number(cell: str) -> float | None:
    """Return the value of a number with a decimal point or comma, or None for anything else."""
    plain = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace(",", ".")
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", plain, re.ASCII)
    return float(plain) if is_number else None
