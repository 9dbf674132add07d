"""Write the rows of a sheet again, with further columns."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import chain, count
from typing import Any, BinaryIO

from skmeta.sheets._sheet import Sheet
from skmeta.sheets._values import is_number

_FORMULA = re.compile(r"\s*[-=+@]")
_dumps = json.JSONEncoder(ensure_ascii=False, default=str).encode


def _as_text(value: Any) -> str:
    """Return a cell that no spreadsheet takes for a formula."""
    if type(value) is not str:
        return (
            "" if value is None else _dumps(value) if isinstance(value, list | dict) else str(value)
        )
    cell = value.replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value
    return f"'{cell}" if _FORMULA.match(cell) and not is_number(cell.strip()) else cell


def _distinct(names: list[str]) -> list[str]:
    """Number each name that repeats an earlier one."""
    seen: dict[str, None] = {}
    for name in names:
        choices = chain([name], (f"{name}_{number}" for number in count(2)))
        seen[next(choice for choice in choices if choice not in seen)] = None
    return list(seen)


class SheetWriter:
    """Writes a sheet's parts in UTF-8, in the format of a file's suffix or else in their own."""

    def __init__(self, file: BinaryIO, suffix: str) -> None:
        self._file, self._suffix = file, suffix
        self._names: list[str] = []

    def write(self, part: Sheet, added: dict[str, list[Any]]) -> None:
        """Write the rows of the next part, each with its values of the added columns."""
        if is_first := not self._names:
            own = [name or str(at) for at, name in enumerate(part.names or [""] * part.width)]
            self._names = _distinct([*own, *added])
        width, out = len(self._names) - len(added), io.StringIO()
        is_json = self._suffix in (".jsonl", ".ndjson")
        is_json |= part.format == "json" and self._suffix not in (".csv", ".tsv")
        if late := [key for key in part.names[width:] if not is_json or key in self._names]:
            mend = "Rename it" if is_json else "Give each row the same keys, or write a .jsonl file"
            raise ValueError(f"The key {late[0]!r} appears only after the first rows. {mend}.")
        values = zip(*added.values(), strict=True)
        if is_json and part.format == "json":
            for row, new in zip(part.rows, values, strict=True):
                # Between the parts of JSON, a line break is only space.
                start = row.written[:-1].replace("\n", " ").rstrip()
                end = _dumps(dict(zip(self._names[width:], new, strict=True)))[1:]
                out.write(f"{start}{'' if start == '{' else ', '}{end}\n")
        elif is_json:
            for cells, new in zip(self._cells(part, width), values, strict=True):
                out.write(_dumps(dict(zip(self._names, [*cells, *new], strict=True))) + "\n")
        else:
            writer = csv.writer(out, delimiter=self._separator(part), lineterminator="\n")
            if is_first and part.names:
                writer.writerow(map(_as_text, [*part.names, *self._names[width:]]))
            rows = zip(self._cells(part, width), values, strict=True)
            writer.writerows(map(_as_text, [*cells, *new]) for cells, new in rows)
        self._file.write(out.getvalue().encode("utf-8", "backslashreplace"))

    def _separator(self, part: Sheet) -> str:
        own = part.separator if part.format == "delimited" else ","
        return {".tsv": "\t", ".csv": own if own in ",;" else ","}.get(self._suffix, own)

    @staticmethod
    def _cells(part: Sheet, width: int) -> Iterator[list[Any]]:
        for row in part.rows:
            cells = row.written or row.cells
            if part.format == "json":
                cells = list(map(json.loads(row.written).get, part.names))
            yield cells if len(cells) == width else (cells + [""] * width)[:width]
