"""``skmeta train``: fit a model on a sheet, report how well it does, and save it."""

import argparse
import math
import warnings
from pathlib import Path
from typing import Any

import skmeta
from skmeta._utils.files import check_writable, expand_home
from skmeta.cli import _common, _sheets
from skmeta.cli._sheets import Task

_NAME_THEM = "Name them with --text or --pair, and --label or --target."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    add = parser.add_argument
    add("sheet", metavar="SHEET", help="a CSV, TSV, JSON Lines or fastText file")
    add("-o", "--output", required=True, metavar="MODEL", help="the .safetensors file to write")
    group = parser.add_argument_group("columns, each by its name or its position from 0")
    column: dict[str, Any] = {"action": "append", "default": [], "metavar": "COLUMN"}
    group.add_argument("--text", **column, help="a column of texts; repeat it for several")
    group.add_argument(
        "--pair",
        nargs="*",
        metavar="COLUMN",
        help="compare two columns of texts: these two, or else those of --text",
    )
    group.add_argument("--category", **column, help="a further column, of categories")
    group.add_argument("--number", **column, help="a further column, of numbers")
    target = group.add_mutually_exclusive_group().add_argument
    target("--label", metavar="COLUMN", help="the classes; a row without one is unlabelled")
    target("--target", metavar="COLUMN", help="the numbers to predict")
    add = parser.add_argument_group("the model").add_argument
    add(
        "--classes",
        nargs="+",
        metavar="NAME[=DESCRIPTION]",
        help="classes that need no example, or a .txt file with one on each line",
    )
    add("--symmetric", action="store_true", help="the order within a pair must not matter")
    add("--embedding", default="auto", metavar="SRC", help=_common.SOURCE_HELP)
    add(
        "--folds",
        type=int,
        default=3,
        metavar="N",
        help="score the model by N more fits on held-out rows (default: 3); 0 saves that time",
    )
    _sheets.add_sheet_arguments(parser)


def _check_flags(arguments: argparse.Namespace) -> None:
    is_pair, error = arguments.pair is not None, arguments.parser.error
    if is_pair and len(arguments.text + arguments.pair) not in (0, 2):
        error("--pair takes two columns, as in --pair first second")
    if is_pair and (arguments.category or arguments.number or arguments.classes):
        error("--pair cannot be combined with --category, --number or --classes")
    if arguments.symmetric and not is_pair:
        error("--symmetric needs --pair")
    if arguments.classes and arguments.target:
        error("--classes names labels, so it cannot be combined with --target")
    if arguments.folds < 0 or arguments.folds == 1:
        error(f"--folds must be 0, or 2 or more; got {arguments.folds}")
    if not arguments.output.endswith(".safetensors"):
        raise ValueError(f"The name of a model file ends in .safetensors; got {arguments.output}.")
    check_writable(arguments.output)
    _common.check_is_no_input(arguments.output, [arguments.sheet, arguments.embedding])


def _read_classes(entries: list[str], encoding: str | None) -> Any:
    """Return the ``class_descriptions``. A name alone describes itself."""
    from skmeta._utils.decoding import naming_errors, stream_lines

    suffix = Path(entries[0]).suffix.lower() if len(entries) == 1 else ""
    if suffix in (".csv", ".tsv", ".json", ".jsonl"):
        raise ValueError("--classes takes a .txt file, with NAME or NAME=DESCRIPTION on each line.")
    if suffix == ".txt":
        with naming_errors(entries[0]):
            lines = stream_lines(expand_home(entries[0]), encoding)
            entries = [line.replace("\t", "=", 1) for line in lines if line.strip()]
    elif len(entries) == 1 and "=" not in entries[0]:
        entries = entries[0].split(",")
    classes: dict[str, list[str]] = {}
    for entry in entries:
        name, _, description = map(str.strip, entry.partition("="))
        if not name or "," in name:
            raise ValueError(f"--classes takes NAME or NAME=DESCRIPTION; got {entry!r:.80}.")
        classes.setdefault(name, []).append(description or name.replace("_", " "))
    return classes if "=" in "".join(entries) else list(classes)


def _read_labels(sheet: Any, position: int) -> list[Any]:
    from skmeta.sheets import is_missing, is_numeric, read_labels

    if sheet.format == "fasttext" and sheet.faults:  # some line has several
        return [sorted(set(row.cells[0].split())) or None for row in sheet.rows]
    labels = read_labels(sheet, position)
    classes = sorted(set(labels) - {""})
    if len(classes) > max(len(labels) / 2, 10) and is_numeric(classes):
        raise ValueError(
            f"the labels are {len(classes):,} different numbers, such as {classes[0]}. To predict "
            "numbers, name their column with --target."
        )
    for label in filter(is_missing, classes):
        warnings.warn(
            f"The label {label!r} on line {sheet.rows[labels.index(label)].line} is read as a "
            "class. If it means that a row has no label, empty those cells.",
            stacklevel=2,
        )
    return [label or None for label in labels]


def _choose_columns(sheet: Any, arguments: argparse.Namespace) -> tuple[list[int], ...]:
    """Take the header, and return the columns of the texts, of the targets and of the rest."""
    from skmeta import sheets

    texts = arguments.text + (arguments.pair or [])
    target = [key for key in (arguments.label, arguments.target) if key is not None]
    keys = [*texts, *target, *arguments.category, *arguments.number]
    n_texts = len(texts) or (1 if arguments.pair is None else 2)
    n_targets = int(bool(target) or not arguments.classes or sheet.format == "fasttext")
    layout = sheets.Layout((n_texts + n_targets,), "label", sheets.names.LABEL)
    doubted = sheets.find_header(sheet, layout, arguments.header, _sheets.names_among(keys))
    if not sheet.rows:
        raise ValueError("it has a header, but no rows.")
    if doubted and sheet.width > 1:
        raise ValueError(
            f"line {doubted.line} may be a header or a row: {doubted.cells!r:.100}. Pass --header "
            "or --no-header."
        )
    chosen, n_named = _sheets.positions_of(sheet, keys), len(texts) + len(target)
    sheet.check_widths()
    items, targets, further = chosen[: len(texts)], chosen[len(texts) : n_named], chosen[n_named:]
    free = [at for at in sheets.used_columns(sheet, n_texts + n_targets) if at not in chosen]
    if n_targets and not targets:
        targets = [at for at in sheets.target_columns(sheet, layout, free + items) if at in free]
    items = items or sheets.text_columns(sheet, [at for at in free if at not in targets], n_texts)
    if (len(items), len(targets)) != (n_texts, n_targets):
        raise sheets.unclear_columns(sheet, _NAME_THEM)
    sheet.check_widths(max(items + targets + further) + 1)
    return items, targets, further


def _read_task(arguments: argparse.Namespace) -> Task:
    from skmeta import sheets
    from skmeta.blocks import CATEGORY, NUMBER, TEXT

    may_be_lines = bool(arguments.classes) and not (arguments.text or arguments.label)
    options = expand_home(arguments.sheet), arguments.encoding, arguments.separator
    sheet = sheets.open_file(*options, may_be_lines=may_be_lines).whole()
    if sheet.width > 1:
        sheet.drop_comments()
    items, targets, further = _choose_columns(sheet, arguments)
    names = [name or at for at, name in enumerate(sheet.names or [""] * sheet.width)]
    kinds = [TEXT] * len(items) + [CATEGORY] * len(arguments.category)
    found = list(zip(items + further, kinds + [NUMBER] * len(arguments.number), strict=True))
    columns = {names[at]: _sheets.read_column(sheet, at, kind) for at, kind in found}
    if len(columns) < len(found):
        raise ValueError(f"two of the columns have one name, in {sheet.names}. Rename one.")
    if empty := [names[at] for at in items if not any(columns[names[at]])]:
        raise ValueError(f"the column {empty[0]!r} is empty. Name the texts' column with --text.")
    values: list[Any] = [None] * len(sheet.rows)
    if arguments.target:
        numbers = sheets.parse_numbers(sheet, targets[0], "value")
        values = [None if math.isnan(number) else number for number in numbers]
    elif targets:
        values = _read_labels(sheet, targets[0])
    if not arguments.classes and values.count(None) == len(values):
        raise ValueError(
            f"the column {names[targets[0]]!r} is empty. Fill some of its cells or, to learn "
            "without labels, name the classes with --classes."
        )
    if targets and sheet.format == "delimited":
        sheets.check_items(sheet, targets[0])
    found += [(at, "target" if arguments.target else "label") for at in targets]
    account = ", ".join(f"{kind} {names[at]!r}" for at, kind in found)
    return Task(columns, values, [row.line for row in sheet.rows], account)


def run(arguments: argparse.Namespace) -> None:
    """Read the sheet, fit and save the model, and then score it on held-out rows."""
    _check_flags(arguments)
    from skmeta._utils.decoding import naming_errors
    from skmeta.cli._held_out import report_held_out

    options: dict[str, Any] = {} if arguments.pair is None else {"symmetric": arguments.symmetric}
    if arguments.classes:
        options["class_descriptions"] = _read_classes(arguments.classes, arguments.encoding)
    with naming_errors(arguments.sheet):
        task = _read_task(arguments)
    name = "Text" if arguments.pair is None else "Pair"
    name += "Regressor" if arguments.target else "Classifier"
    print(f"Read {len(task.targets):,} rows: {_common.printable(task.account)}", flush=True)
    unlabelled = [at for at, target in enumerate(task.targets) if target is None]
    if unlabelled:
        fate = "serve as unlabelled texts" if name == "TextClassifier" else "are left out"
        print(f"Rows with no answer to learn from {fate}: {len(unlabelled):,}", flush=True)
    more = {"X_unlabeled": task.take(unlabelled)} if unlabelled and name == "TextClassifier" else {}

    def fit(rows: list[int]) -> Any:
        model = getattr(skmeta, name)(arguments.embedding, **options)
        if not rows:
            return model.fit(task.columns)
        return model.fit(task.take(rows), [task.targets[at] for at in rows], **more)

    model = fit(task.labelled)
    model.save(arguments.output)
    classes = f" of {len(model.classes_):,} classes" if hasattr(model, "classes_") else ""
    print(f"Wrote a {name}{classes} to {_common.printable(arguments.output)}", flush=True)
    if arguments.folds:
        report_held_out(task, fit, arguments.folds)
