"""``skmeta predict``: add a model's predictions to the rows of a sheet, a part at a time."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from skmeta._utils.files import atomic_write, check_writable, expand_home
from skmeta._utils.progress import progress_bar
from skmeta.cli import _common, _sheets

_PART_CHARACTERS, _MAX_CACHE_GROWTH = 2**19, 2**24
_SUFFIXES = ("", ".txt", ".csv", ".tsv", ".jsonl", ".ndjson")


def _share(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a share, such as 0.95; got {text!r}")
    return float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file from skmeta train, or from a model's save")
    add(
        "sheet",
        nargs="?",
        default="-",
        metavar="SHEET",
        help="a CSV, TSV, JSON Lines or fastText file, or a text on each line (default: stdin)",
    )
    add("-o", "--output", default="-", metavar="OUT", help=".csv, .tsv or .jsonl (default: stdout)")
    add(
        "--text",
        action="append",
        default=[],
        metavar="COLUMN",
        help="where each of the model's columns of texts is, if it has another name here",
    )
    add(
        "--accuracy",
        type=_share,
        metavar="SHARE",
        help="leave a label empty where the model is too unsure to reach this accuracy",
    )
    _sheets.add_sheet_arguments(parser)


def _find_columns(sheet: Any, columns: list[Any], arguments: argparse.Namespace) -> list[int]:
    """Take the sheet's header, and return the position of each of the model's columns."""
    from skmeta import sheets
    from skmeta.blocks import TEXT
    from skmeta.sheets.names import is_named

    texts = iter(arguments.text)
    keys = [next(texts, name) if kind == TEXT else name for name, kind in columns]
    layout = sheets.Layout((1,), "label", sheets.names.LABEL)
    sheets.find_header(sheet, layout, arguments.header, _sheets.names_among(keys))
    if len(columns) == 1 and not arguments.text:
        if sheet.format == "fasttext":
            return [sheet.names.index("text")]
        if sheet.width == 1 and all(is_named(name, sheets.names.TEXT) for name in sheet.names):
            return [0]
    advice = "Name each column of texts with --text."
    if not arguments.text and (keys[0] is None or (sheet.names and keys[0] in range(sheet.width))):
        # The model does not know what its texts are called.
        if all(kind == TEXT for _, kind in columns):
            keys = sheets.text_columns(sheet, list(range(sheet.width)), len(columns))
        if len(keys) != len(columns):
            raise sheets.unclear_columns(sheet, advice)
    try:
        return _sheets.positions_of(sheet, keys)
    except ValueError as error:
        raise ValueError(f"{error} The model reads {keys}. {advice}") from None


def _read_parts(model: Any, arguments: argparse.Namespace) -> Iterator[tuple[Any, Any]]:
    """Yield each part of the sheet, with the model's input for it."""
    from skmeta._utils.decoding import naming_errors
    from skmeta.sheets import open_file

    columns, is_piped = model.pipeline_[0].columns, arguments.sheet == "-"
    with naming_errors("the standard input" if is_piped else arguments.sheet):
        sheet = open_file(
            sys.stdin.buffer if is_piped else expand_home(arguments.sheet),
            arguments.encoding,
            arguments.separator,
            may_be_lines=len(columns) == 1 and not arguments.text and not arguments.header,
            name=str(columns[0][0]),
        )
        if not sheet.rows:  # as a pipe may well be
            return
        positions = _find_columns(sheet, columns, arguments)
        sheet.fixed_width = sheet.width
        # With very many classes, the probabilities are what takes the memory.
        for part in sheet.parts(min(_PART_CHARACTERS, 2**28 // len(model.coef_))):
            part.check_widths(max(positions) + 1)
            pairs = zip(positions, columns, strict=True)
            values = [_sheets.read_column(part, at, kind) for at, (_, kind) in pairs]
            if len(columns) > 1 and columns[0][0] is None:  # pairs
                yield part, list(zip(*values, strict=True))
            else:
                yield part, {name: own for (name, _), own in zip(columns, values, strict=True)}


def _predict(model: Any, X: Any, accuracy: float | None) -> dict[str, list[Any]]:
    """Return the columns to add."""
    import numpy as np

    if not hasattr(model, "classes_"):
        # The shortest digits that give the same float32.
        targets = np.atleast_2d(model.predict(X).T).astype(np.float32).astype(str).astype(float)
        suffixes = [f"_{at}" for at in range(len(targets))] if len(targets) > 1 else [""]
        return {f"prediction{s}": own for s, own in zip(suffixes, targets.tolist(), strict=True)}
    head, logits = model.pipeline_[-1], model.decision_function(X)
    probabilities, labels = head.probabilities(logits).astype(float).round(4), head.labels(logits)
    if isinstance(labels, np.ndarray) and labels.ndim == 1:
        labels, chances = labels.tolist(), probabilities.max(axis=1).tolist()
    else:
        are_given = head.indicators(logits)
        labels = [model.classes_[is_given].tolist() for is_given in are_given]
        chances = [own[given].tolist() for own, given in zip(probabilities, are_given, strict=True)]
    if accuracy is not None:
        answers = zip(labels, model.predict_or_abstain(X, accuracy=accuracy), strict=True)
        labels = [None if answer is None else label for label, answer in answers]
    return {"prediction": labels, "probability": chances}


def run(arguments: argparse.Namespace) -> None:
    """Read, predict and write, in bounded memory."""
    output = None if arguments.output == "-" else check_writable(arguments.output)
    suffix = output.suffix.lower() if output else ""
    if suffix not in _SUFFIXES:
        raise ValueError(f"Cannot write {arguments.output}: end its name in .csv, .tsv or .jsonl.")
    if output:
        _common.check_is_no_input(arguments.output, [arguments.sheet, arguments.model])
    from skmeta._utils.cache import shared_cache
    from skmeta.blocks import TEXT
    from skmeta.models import load_model
    from skmeta.sheets import SheetWriter

    model = load_model(arguments.model)
    texts = [name for name, kind in model.pipeline_[0].columns if kind == TEXT]
    if len(arguments.text) not in (0, len(texts)):
        raise ValueError(f"Pass --text once for each of the model's {len(texts)} columns of texts.")
    if arguments.accuracy and not hasattr(model, "predict_or_abstain"):
        raise ValueError(f"A {type(model).__name__} cannot abstain. Leave --accuracy out.")
    n_rows = n_unanswered = cache_limit = 0
    with (
        atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file,
        progress_bar(None, "Predicting", "rows") as progress,
    ):
        writer = SheetWriter(file, suffix)
        for part, X in _read_parts(model, arguments):
            writer.write(part, added := _predict(model, X, arguments.accuracy))
            n_rows += len(part.rows)
            n_unanswered += added.get("prediction", []).count(None)
            progress.update(len(part.rows))
            # New words never stop coming, and the cache would remember them all.
            cache_limit = cache_limit or shared_cache.n_bytes + _MAX_CACHE_GROWTH
            if shared_cache.n_bytes > cache_limit:
                shared_cache.clear()
        if not n_rows:
            raise ValueError("The input has no rows, so nothing was written.")
    if output:
        left = f", of which {n_unanswered:,} are left to a person" if arguments.accuracy else ""
        print(f"Wrote {n_rows:,} rows to {_common.printable(arguments.output)}{left}")
