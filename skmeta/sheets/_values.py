"""The values of a column: numbers and labels as people write them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from skmeta.sheets import names
from skmeta.sheets._sheet import Sheet
from skmeta.sheets.names import is_named

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE](-\d{1,3}|\+?\d{1,2}))?", re.ASCII)
_GROUPED = re.compile(r"-?\d{1,3}([,.'\s\u2019]\d{3})+([.,]\d+)?")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?")


def parse_number(cell: str) -> float | None:
    """Return the value of a number with a decimal point or comma, or None for anything else."""
    plain = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace(",", ".")
    return float(plain) if _NUMBER.fullmatch(plain) else None


def is_number(cell: str) -> bool:
    """Tell whether a cell holds a number, whose digits may be grouped."""
    return parse_number(cell) is not None or _GROUPED.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    """Tell whether a cell is empty, or says that it has no value."""
    return cell.lower() in _MISSING


def is_numeric(cells: Sequence[str]) -> bool:
    """Tell whether most of the cells that are not missing hold numbers."""
    filled = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, filled)) > len(filled)


def _ungroup(sheet: Sheet, cells: list[str], mark: str, noun: str) -> list[str]:
    """Remove a mark that surely groups thousands, and raise if it may as well mark decimals."""
    other, are_counts = "," if mark == "." else ".", noun == "count"
    grouped = re.compile(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{'.,'.replace(mark, '')}]\d+)?")
    marked = [cell for cell in cells if mark in cell]
    if not marked or not all(map(grouped.fullmatch, marked)):
        return cells
    if (
        mark not in ",."
        or any(cell.count(mark) > 1 or other in cell for cell in marked)
        # Where commas mark decimals, semicolons part the cells.
        or (are_counts and mark == "," and sheet.separator != ";")
    ):
        return [cell.replace(mark, "") for cell in cells]
    # Next to "0.5" or "500", the comma of "1,250" may group thousands; and so for a point.
    rivals = (cell for cell in cells if mark not in cell)
    is_open = noun == "value" and mark == "," and sheet.separator != ";"  # as an amount is
    if is_open or any(are_counts or other in c or re.fullmatch(r"-?\d{3}", c) for c in rivals):
        raise ValueError(
            f"the {mark!r} in {marked[0]} on line {sheet.rows[cells.index(marked[0])].line} may "
            "mark decimals or thousands. Write all numbers alike, without grouped digits."
        )
    return cells


def parse_numbers(
    sheet: Sheet, position: int, noun: Literal["rating", "count", "value"] = "rating"
) -> list[float]:
    """Return the numbers of a column, or raise at the first cell that has none.

    A count cannot be negative. A value may be missing, and is then NaN.
    """
    written = cells = sheet.column(position)
    if all(map(str.isdecimal, cells)):
        return list(map(float, cells))
    # JSON has one way to write a number.
    for mark in ",'_ \xa0\u202f\u2019" if sheet.format == "json" else ",.'_ \xa0\u202f\u2019":
        cells = _ungroup(sheet, cells, mark, noun)
    numbers = []
    for row, cell, shown in zip(sheet.rows, cells, written, strict=True):
        number = math.nan if noun == "value" and is_missing(cell) else parse_number(cell)
        if number is None or (noun == "count" and number < 0):
            wanted = "a number of 0 or more" if noun == "count" else "a number"
            raise ValueError(
                f"the {noun} on line {row.line} is not {wanted}: {shown!r:.60}. "
                "Mend it, or delete the line."
            )
        numbers.append(number)
    return numbers


def read_labels(sheet: Sheet, position: int) -> list[str]:
    """Return the labels of a column, or raise if two of them may be one class."""
    labels = [unicodedata.normalize("NFC", label) for label in sheet.column(position)]
    spellings: dict[object, str] = {}
    for label in dict.fromkeys(labels):
        plain = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
        is_whole = re.fullmatch(r"[-\u2212]?(0|[1-9][0-9]{0,8})([.,]0)?", plain)
        known = spellings.setdefault(parse_number(plain) if is_whole else plain, label)
        if known != label:
            raise ValueError(
                f"the label {label!r} on line {sheet.rows[labels.index(label)].line} is also "
                f"written {known!r}. Spell it one way, or give the two classes clearly different "
                "names."
            )
    return labels


def check_items(sheet: Sheet, position: int) -> None:
    """Raise if a row's target, which is like no other, shows that it may be a header or a total."""
    targets = sheet.column(position)
    counts = Counter(filter(None, targets))
    n_numeric = sum(count for target, count in counts.items() if is_number(target))

    def is_odd(at: int) -> bool:
        """Tell whether a target is the only number, or the only word."""
        n_alike = n_numeric if is_number(targets[at]) else counts.total() - n_numeric
        return n_alike == 1 < len(counts) - 1 and not is_missing(targets[at])

    def refuse(at: int, what: str) -> None:
        line, cells, _ = sheet.rows[at]
        raise ValueError(
            f"line {line} may {what}: {cells!r:.100}. Delete it or, if it is an item, add another "
            "of its kind below it."
        )

    if sheet.names and is_odd(0):
        refuse(0, "be a second header, or be faulty")
    for at, (target, row) in enumerate(zip(targets, sheet.rows, strict=True)):
        is_name = counts[target] == 1 and is_named(target, names.LABEL)
        if is_name and any(is_named(cell, names.TEXT) for cell in row.cells):
            refuse(at, "be a header")
    *numbers, total = map(parse_number, [*filter(None, targets[:-1]), targets[-1]])
    adds_up = total and len(numbers) > 3 and math.isclose(total, sum(filter(None, numbers)))
    is_total = is_named(next(filter(None, sheet.rows[-1].cells), ""), names.TOTAL)
    is_alone = targets.count(targets[-1]) == 1
    if bool(adds_up) + is_total + is_alone > 1 or (is_odd(-1) and total is not None):
        refuse(-1, "sum up the others")
