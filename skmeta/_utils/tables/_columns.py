"""Find a table's header, and the columns that hold its items and their targets."""

import re
from collections import Counter
from collections.abc import Sequence
from numbers import Integral
from typing import Literal, NamedTuple

from skmeta._utils.tables._headings import is_named, word_columns
from skmeta._utils.tables._numbers import parse_number
from skmeta._utils.tables._rows import MAX_TITLE_ROWS, WHITESPACE, Row, Sheet

_ITEM_NAMES = (
    "(word|w|term|token|noun|verb|item|text|sentence|string|question|review|comment|tweet|message"
    "|document|premise|hypothesis|source|src)[ab]?|a|b|c|first|second"
)
_ID_NAMES = "|id|idx|index|no|nr|row|rank|unnamed|pairid"
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?")
_GROUPED = re.compile(r"-?\d{1,3}([,.'\s\u2019]\d{3})+([.,]\d+)?")
# Above a column of numbers, such a cell is data and not the column's name.
_NUMBER_GONE_WRONG = re.compile(
    r"|na|n/a|nan|null|none|-?inf(inity)?|\W+|#\S+|\W*\d.*|.*\d[.,]\d.*|.* (?!19|20)\d{3,}"
)


class Layout(NamedTuple):
    """What a kind of table holds: an item in one column or several, and then its target."""

    n_columns: tuple[int, ...]
    target: Literal["number", "label", "word"]
    target_names: str
    advice: str = "Pass columns=, with the names or positions (from 0) of the item and its target."


def is_numeric(values: Sequence[str]) -> bool:
    """Tell whether most of the cells that are not missing hold numbers."""
    filled = [value for value in values if value.lower() not in _MISSING]
    numbers = [v for v in filled if parse_number(v) is not None or _GROUPED.fullmatch(v)]
    return 2 * len(numbers) > len(filled)


def is_row_number(sheet: Sheet, position: int) -> bool:
    """Tell whether a column only numbers or identifies the rows."""
    values = sheet.column(position)
    name = sheet.names[position] if sheet.names else None
    if name is not None and is_named(name, _ID_NAMES) and len(set(values)) == len(values):
        return bool(name) or all(map(str.isdecimal, values))
    return any(all(v == str(n) for n, v in enumerate(values, start)) for start in (0, 1))


def used_columns(sheet: Sheet, min_columns: int) -> list[int]:
    """Return the columns that have a name or a filled cell, but for one of row numbers."""
    names = sheet.names or [""] * sheet.width
    used = [at for at, name in enumerate(names) if name or any(sheet.column(at))]
    return used[len(used) > min_columns and is_row_number(sheet, used[0]) :]


def _has_known_names(row: Row, layout: Layout) -> bool:
    known = [cell for cell in row.cells if is_named(cell, f"{_ITEM_NAMES}|{layout.target_names}")]
    return len(known) >= layout.n_columns[0]


def _drop_titles(sheet: Sheet, layout: Layout) -> None:
    rows, width, min_columns = sheet.rows, sheet.width, layout.n_columns[0]
    is_spaced, has_numbers = sheet.separator == WHITESPACE, layout.target == "number"

    def is_rated(row: Row) -> bool:
        return has_numbers and is_numeric([*filter(None, row.cells)][-1:])

    def fits(row: Row) -> bool:
        # Individual ratings after the mean make rows ragged.
        is_ragged = is_rated(row) and not is_spaced
        return row.n_filled >= min_columns and (len(row.cells) == width or is_ragged)

    start = next((at for at, row in enumerate(rows[: MAX_TITLE_ROWS + 1]) if fits(row)), None)
    if start is None:
        raise ValueError(
            f"each row must have {min_columns} filled cells, but line {rows[0].line} is "
            f"{sheet.separator.join(rows[0].cells)!r:.100}."
        )
    first, above = rows[start], rows[start - 1]
    is_known = _has_known_names(first, layout)
    is_header = is_known or (has_numbers and not any(is_numeric([c]) for c in first.cells))
    if start and above.line + 1 == first.line and not is_header:
        # What lies right above the data may be a faulty row of it, which must not be lost.
        if is_spaced:
            cells = {cell for row in rows[start:] for cell in row.cells}
            is_row = is_rated(above) or len(cells.intersection(above.cells)) > 1
        else:
            is_row = above.n_filled > 1
        if min_columns == 2 and above.n_filled == 1 and above.cells[0]:
            is_row = has_numbers or len(above.cells) == width
        if is_row:
            raise ValueError(
                f"line {above.line} has {above.n_filled} cells filled where others have {width}: "
                f"{above.cells!r:.200}. Mend it or, if it is a title, put an empty line under it."
            )
    if is_header and not is_known:
        # A title may have as many parts as the table has columns.
        start += any(_has_known_names(row, layout) for row in rows[start + 1 : start + 2])
    del rows[:start]


def _starts_with_header(sheet: Sheet, layout: Layout) -> bool:
    first, body = sheet.rows[0], Sheet(sheet.rows[1:], sheet.separator)
    numbered = [str(number) for number in range(first.n_filled)]
    if first.cells in (numbered, ["", *numbered]):  # as pandas names columns
        return True
    names = [cell for cell in first.cells if cell and parse_number(cell) is None]
    if layout.target == "number" and len(names) < first.n_filled == layout.n_columns[0]:
        # An item and its number, though words below it be numbers; or "word,0", as from pandas.
        return first.cells[-1] == "0" and all(is_named(name, "word|term|token") for name in names)
    for at, cell in enumerate(first.cells):
        if is_numeric(body.sample().column(at)) and not _NUMBER_GONE_WRONG.fullmatch(cell.lower()):
            return True
    if layout.target == "number":
        return len(names) == first.n_filled and _has_known_names(first, layout)
    if layout.target == "word" and len(word_columns(first.cells)) >= layout.n_columns[0]:
        return True
    columns = [body.column(at) for at in range(len(first.cells))]
    is_new = not any(cell in columns[at] for at, cell in enumerate(first.cells) if cell)
    if is_new and _has_known_names(first, layout):
        return True
    if not body.rows or layout.target == "word" or not is_new or len(names) < first.n_filled:
        return False

    # A label recurs and a column's name does not.
    if any(is_named(cell, layout.target_names) for cell in names):
        return True
    labels = min((Counter(values) for values in columns if any(values)), key=len, default=None)
    if labels and min(labels.values()) > 1:
        return True
    raise ValueError(
        f"line {first.line} may be a header, or an item whose label occurs only once: "
        f"{first.cells!r:.100}. Pass header=True or header=False."
    )


def find_table(
    sheet: Sheet, layout: Layout, header: bool | None = None, *, has_titles: bool = True
) -> None:
    """Reduce a sheet to its rows of data, and take the columns' names from its header."""
    if not sheet.rows:
        raise ValueError("it is empty.")
    if not sheet.names:
        if has_titles:
            _drop_titles(sheet, layout)
        if _starts_with_header(sheet, layout) if header is None else header:
            sheet.take_header()


def find_named_columns(sheet: Sheet, columns: Sequence[str | int]) -> list[int]:
    """Return the positions of the columns that the user chose."""
    folded, width = [name.casefold() for name in sheet.names], sheet.width
    positions = []
    for key in columns:
        if isinstance(key, str) and folded.count(key.casefold()) == 1:
            positions.append(folded.index(key.casefold()))
        elif isinstance(key, Integral) and -width <= int(key) < width:
            positions.append(int(key) % width)
        else:
            header = f"the header is {sheet.names}" if sheet.names else "there is no header"
            raise ValueError(f"no single column is {key!r}: there are {width}, and {header}.")
    if len(set(positions)) < len(positions):
        raise ValueError(f"columns names one column twice; got {columns!r}.")
    return positions


def _guess_columns(sheet: Sheet, layout: Layout) -> list[int]:
    names, sample, used = sheet.names, sheet.sample(), used_columns(sheet, layout.n_columns[0])

    def named(pattern: str, among: list[int]) -> list[int]:
        return [at for at in among if names and is_named(names[at], pattern)]

    targets, numeric = named(layout.target_names, used), []
    if layout.target == "number":
        numeric = [at for at in used if is_numeric(sample.column(at))]
        if len(used) == 2:  # words may be numbers too
            numeric = targets[-1:] or numeric[-1:] or used[-1:]
        if not numeric:
            raise ValueError(f"no column holds numbers; the first row is {sheet.rows[0].cells}.")
        targets = [at for at in targets if at in numeric] or numeric
    elif layout.target == "word":
        words = named(_ITEM_NAMES, used)
        targets = targets or (words if len(words) >= layout.n_columns[0] else used)[-1:]
    elif not targets and len(used) in layout.n_columns:
        # Labels are what repeats most.
        n_distinct = {at: len(set(sheet.column(at))) for at in used}
        targets = [at for at in used if n_distinct[at] < 1.5 * min(n_distinct.values())]

    items = [at for at in used if at not in targets + numeric]
    if len(named(_ITEM_NAMES, items)) + 1 in layout.n_columns:
        items = named(_ITEM_NAMES, items)
        if len({names[at][:-1] for at in items}) == 1:
            # The names number the columns, as word1 and word2 do.
            items.sort(key=names.__getitem__)
    elif layout.target == "label" and len(items) == 2:
        # Without names, only two columns of running text make a pair.
        items = items if all(is_running_text(sample.column(at)) for at in items) else []
    if len(targets) != 1 or len(items) + 1 not in layout.n_columns:
        raise unclear_columns(sheet, layout.advice)
    return [*items, *targets]


def is_running_text(values: Sequence[str]) -> bool:
    """Tell whether most cells hold several words."""
    return 2 * sum(" " in value for value in values) > len(values)


def unclear_columns(sheet: Sheet, advice: str) -> ValueError:
    """Return the error that lists the columns, or shows a row of them if they have no names."""
    line, cells = sheet.rows[0]
    shown = f"they are {sheet.names}" if sheet.names else f"line {line} has the cells {cells}"
    return ValueError(f"it is unclear which columns to use; {shown:.400}. {advice}")


def choose_columns(
    sheet: Sheet, layout: Layout, columns: Sequence[str | int] | None = None
) -> list[int]:
    """Return the positions of the item's columns, then of the target's. No cell there is empty."""
    # Chosen columns may be followed by any number of others, unless cells can hold the separator.
    if columns is None or sheet.separator != "\t":
        sheet.check_widths()
    positions = find_named_columns(sheet, columns) if columns else _guess_columns(sheet, layout)
    for position in positions:
        if "" in (values := sheet.column(position)):
            line, cells = sheet.rows[values.index("")]
            raise ValueError(
                f"line {line} has nothing in column {position} (counting from 0): "
                f"{cells!r:.200}. Fill the cell, or delete the line."
            )
    return positions
