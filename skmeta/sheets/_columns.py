"""Choose the columns that hold a sheet's items and their targets."""

import re
from collections import defaultdict
from collections.abc import Sequence
from numbers import Integral

from skmeta.sheets import names
from skmeta.sheets._header import Layout
from skmeta.sheets._sheet import Sheet
from skmeta.sheets._values import is_numeric
from skmeta.sheets.names import is_named


def is_row_number(sheet: Sheet, position: int) -> bool:
    """Tell whether a column only numbers or identifies the rows."""
    values = sheet.column(position)
    name = sheet.names[position] if sheet.names else None
    if name is not None and is_named(name, f"|{names.ID}") and len(set(values)) == len(values):
        return bool(name) or all(map(str.isdecimal, values))
    return any(all(v == str(n) for n, v in enumerate(values, start)) for start in (0, 1))


def used_columns(sheet: Sheet, min_columns: int) -> list[int]:
    """Return the columns that have a name or a filled cell, but for one of row numbers."""
    titles = sheet.names or [""] * sheet.width
    used = [at for at, name in enumerate(titles) if name or any(sheet.column(at))]
    return used[len(used) > min_columns and is_row_number(sheet, used[0]) :]


def unclear_columns(sheet: Sheet, advice: str) -> ValueError:
    """Return the error that lists the columns, or shows a row of them if they have no names."""
    shown = f"they are {sheet.names}"
    if not sheet.names:
        shown = f"line {sheet.rows[0].line} has the cells {sheet.rows[0].cells}"
    return ValueError(f"it is unclear which columns to use; {shown:.400}. {advice}")


def find_columns(sheet: Sheet, columns: Sequence[str | int]) -> list[int]:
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
        raise ValueError(f"one column is named twice in {list(columns)!r}.")
    return positions


def _named(sheet: Sheet, pattern: str, among: list[int]) -> list[int]:
    return [at for at in among if sheet.names and is_named(sheet.names[at], pattern)]


def is_running_text(cells: list[str]) -> bool:
    """Tell whether most cells hold several words, or may in a script that has no spaces."""
    filled = list(filter(None, cells))
    return 2 * sum(" " in cell or not cell.isascii() for cell in filled) > len(filled)


def item_columns(
    sheet: Sheet, among: list[int], n_items: Sequence[int], plain: str = names.PLAIN
) -> list[int]:
    """Return the columns that their names show to hold an item; none if that is open."""
    sample = sheet.sample()
    named = [at for at in _named(sheet, names.ITEM, among) if not is_numeric(sample.column(at))]
    groups = defaultdict(list)
    for at in named:
        name = sheet.names[at].lower()
        groups[names.PARTNERS.get(name) or re.sub(r"[\W\d_]|[abc]$", "", name)].append(at)
    clear = [at for at in named if at not in _named(sheet, names.VAGUE, named)]
    for stem, group in groups.items():
        if len(group) > 1 and len(group) in n_items and set(clear) <= set(group):
            is_numbered = stem not in names.PARTNERS.values()
            return sorted(group, key=sheet.names.__getitem__) if is_numbered else group
    if 1 not in n_items:
        return named if len(named) in n_items else []
    if len(clear) == 1 and _named(sheet, plain, clear):
        return clear
    notes = _named(sheet, names.NOTE, among)
    others = [at for at in among if at not in named + notes]
    rivals = [at for at in others if not clear or is_running_text(sample.column(at))]
    found = [at for at in named if at not in notes] or named
    return found if len(found + rivals) == 1 else []


def text_columns(sheet: Sheet, among: list[int], n_texts: int) -> list[int]:
    """Return the columns of the texts: by their names, or else all that hold no numbers."""
    sample = sheet.sample()
    worded = [at for at in among if any(sample.column(at)) and not is_numeric(sample.column(at))]
    return item_columns(sheet, among, [n_texts]) or worded


def target_columns(sheet: Sheet, layout: Layout, used: list[int]) -> list[int]:
    """Return every column that could hold the targets."""
    named = _named(sheet, layout.target_names, used)
    if layout.target == "word":
        words = _named(sheet, names.ITEM, used)
        return named or (words if len(words) >= layout.n_columns[0] else used)[-1:]
    if layout.target == "number":
        sample = sheet.sample()
        numeric = [at for at in used if is_numeric(sample.column(at))]
        if len(used) == 2:  # words may be numbers too
            return (named or numeric or used)[-1:]
        if not numeric:
            raise ValueError(f"no column holds numbers; the first row is {sheet.rows[0].cells}.")
        return [at for at in named if at in numeric] or numeric
    if _named(sheet, names.PLAIN, named):
        return named
    if named != _named(sheet, names.VAGUE, named):
        return named + _named(sheet, names.RIVAL_LABEL, used)
    # Labels are what repeats most.
    n_distinct = {at: len(set(sheet.column(at))) for at in used}
    if named:
        return [at for at in used if at in named or 2 * n_distinct[at] <= len(sheet.rows)]
    least = min(n_distinct.values()) if len(used) in layout.n_columns else 0
    return [at for at in used if n_distinct[at] < 1.5 * least]


def _guess_columns(sheet: Sheet, layout: Layout) -> list[int]:
    sample, used = sheet.sample(), used_columns(sheet, layout.n_columns[0])
    targets = target_columns(sheet, layout, used)
    others = [at for at in used if at not in targets]
    if layout.target == "number" and len(used) > 2:
        others = [at for at in others if not is_numeric(sample.column(at))]
    plain = names.WORD if layout.n_columns == (2,) else names.PLAIN
    items = item_columns(sheet, others, [count - 1 for count in layout.n_columns], plain) or others
    if layout.target == "label" and items is others and len(items) == 2:
        # Only a sheet without names is read by position: two texts side by side, and a label.
        is_pair = all(is_running_text(sample.column(at)) for at in items)
        items = items if is_pair and not sheet.names and items[1] == items[0] + 1 else []
    if len(targets) != 1 or len(items) + 1 not in layout.n_columns:
        raise unclear_columns(sheet, layout.advice)
    return [*items, *targets]


def choose_columns(
    sheet: Sheet, layout: Layout, columns: Sequence[str | int] | None = None
) -> list[int]:
    """Return the positions of the item's columns, then of the target's. No cell there is empty."""
    if not sheet.rows:
        raise ValueError("it has a header, but no items.")
    # Chosen columns may be followed by any number of others, unless cells can hold the separator.
    if columns is None or sheet.separator != "\t":
        sheet.check_widths()
    positions = find_columns(sheet, columns) if columns else _guess_columns(sheet, layout)
    for position in positions:
        if "" in (values := sheet.column(position)):
            line, cells, _ = sheet.rows[values.index("")]
            raise ValueError(
                f"line {line} has nothing in column {position} (counting from 0): "
                f"{cells!r:.200}. Fill the cell, or delete the line."
            )
    return positions
