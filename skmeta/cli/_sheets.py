"""What ``train`` and ``predict`` share: the flags that read a sheet, and its columns."""

import argparse
from typing import Any, NamedTuple


class Task(NamedTuple):
    """What a sheet gives a model to learn from."""

    columns: dict[Any, Any]
    targets: list[Any]  # None where a row has none
    lines: list[int]
    account: str  # of the columns, for the user

    @property
    def labelled(self) -> list[int]:
        """The positions of the rows that have a target."""
        return [at for at, target in enumerate(self.targets) if target is not None]

    def take(self, rows: list[int]) -> dict[Any, Any]:
        """Return the columns of some rows."""
        return {
            name: type(own)(own[at] for at in rows) if isinstance(own, list) else own[rows]
            for name, own in self.columns.items()
        }


def _separator(text: str) -> str:
    separator = "\t" if text in ("tab", r"\t") else text
    if len(separator) != 1 or separator in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one character, or 'tab'; got {text!r}")
    return separator


def add_sheet_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags that settle what a sheet leaves open."""
    add = parser.add_argument_group("reading the sheet").add_argument
    add("--encoding", help="the file's encoding, if it is not UTF-8")
    add("--separator", type=_separator, help="what parts the cells: one character, or 'tab'")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns, if it does not show that",
    )


def names_among(keys: list[Any]) -> list[str]:
    """Return the keys that name a column; the others are positions."""
    return [key for key in keys if isinstance(key, str) and not key.isdecimal()]


def positions_of(sheet: Any, keys: list[Any]) -> list[int]:
    """Return the position of each column, given its name or else its position."""
    from skmeta.sheets import find_columns

    named = {*names_among(keys), *sheet.names}
    return find_columns(sheet, [key if key in named else int(key) for key in keys])


def read_column(sheet: Any, position: int, kind: str) -> Any:
    """Return a column as a model takes it. An empty cell is a missing value."""
    import numpy as np

    from skmeta.blocks import CATEGORY, NUMBER, Categories
    from skmeta.sheets import parse_numbers

    if kind == NUMBER:
        return np.array(parse_numbers(sheet, position, "value"))
    cells = sheet.column(position)
    return Categories(cell or None for cell in cells) if kind == CATEGORY else cells
