"""Read a user's own benchmark."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from skmeta._utils.files import PathLike, expand_home
from skmeta._utils.tables import (
    WHITESPACE,
    Row,
    common_width,
    find_separator,
    parse_number,
    read_text,
    split_rows,
)
from skmeta._utils.validation import check_option
from skmeta.datasets._benchmark import Benchmark, from_splits
from skmeta.datasets._columns import (
    N_COLUMNS,
    column,
    find_named_columns,
    guess_columns,
    has_known_names,
    starts_with_header,
)

MAX_TITLE_ROWS = 10


def _rows_of(text: str, kind: str, separator: str | None) -> tuple[list[Row], str]:
    if declared := re.match(r'"?sep=(.)"?[;,\t]*\n', text):
        separator, text = separator or declared[1], text[declared.end() - 1 :]
    if kind == "classification" and text.lstrip().startswith("__label__"):
        # In fastText's format, the first word is the label.
        if several := re.search(r"^__label__\S+[ \t]+__label__.*", text, re.MULTILINE):
            raise ValueError(f"a text must have one label; got {several[0]!r:.80}.")
        text = re.sub(r"^__label__(\S+)[ \t]+", r"\1\t", text.replace("\t", " "), flags=re.M)
        separator = "\t"
    separator = separator or find_separator(text, N_COLUMNS[kind][0])
    if separator == WHITESPACE and kind == "classification":
        raise ValueError("most rows lack a text or a label, separated by a tab, ';', ',' or '|'.")
    rows = split_rows(text, separator)
    width = common_width(rows)

    def is_comment(row: Row) -> bool:
        # A text may well start with "#", and so may a header or the word "#1".
        if not row.cells[0].startswith("#"):
            return False
        is_complete = len(row.cells) == width and row.n_filled >= N_COLUMNS[kind][0]
        return not is_complete or (separator == WHITESPACE and row.cells[0] == "#")

    return [row for row in rows if not is_comment(row)], separator


def _take_sections(rows: list[Row]) -> tuple[list[Row], dict[int, str]]:
    """Remove the lines like ": capitals", and return each other line's section."""
    kept, sections, section = [], {}, ""
    for row in rows:
        if row.cells[0].startswith(":"):
            section = " ".join(row.cells).lstrip(":").strip()
        else:
            kept.append(row)
            sections[row.line] = section
    return kept, sections


def _drop_titles(rows: list[Row], kind: str, separator: str) -> list[Row]:
    """Return the rows from the table's first on."""
    width, min_columns = common_width(rows), N_COLUMNS[kind][0]

    def is_rated(row: Row) -> bool:
        return kind == "similarity" and parse_number([*filter(None, row.cells)][-1]) is not None

    def fits(row: Row) -> bool:
        # Individual ratings after the mean make rows ragged.
        is_ragged = is_rated(row) and separator != WHITESPACE
        return row.n_filled >= min_columns and (len(row.cells) == width or is_ragged)

    start = next((at for at, row in enumerate(rows[: MAX_TITLE_ROWS + 1]) if fits(row)), None)
    if not rows:
        raise ValueError("it is empty.")
    if start is None:
        raise ValueError(
            f"each row must have {min_columns} filled cells for the kind {kind!r}, but line "
            f"{rows[-1].line} is {separator.join(rows[-1].cells)!r:.100}."
        )
    first, above = rows[start], rows[start - 1]
    is_header = has_known_names(first, kind) or (kind == "similarity" and not is_rated(first))
    if start and above.line + 1 == first.line and not is_header:
        # What lies right above the data may be a faulty row of it, which must not be lost.
        cells = {cell for row in rows[start:] for cell in row.cells}
        recurs = len(cells.intersection(above.cells)) > 1
        if (recurs or is_rated(above)) if separator == WHITESPACE else above.n_filled > 1:
            raise ValueError(
                f"line {above.line} has {above.n_filled} cells filled where others have {width}: "
                f"{above.cells!r:.200}. Mend it or, if it is a title, put an empty line under it."
            )
    if kind == "similarity" and is_header and not has_known_names(first, kind):
        # A title may have as many parts as the table has columns.
        start += any(has_known_names(row, kind) for row in rows[start + 1 : start + 2])
    return rows[start:]


def _split_header(rows: list[Row], kind: str, header: bool | None) -> tuple[list[str], list[Row]]:
    """Return the columns' names, if there are any, and the rows of data."""
    if not (starts_with_header(rows, kind) if header is None else header):
        return [], rows
    names = rows[0].cells
    # Joined exports repeat their header.
    rows = [row for row in rows if row.cells != names]
    if not rows:
        raise ValueError("it has a header, but no items.")
    return names, rows


def _check_widths(rows: list[Row], width: int, separator: str) -> None:
    for row in rows:
        is_short = len(row.cells) < width and separator == WHITESPACE
        if is_short or any(row.cells[width:]):
            raise ValueError(
                f"line {row.line} has {len(row.cells)} cells where others have {width}: "
                f"{row.cells!r:.200}. Put a cell that holds {separator!r} in double quotes."
            )


def _ratings(rows: list[Row], cells: list[str]) -> list[Any]:
    ratings = list(map(parse_number, cells))
    if None in ratings:
        at = ratings.index(None)
        raise ValueError(f"the rating on line {rows[at].line} is not a number: {cells[at]!r:.60}.")
    # Next to "0.5" or "500", the comma of "1,250" may group thousands; and so for a point.
    for mark, other in (",.", ".,"):
        marked = [cell for cell in cells if mark in cell]
        grouped = all(re.fullmatch(rf"-?[1-9]\d{{0,2}}[{mark}]\d{{3}}", cell) for cell in marked)
        rival = any(other in cell or re.fullmatch(r"-?\d{3}", cell) for cell in cells)
        if marked and grouped and rival:
            raise ValueError(
                f"the {mark!r} in {marked[0]} on line {rows[cells.index(marked[0])].line} may "
                "mark decimals or thousands. Write all ratings alike, without grouped digits."
            )
    return ratings


def _check_labels(rows: list[Row], labels: list[str]) -> None:
    spellings: dict[object, str] = {}
    for row, label in zip(rows, labels, strict=True):
        number = parse_number(label)
        is_whole = number is not None and re.fullmatch(r"-?(0|[1-9]\d{0,8})([.,]0)?", label)
        known = spellings.setdefault(number if is_whole else label.casefold(), label)
        if known != label:
            raise ValueError(
                f"the label {label!r} on line {row.line} is also written {known!r}. Spell it one "
                "way, or give the two classes clearly different names."
            )


def _read(
    path: Path,
    kind: str,
    columns: Sequence[str | int] | None,
    header: bool | None,
    separator: str | None,
    encoding: str | None,
) -> tuple[list[tuple[Any, Any]], list[str], str]:
    """Return a file's (item, target) rows, their sections, and an account of what was read."""
    rows, separator = _rows_of(read_text(path, encoding), kind, separator)
    sections: dict[int, str] = {}
    if kind == "analogy":
        rows, sections = _take_sections(rows)
    if header is None and any(isinstance(key, str) for key in columns or ()):
        header = True
    if not (rows and sections.get(rows[0].line)):
        rows = _drop_titles(rows, kind, separator)
    names, rows = _split_header(rows, kind, header)
    width = len(names) or common_width(rows)
    # Chosen columns may be followed by any number of others, unless cells can hold the separator.
    if columns is None or separator != "\t":
        _check_widths(rows, width, separator)
    if columns is None:
        positions = guess_columns(rows, names, width, kind)
    else:
        positions = find_named_columns(columns, names, width)

    cells = [column(rows, position) for position in positions]
    for position, values in zip(positions, cells, strict=True):
        if "" in values:
            row = rows[values.index("")]
            raise ValueError(
                f"line {row.line} has nothing in column {position} (counting from 0): "
                f"{row.cells!r:.200}. Fill the cell, or delete the line."
            )
    if kind in ("categories", "classification"):
        _check_labels(rows, cells[-1])
    targets = _ratings(rows, cells[-1]) if kind == "similarity" else cells[-1]
    items = cells[0] if len(cells) == 2 else list(zip(*cells[:-1], strict=True))
    shown = [names[position] for position in positions] if names else positions
    account = f"{path.name}: the columns {shown}, from line {rows[0].line} on"
    groups = [sections.get(row.line, "") for row in rows]
    return list(zip(items, targets, strict=True)), groups, account


def load_benchmark(
    path: PathLike | Mapping[str, PathLike],
    kind: str,
    *,
    name: str | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Benchmark:
    """Read your own benchmark from a text file, as a person or a spreadsheet saved it.

    The separator, a title, a header, a byte order mark and decimal commas are recognised, and
    empty rows are skipped. Where a file is ambiguous, the error says what to pass.

    Parameters
    ----------
    path : str, path-like or mapping
        The file, which may be compressed with gzip or bzip2, or a mapping from "train", "dev"
        and "test" to the file of each split.
    kind : {"similarity", "analogy", "categories", "classification", "translation"}
        What a row holds: two words or texts and a rating; four words, under optional lines like
        ``: section``; a word and its category; one or two texts and a label; or a word and
        its translation.
    name : str, default=None
        The benchmark's name. The default is the file's name, less its suffixes.
    columns : list of str or int, default=None
        The names or positions (from 0) of the item's columns, then of the target's.
    header : bool, default=None
        Whether the table's first row names the columns.
    separator : str, default=None
        One character. A space stands for any run of white space.
    encoding : str, default=None
        Needed unless the file is UTF-8 or has a byte order mark.

    Returns
    -------
    benchmark : Benchmark
        Pass it among the ``tasks`` of an evaluation. Its ``DESCR`` says what was read.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from skmeta.datasets import load_benchmark
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "pets.csv")
    ...     _ = path.write_text("My ratings\\n\\nA;B;Score\\ncat;dog;7,5\\ncat;car;1\\n")
    ...     pets = load_benchmark(path, "similarity")
    >>> pets.target
    array([7.5, 1. ])
    >>> print(pets.DESCR)
    pets.csv: the columns ['A', 'B', 'Score'], from line 4 on
    """
    check_option("kind", kind, N_COLUMNS)
    check_option("header", header, (None, True, False))
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f"separator must be one character, such as ';'; got {separator!r}.")
    if columns is not None and (isinstance(columns, str) or len(columns) not in N_COLUMNS[kind]):
        counts = " or ".join(map(str, N_COLUMNS[kind]))
        raise ValueError(f"columns must list {counts} columns for {kind}; got {columns!r}.")
    files = dict(path) if isinstance(path, Mapping) else {"test": path}
    if not files or not set(files) <= {"train", "dev", "test"}:
        raise ValueError(f"The splits must be 'train', 'dev' or 'test'; got {list(files)}.")

    parts, sections, accounts = {}, [], []
    for split, file in files.items():
        try:
            parts[split], groups, account = _read(
                expand_home(file), kind, columns, header, separator, encoding
            )
        except ValueError as error:
            raise ValueError(f"Cannot read {file}: {error}") from None
        sections += groups
        accounts.append(account)
    name = name or Path(re.sub(r"\.(gz|bz2)$", "", str(file))).stem
    fields: dict[str, Any] = {"groups": sections if any(sections) else None}
    fields["DESCR"] = "; ".join(accounts)
    if isinstance(path, Mapping):
        return from_splits(name, kind, parts, **fields)
    data, target = zip(*parts["test"], strict=True)
    return Benchmark(name, kind, data, target, **fields)
