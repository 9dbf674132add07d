"""Find a table's header, and the columns that hold a benchmark's items and targets."""

import re
from collections import Counter
from collections.abc import Sequence
from numbers import Integral

from skmeta._utils.tables import Row, parse_number

# How many columns a kind of benchmark is read from: the item's, then the target.
N_COLUMNS = {
    "similarity": (3,),
    "analogy": (4,),
    "categories": (2,),
    "classification": (2, 3),
    "translation": (2,),
}
_LABELS = "label|class|category|target|sentiment|topic|group|tag|intent|polarity|gold|goldlabel|y"
_TARGET_NAMES = {
    "similarity": "score|similarity|sim|rating|relatedness|mean|humanmean|gold|label|simlex",
    "analogy": "target|answer|expected|d",
    "categories": _LABELS,
    "classification": f"{_LABELS}|isduplicate|quality",
    "translation": "target|translation|tgt",
}
_ITEM_NAMES = (
    "(word|w|term|noun|verb|item|text|sentence|string|question|review|comment|tweet|message"
    "|document|premise|hypothesis|source|src)[ab]?|a|b|c|first|second"
)
_ID_NAMES = "|id|idx|index|no|nr|row|unnamed|pairid"
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?")
# Above a column of numbers, such a cell is data and not the column's name.
_NUMBER_GONE_WRONG = re.compile(
    r"|na|n/a|nan|null|none|-?inf(inity)?|\W+|#\S+|\W*\d.*|.*\d[.,]\d.*"
)

PASS_COLUMNS = "Pass columns=, with the names or positions (from 0) of the item and its target."


def _is_named(cell: str, names: str) -> bool:
    return re.fullmatch(f"({names})s?", re.sub(r"[\W\d_]", "", cell.lower())) is not None


def _is_numeric(values: Sequence[str]) -> bool:
    filled = [value for value in values if value.lower() not in _MISSING]
    return 2 * sum(parse_number(value) is not None for value in filled) > len(filled)


def column(rows: list[Row], position: int) -> list[str]:
    """Return one cell of each row; a short row gives an empty one."""
    return [row.cells[position] if position < len(row.cells) else "" for row in rows]


def has_known_names(row: Row, kind: str) -> bool:
    """Tell whether a row's cells are the usual names of columns."""
    known = [cell for cell in row.cells if _is_named(cell, f"{_ITEM_NAMES}|{_TARGET_NAMES[kind]}")]
    return len(known) >= N_COLUMNS[kind][0]


def starts_with_header(rows: list[Row], kind: str) -> bool:
    """Tell whether the first row names the columns."""
    first, body = rows[0].cells, rows[1:]
    columns = [column(body, position) for position in range(len(first))]
    for cell, values in zip(first, columns, strict=True):
        if _is_numeric(values) and not _NUMBER_GONE_WRONG.fullmatch(cell.lower()):
            return True
    names = [cell for cell in first if cell and parse_number(cell) is None]
    is_new = all(cell not in values for cell, values in zip(first, columns, strict=True) if cell)
    if kind == "similarity":
        return len(names) == rows[0].n_filled and has_known_names(rows[0], kind)
    if is_new and has_known_names(rows[0], kind):
        return True
    if not body:
        return False
    if kind in ("analogy", "translation") or not is_new or len(names) < rows[0].n_filled:
        return False

    # A label recurs and a column's name does not.
    if any(_is_named(cell, _TARGET_NAMES[kind]) for cell in names):
        return True
    labels = min((Counter(values) for values in columns if any(values)), key=len, default=None)
    if labels and min(labels.values()) > 1:
        return True
    raise ValueError(
        f"line {rows[0].line} may be a header, or an item whose label occurs only once: "
        f"{first!r:.100}. Pass header=True or header=False."
    )


def find_named_columns(columns: Sequence[str | int], names: list[str], width: int) -> list[int]:
    """Return the positions of the columns that the user chose."""
    folded = [name.casefold() for name in names]
    positions = []
    for key in columns:
        if isinstance(key, str) and folded.count(key.casefold()) == 1:
            positions.append(folded.index(key.casefold()))
        elif isinstance(key, Integral) and -width <= int(key) < width:
            positions.append(int(key) % width)
        else:
            header = f"the header is {names}" if names else "there is no header"
            raise ValueError(f"no single column is {key!r}: there are {width}, and {header}.")
    if len(set(positions)) < len(positions):
        raise ValueError(f"columns names one column twice; got {columns!r}.")
    return positions


def _is_row_number(values: list[str], name: str | None) -> bool:
    if name is not None and _is_named(name, _ID_NAMES) and len(set(values)) == len(values):
        return bool(name) or all(map(str.isdecimal, values))
    counted = ([str(start + row) for row in range(len(values))] for start in (0, 1))
    return values in counted


def guess_columns(rows: list[Row], names: list[str], width: int, kind: str) -> list[int]:
    """Return the positions of the item's columns, then of the target's."""
    values = {at: column(rows, at) for at in range(width)}
    values = {at: cells for at, cells in values.items() if any(cells) or (names and names[at])}
    leftmost = min(values)
    name = names[leftmost] if names else None
    if len(values) > N_COLUMNS[kind][0] and _is_row_number(values[leftmost], name):
        del values[leftmost]

    def named(pattern: str, among: list[int]) -> list[int]:
        return [at for at in among if names and _is_named(names[at], pattern)]

    targets = named(_TARGET_NAMES[kind], list(values))
    if kind == "similarity":
        numeric = [at for at in values if _is_numeric(values[at])]
        if not numeric:
            raise ValueError("no column holds ratings. Each row needs two words and a number.")
        targets = [at for at in targets if at in numeric] or numeric
    elif kind in ("analogy", "translation"):
        targets = targets or (named(_ITEM_NAMES, list(values)) or list(values))[-1:]
    elif not targets and len(values) in N_COLUMNS[kind]:
        # Labels are what repeats most.
        n_distinct = {at: len(set(cells)) for at, cells in values.items()}
        targets = [at for at in values if n_distinct[at] < 1.5 * min(n_distinct.values())]

    items = [at for at in values if at not in targets]
    if kind == "similarity":
        items = [at for at in items if at not in numeric]
    if len(named(_ITEM_NAMES, items)) + 1 in N_COLUMNS[kind]:
        items = named(_ITEM_NAMES, items)
        if len({names[at][:-1] for at in items}) == 1:
            # The names number the columns, as word1 and word2 do.
            items.sort(key=names.__getitem__)
    elif kind == "classification" and len(items) == 2:
        # Without names, only two columns of running text make a pair.
        items = [at for at in items if 2 * sum(" " in cell for cell in values[at]) > len(rows)]
        items = items if len(items) == 2 else []
    if len(targets) != 1 or len(items) + 1 not in N_COLUMNS[kind]:
        raise ValueError(
            f"it is unclear which columns to use; line {rows[0].line} has the cells "
            f"{rows[0].cells!r:.200}. {PASS_COLUMNS}"
        )
    return [*items, *targets]
