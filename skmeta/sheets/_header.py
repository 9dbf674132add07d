"""The one detector of a header, and of the titles above it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from skmeta.sheets import names
from skmeta.sheets._rows import WHITESPACE, Row
from skmeta.sheets._sheet import Sheet
from skmeta.sheets._values import is_number, is_numeric
from skmeta.sheets.names import is_named

_MAX_TITLE_ROWS = 10
# Above a column of numbers, such a cell is data and not the column's name.
_NUMBER_GONE_WRONG = re.compile(
    r"(?i)|na|n/a|nan|null|none|-?inf(inity)?|\W+|#\S+|\W*\d.*|.*\d[.,]\d.*|.* (?!19|20)\d{3,}"
)
_SENTENCE = re.compile(r"(\S+\s+){4}\S|.*\w[.!?]$|.{40}|.*[。\uff01\uff0c\uff1f]", re.DOTALL)
_NUMBERED_OR_LOCALES = re.compile(r"(\D+)1 \1[2]|from to|[a-z]{2}[-_][A-Z]{2} .*")


class Layout(NamedTuple):
    """What a kind of sheet holds: an item in one column or several, and then its target."""

    n_columns: tuple[int, ...]
    target: Literal["number", "vector", "label", "word"]
    target_names: str
    item_names: str = names.ITEM
    advice: str = "Pass columns=, with the names or positions (from 0) of the item and its target."
    is_ragged: bool = False  # whether a row may have any number of cells

    @property
    def has_numbers(self) -> bool:
        return self.target in ("number", "vector")


def _count_known(cells: list[str], layout: Layout) -> int:
    return sum(is_named(cell, f"{layout.item_names}|{layout.target_names}") for cell in cells)


def _recurs(sheet: Sheet, at: int) -> bool:
    """Tell whether a cell of a row is in its column again, as a label is and a name is not."""
    cells = sheet.rows[at].cells
    below = (row.cells for row in sheet.rows[at + 1 :] if row.cells != cells)
    return any(a and a == b for other in below for a, b in zip(cells, other, strict=False))


def _is_plainly_named(sheet: Sheet, at: int, layout: Layout, wanted: Sequence[str]) -> bool:
    cells = sheet.rows[at].cells
    n_columns = max(layout.n_columns[0], 1 if at == 0 and len(cells) == 1 else 2)
    n_columns -= layout.target == "vector" and len(cells) > 2  # whose dimensions have any names
    if wanted:
        return {name.casefold() for name in wanted} <= {cell.casefold() for cell in cells}
    if layout.target == "word" and len(named := names.word_columns(cells)) >= n_columns:
        # Between spaces, "word term expression" is a row of synonyms.
        n_named = len(named) + sum(is_named(cell, names.NOTE) for cell in cells[2:])
        return sheet.separator != WHITESPACE or n_named == len(cells)
    if any(map(is_number, cells)) or _count_known(cells, layout) < n_columns:
        return False
    return layout.has_numbers or not _recurs(sheet, at)


def _numbers_columns(cells: list[str], body: Sheet, layout: Layout) -> bool | None:
    """Tell whether a row numbers the columns, as pandas does; None if it may."""
    numbers = [cell for cell in cells if cell.isdecimal()]
    others = [cell for cell in cells if cell and not cell.isdecimal()]
    first = int(numbers[:1] == ["1"] and layout.target == "vector")
    if not numbers or numbers != [str(first + at) for at in range(len(numbers))]:
        return False
    is_known = all(is_named(cell, f"{names.WORD}|{names.ID}|label") for cell in others)
    if is_known and not first and (not others or layout.has_numbers):
        return True
    if layout.target != "vector" or len(numbers) < 2:
        return False
    has_fractions = any(re.search(r"\d[.,]\d", "\n".join(row.cells[-3:])) for row in body.rows)
    return (has_fractions or not cells[0]) and (is_known or len(numbers) > 4 or None)


def _is_capitalized(cells: list[str]) -> bool:
    return all(cell[0].isupper() for cell in cells if cell)


def _may_name_words(cells: list[str], body: Sheet) -> bool:
    """Tell whether the first pair of a dictionary looks like names that are not known."""
    pair = " ".join(cells[:2])
    parts = set(names.letters(pair)) - set(names.letters(" ".join(body.rows[0].cells)))
    return (
        any(p in names.LANGUAGE_OF or is_named(p, names.DOUBTED) for p in parts if len(p) > 2)
        or bool(_NUMBERED_OR_LOCALES.fullmatch(pair))
        or (_is_capitalized(cells) and not any(_is_capitalized(row.cells) for row in body.rows))
    )


def _shows_header(sheet: Sheet, layout: Layout) -> bool | None:
    """Tell whether a first row that is not plainly named is a header; None if it may be."""
    cells, body = sheet.rows[0].cells, sheet.sample(1)
    if (verdict := _numbers_columns(cells, body, layout)) is not False:
        return verdict
    if (
        not body.rows
        or len(cells) < layout.n_columns[0]
        or (layout.has_numbers and is_number([*filter(None, cells)][-1]))
    ):
        return False
    columns = [(cell, body.column(at)) for at, cell in enumerate(cells)]
    above_numbers = [cell for cell, column in columns if is_numeric(column) and any(column[:1])]
    if any(map(is_number, above_numbers)):
        return False
    is_shown = not all(map(_NUMBER_GONE_WRONG.fullmatch, above_numbers))
    if layout.has_numbers:
        return is_shown
    if layout.target == "word":
        has_notes = any(is_named(cell, names.NOTE) for cell in cells[2:])
        if is_shown or not cells[0] or (has_notes and sheet.separator != WHITESPACE):
            return True
        return None if layout.n_columns[0] == 2 and _may_name_words(cells, body) else False
    if _recurs(sheet, 0):
        return False
    is_named_label = any(is_named(cell, f"{names.LABEL}|{names.RIVAL_LABEL}") for cell in cells)
    is_shown |= is_named_label or _count_known(cells, layout) > 0
    if any(map(_SENTENCE.match, cells)):
        return None if is_shown else False
    # "Nice one" may be a text whose label is "sentiment", or the only label that is no number.
    is_plain = any(is_named(word, names.PLAIN) for cell in cells for word in cell.split())
    return (is_shown and (is_plain or not any(" " in cell for cell in cells))) or None


def _is_rated(row: Row, layout: Layout) -> bool:
    return layout.has_numbers and is_numeric([*filter(None, row.cells)][-1:])


def _fits(sheet: Sheet, row: Row, layout: Layout) -> bool:
    """Tell whether a row has the shape of the items, as a title has not."""
    if layout.is_ragged:  # only a first row that stands apart, and is unlike any other, does not
        lines = [other.line for other in sheet.rows[:3]]
        is_apart = len(lines) == 3 and lines[1] - lines[0] > lines[2] - lines[1]
        is_unlike = all(other.n_filled != row.n_filled for other in sheet.rows[1:])
        return not (is_apart and is_unlike)
    # Individual ratings may follow their mean.
    may_be_longer = _is_rated(row, layout) and sheet.separator != WHITESPACE
    n_filled = row.n_filled + (not row.cells[0])  # pandas leaves its index unnamed
    return n_filled >= layout.n_columns[0] and (may_be_longer or len(row.cells) == sheet.width)


def _drop_titles(sheet: Sheet, n_titles: int, are_sure: bool) -> None:
    """Remove the first rows, or raise if the last of them may be a faulty item."""
    above = sheet.rows[n_titles - 1]
    is_apart = above.line + 1 < sheet.rows[n_titles].line or not above.n_filled
    if n_titles and not (are_sure or is_apart):
        raise ValueError(
            f"line {above.line} has {above.n_filled} cells filled, and does not fit what follows: "
            f"{above.cells!r:.200}. Mend it or, if it is a title, put an empty line under it."
        )
    del sheet.rows[:n_titles]


def find_header(
    sheet: Sheet, layout: Layout, header: bool | None = None, wanted: Sequence[str] = ()
) -> Row | None:
    """Reduce a sheet to its items, and take the names of its columns from its header.

    ``header`` says whether it has one, and ``wanted`` lists names that it holds. A first row that
    may be a header or an item is kept, and returned for the caller to ask or warn about.
    """
    if not sheet.rows:
        raise ValueError("it is empty.")
    if sheet.names:
        return None
    top = sheet.rows[: _MAX_TITLE_ROWS + 1]
    for at, row in enumerate(top if header is not False else []):
        if _is_plainly_named(sheet, at, layout, wanted):
            are_titles = all(title.n_filled < row.n_filled for title in top[:at])
            if layout.target == "word" and not are_titles and top[at - 1].line + 1 == row.line:
                break  # "source" and "target" are words too
            # One row may name groups of columns.
            names_groups = at == 1 < sheet.width and not _is_rated(top[0], layout)
            _drop_titles(sheet, at, are_titles or (names_groups and not _recurs(sheet, 0)))
            sheet.take_header()
            return None
    start = next((at for at, row in enumerate(top) if _fits(sheet, row, layout)), None)
    if start is None:
        raise ValueError(
            f"each row must have {layout.n_columns[0]} filled cells, but line {top[0].line} is "
            f"{sheet.separator.join(top[0].cells)!r:.100}."
        )
    if header is None:
        header = _shows_header(Sheet(sheet.rows[start:], sheet.separator), layout)
    # Above pairs of words with their ratings, a line of words alone is a title.
    is_prose = sheet.separator == WHITESPACE and layout.n_columns[0] > 2 and layout.has_numbers
    _drop_titles(sheet, start, bool(header) or (is_prose and not _is_rated(top[start - 1], layout)))
    if header:
        sheet.take_header()
    return sheet.rows[0] if header is None else None
