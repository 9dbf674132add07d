"""Read a user's own benchmark."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from skmeta._utils.decoding import naming_errors, plain_name, read_text
from skmeta._utils.files import PathLike, expand_home
from skmeta._utils.tables import (
    LINK_NAMES,
    WHITESPACE,
    Layout,
    Sheet,
    choose_columns,
    doubt_first_pair,
    find_table,
    parse_number,
    parse_numbers,
    parse_sheet,
    untag_labels,
)
from skmeta._utils.validation import check_option
from skmeta.datasets._benchmark import Benchmark, from_splits

_LABELS = "label|class|category|target|sentiment|topic|group|tag|intent|polarity|gold|goldlabel|y"
_RATINGS = "score|similarity|sim|rating|relatedness|mean|humanmean|gold|label|simlex"
_LAYOUTS = {
    "similarity": Layout((3,), "number", _RATINGS),
    "analogy": Layout((4,), "word", "target|answer|expected|d"),
    "categories": Layout((2,), "label", _LABELS),
    "classification": Layout((2, 3), "label", f"{_LABELS}|isduplicate|quality"),
    "translation": Layout((2,), "word", LINK_NAMES),
}


def _sheet_of(text: str, kind: str, separator: str | None) -> Sheet:
    has_texts, min_columns = kind == "classification", _LAYOUTS[kind].n_columns[0]
    if has_texts and (labelled := untag_labels(text)):
        if several := re.search(r"^__label__\S+[ \t]+__label__.*", text, re.MULTILINE):
            raise ValueError(f"a text must have one label; got {several[0]!r:.80}.")
        text, separator = labelled, "\t"
    sheet = parse_sheet(text, min_columns, separator)
    if has_texts and sheet.separator == WHITESPACE:
        raise ValueError("most rows lack a text or a label, separated by a tab, ';', ',' or '|'.")
    sheet.drop_comments(min_columns, has_texts=has_texts)
    return sheet


def _take_sections(sheet: Sheet) -> dict[int, str]:
    """Remove the lines like ": capitals", and return each other line's section."""
    sections, section = {}, ""
    for line, cells in sheet.rows:
        if cells[0].startswith(":"):
            section = " ".join(cells).lstrip(":").strip()
        else:
            sections[line] = section
    sheet.rows = [row for row in sheet.rows if row.line in sections]
    return sections


def _labels(sheet: Sheet, position: int) -> list[str]:
    # Labels that look the same are one class. Words stay as written, for the lookup to match.
    labels = [unicodedata.normalize("NFC", label) for label in sheet.column(position)]
    spellings: dict[object, str] = {}
    for label in dict.fromkeys(labels):
        is_whole = re.fullmatch(r"-?(0|[1-9][0-9]{0,8})([.,]0)?", label)
        plain = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
        known = spellings.setdefault(parse_number(label) if is_whole else plain, label)
        if known != label:
            raise ValueError(
                f"the label {label!r} on line {sheet.rows[labels.index(label)].line} is also "
                f"written {known!r}. Spell it one way, or give the two classes clearly different "
                "names."
            )
    return labels


def _read(
    path: Path,
    kind: str,
    columns: Sequence[str | int] | None,
    header: bool | None,
    separator: str | None,
    encoding: str | None,
) -> tuple[list[tuple[Any, Any]], list[str], str]:
    """Return a file's (item, target) rows, their sections, and an account of what was read."""
    sheet, layout = _sheet_of(read_text(path, encoding), kind, separator), _LAYOUTS[kind]
    sections = _take_sections(sheet) if kind == "analogy" else {}
    if header is None and any(isinstance(key, str) for key in columns or ()):
        header = True
    find_table(sheet, layout, header, has_titles=not next(iter(sections.values()), ""))
    positions = choose_columns(sheet, layout, columns)
    if header is None and kind == "translation":
        doubt_first_pair(sheet, path, "Pass header=True or header=False.")
    cells = [sheet.column(position) for position in positions[:-1]]
    items = cells[0] if len(cells) == 1 else list(zip(*cells, strict=True))
    read: Any = {"number": parse_numbers, "label": _labels, "word": Sheet.column}[layout.target]
    shown = [sheet.names[position] for position in positions] if sheet.names else positions
    account = f"{path.name}: the columns {shown}, from line {sheet.rows[0].line} on"
    groups = [sections.get(row.line, "") for row in sheet.rows]
    return list(zip(items, read(sheet, positions[-1]), strict=True)), groups, account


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
        A table or JSON Lines, perhaps compressed with gzip, bzip2 or xz; or a mapping from
        "train", "dev" and "test" to the file of each split.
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
    check_option("kind", kind, _LAYOUTS)
    check_option("header", header, (None, True, False))
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f"separator must be one character, such as ';'; got {separator!r}.")
    n_columns = _LAYOUTS[kind].n_columns
    if columns is not None and (isinstance(columns, str) or len(columns) not in n_columns):
        counts = " or ".join(map(str, n_columns))
        raise ValueError(f"columns must list {counts} columns for {kind}; got {columns!r}.")
    files = dict(path) if isinstance(path, Mapping) else {"test": path}
    if not files or not set(files) <= {"train", "dev", "test"}:
        raise ValueError(f"The splits must be 'train', 'dev' or 'test'; got {list(files)}.")

    parts, sections, accounts = {}, [], []
    for split, file in files.items():
        with naming_errors(file):
            parts[split], groups, account = _read(
                expand_home(file), kind, columns, header, separator, encoding
            )
        sections += groups
        accounts.append(account)
    name = name or plain_name(Path(file)).stem
    fields: dict[str, Any] = {"groups": sections if any(sections) else None}
    fields["DESCR"] = "; ".join(accounts)
    if isinstance(path, Mapping):
        return from_splits(name, kind, parts, **fields)
    data, target = zip(*parts["test"], strict=True)
    return Benchmark(name, kind, data, target, **fields)
