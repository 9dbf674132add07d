"""A sheet's rows and the names of its columns, and how its first lines show its format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Literal

from skmeta.sheets._rows import (
    WHITESPACE,
    Row,
    common_width,
    delimited_rows,
    json_rows,
    tagged_rows,
)

_N_SAMPLED = 1000
_JSON_START = re.compile(r'((```|#|//).*\n)*\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_TAGGED = re.compile(r"^\s*__label__[^\s,;]+(\s|$)|\s__label__\S+\s*$")


@dataclass
class Sheet:
    """Rows of cells, and the names of their columns once those are known."""

    rows: list[Row]
    separator: str
    names: list[str] = field(default_factory=list)
    format: Literal["delimited", "json", "fasttext", "lines"] = "delimited"
    faults: dict[str, str] = field(default_factory=dict)  # why a column cannot be used, by name
    unread: Iterator[Row] = field(default_factory=lambda: iter(()))
    fixed_width: int = 0  # for parts without names, which must agree

    @property
    def width(self) -> int:
        return len(self.names) or self.fixed_width or common_width(self.rows)

    def column(self, position: int) -> list[str]:
        """Return one cell of each row; a short row gives an empty one."""
        if self.faults and self.names[position] in self.faults:
            raise ValueError(self.faults[self.names[position]])
        return [row.cells[position] if position < len(row.cells) else "" for row in self.rows]

    def sample(self, start: int = 0) -> "Sheet":
        """Return enough rows, from all through the sheet, to tell what its columns hold."""
        return Sheet(self.rows[start :: len(self.rows) // _N_SAMPLED + 1], self.separator)

    def whole(self) -> "Sheet":
        """Read the remaining rows, and return the sheet."""
        self.rows += self.unread
        return self

    def parts(self, n_characters: int) -> Iterator["Sheet"]:
        """Yield all rows, read and unread, in sheets of about this much text."""
        rows, size = [], 0
        for row in chain(self.rows, self.unread):
            rows.append(row)
            # A cell takes about 60 bytes, however short it is.
            if (size := size + sum(map(len, row.cells)) + 60 * len(row.cells)) >= n_characters:
                yield replace(self, rows=rows)
                rows, size = [], 0
        if rows:
            yield replace(self, rows=rows)

    def take_header(self) -> None:
        """Name the columns by the first row. It goes, with any repeats of it."""
        names = self.names = self.rows[0].cells
        del self.rows[0]
        if len(names) > 1:  # a single name may well be a text too
            self.rows = [row for row in self.rows if row.cells != names]
            self.unread = (row for row in self.unread if row.cells != names)

    def drop_comments(self) -> None:
        """Remove the rows that start with "#" and cannot be items, even faulty ones."""
        width, start = self.width, next((r.line for r in self.rows if r.cells[0][:1] != "#"), 0)

        def is_comment(row: Row) -> bool:
            is_hashtag = row.cells[0][1:2] not in ("", " ", "#")
            if self.separator == WHITESPACE and not is_hashtag:  # "#" may be a word, with a count
                return len(row.cells) != 2 or row.cells[1][:1].isalpha()
            if row.line < start:
                return len(row.cells) != width or (not is_hashtag and row.n_filled == 1)
            return len(row.cells) != width and not is_hashtag

        if not self.names:
            self.rows = [r for r in self.rows if r.cells[0][:1] != "#" or not is_comment(r)]

    def check_widths(self, min_cells: int = 0) -> None:
        """Raise if a row's cells cannot be matched with the columns."""
        width, is_spaced = self.width, self.separator == WHITESPACE
        for line, cells, _ in self.rows if self.format == "delimited" else ():
            if len(cells) != width and (is_spaced or any(cells[width:]) or len(cells) < min_cells):
                mend = f"Put a cell that holds {self.separator!r} in double quotes."
                raise ValueError(
                    f"line {line} has {len(cells)} cells where others have {width}: "
                    f"{cells!r:.200}. {mend if len(cells) > width else 'Fill or delete the line.'}"
                )


def find_separator(lines: list[str], min_columns: int = 2) -> str | None:
    """Return the separator that splits the most rows evenly into enough columns."""
    lines = [line for line in lines[:_N_SAMPLED] if not line.startswith(("# ", ": "))]

    def evenness(separator: str) -> float:
        is_used = any(separator in line for line in lines)
        rows = list(delimited_rows(lines, separator, strict=False)) if is_used else []
        # An empty cell counts, as a row may well lack its label.
        wide = [row for row in rows if len(row.cells) >= min_columns]
        if 2 * len(wide) < len(rows) or not any(row.n_filled >= min_columns for row in wide):
            return 0
        # A tab hardly occurs inside a cell, so ragged rows do not count against it.
        width = common_width(wide)
        return sum(separator == "\t" or len(row.cells) == width for row in wide) / len(rows)

    scores = {separator: evenness(separator) for separator in "\t;|,"}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else None


def is_json(text: str) -> bool:
    """Tell whether a text starts as JSON Lines do, or as a JSON list of objects."""
    return _JSON_START.match(text) is not None


def is_fasttext(lines: list[str]) -> bool:
    """Tell whether lines start or end with a ``__label__``. The first need not have one."""
    first, *rest = [line for line in lines[:_N_SAMPLED] if line.strip()] or [""]
    n_tagged = sum("__label__" in line and bool(_TAGGED.search(line)) for line in rest)
    return bool(re.search(r"(^|\s)__label__[^\s,;]+(\s|$)", first)) or (
        n_tagged > 1 and "\t" not in first
    )


def open_sheet(
    lines: Iterable[str],
    separator: str | None = None,
    *,
    min_columns: int = 2,
    default: str = WHITESPACE,
) -> Sheet:
    """Return a sheet with its first rows read. ``default`` serves if no separator is found."""
    lines = iter(lines)
    head = list(islice(lines, _N_SAMPLED))
    if declared := re.fullmatch(r'"?sep=(.)"?[;,\t]*', "".join(head[:1])):
        separator, head[0] = separator or declared[1], ""
    if separator is None and is_json("\n".join(head)):
        sheet = Sheet([], "\t", [], "json")
        sheet.unread = json_rows(chain(head, lines), sheet.names, sheet.faults)
    elif separator is None and is_fasttext(head):
        sheet = Sheet([], "\t", ["label", "text"], "fasttext")
        sheet.unread = tagged_rows(chain(head, lines), sheet.faults)
    else:
        sheet = Sheet([], separator or find_separator(head, min_columns) or default)
        sheet.unread = delimited_rows(chain(head, lines), sheet.separator)
    sheet.rows = list(islice(sheet.unread, _N_SAMPLED))
    if len(sheet.rows) == 1 and set(sheet.names) <= set(sheet.faults) and sheet.faults:
        raise ValueError("it is a single JSON object of columns. Write an object a line.")
    return sheet
