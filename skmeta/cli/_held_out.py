"""The report of ``skmeta train``: how the model does on rows that it has not seen."""

import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score

from skmeta._utils.progress import progress_bar
from skmeta.cli._common import print_table, printable
from skmeta.cli._sheets import Task

_N_SHOWN, _SHOWN_CHARACTERS = 10, 60
# A label looks wrong where another class is likelier than not, and this many times as likely.
_ODDS = 4


def _deal_folds(texts: list[Any], classes: dict[int, Any], n_folds: int) -> list[list[int]]:
    """Deal each class's rows into folds. Copies stay together, and a lone example stays out."""
    copies: dict[Any, list[int]] = {}
    for at in classes:
        copies.setdefault(texts[at], []).append(at)
    groups = list(copies.values())
    sizes = Counter(classes[rows[0]] for rows in groups)
    groups = [groups[at] for at in np.random.RandomState(0).permutation(len(groups))]
    groups = [rows for rows in groups if sizes[classes[rows[0]]] > 1]
    groups.sort(key=lambda rows: classes[rows[0]])
    folds = ([at for rows in groups[fold::n_folds] for at in rows] for fold in range(n_folds))
    return [fold for fold in folds if fold]


def _shown(target: Any) -> str:
    if isinstance(target, list):
        return " ".join(target)
    return target if isinstance(target, str) else f"{target:.4g}"


def _print_rows(title: str, header: list[str], rows: list[list[str]], texts: list[Any]) -> None:
    """Print some cells of each row, and then the start of its texts."""
    if rows:
        print(f"\n{title}")
        starts = [" | ".join(printable(t[:_SHOWN_CHARACTERS]) for t in own) for own in texts]
        print_table([header, *rows], ["text", *starts])


def _report_numbers(truth: Any, predicted: Any, lines: list[int], texts: list[Any]) -> None:
    error = mean_absolute_error(truth, predicted)
    baseline = mean_absolute_error(truth, np.full(len(truth), np.median(truth)))
    print(f"Held-out R2: {r2_score(truth, predicted):.3f}; always the mean: 0")
    print(f"Held-out mean absolute error: {error:.4g}; always the median: {baseline:.4g}")
    worst = np.argsort(-np.abs(np.subtract(truth, predicted)), kind="stable")[:_N_SHOWN]
    rows = [[str(lines[at]), _shown(truth[at]), _shown(predicted[at])] for at in worst]
    header = ["line", "target", "predicted"]
    _print_rows("Rows with the largest errors:", header, rows, [texts[at] for at in worst])


def _report_labels(
    truth: list[str], predicted: list[str], chances: np.ndarray, lines: list[int], texts: list[Any]
) -> None:
    mistakes = Counter(pair for pair in zip(truth, predicted, strict=True) if pair[0] != pair[1])
    [(commonest, count)] = Counter(truth).most_common(1)
    print(
        f"Held-out accuracy: {1 - mistakes.total() / len(truth):.1%}; majority baseline "
        f"(always {printable(commonest)}): {count / len(truth):.1%}"
    )
    if mistakes:
        print("\nClasses most often confused:")
        rows = [[*pair, f"{n:,}"] for pair, n in mistakes.most_common(_N_SHOWN)]
        print_table([["label", "predicted", "rows"], *rows])
    own, best = chances.T
    is_doubted = (best > 0.5) & (best > _ODDS * own) & np.not_equal(truth, predicted)
    worst = [at for at in np.argsort(own - best, kind="stable") if is_doubted[at]][:_N_SHOWN]
    _print_rows(
        f"Rows whose labels look wrong ({len(worst)} of {is_doubted.sum():,}):",
        ["line", "label", "predicted", "probability"],
        [[str(lines[at]), truth[at], predicted[at], f"{best[at]:.2f}"] for at in worst],
        [texts[at] for at in worst],
    )


def _chances(model: Any, X: Any, targets: list[Any]) -> np.ndarray:
    """Return for each row the probability of its own label, and the highest one."""
    probabilities, classes = model.predict_proba(X), model.classes_.tolist()
    column_of = {label: at for at, label in enumerate(classes)}
    own = [
        max(row[column_of[label]] if label in column_of else 0 for label in labels)
        for row, target in zip(probabilities, targets, strict=True)
        for labels in [target if isinstance(target, list) else [target]]
    ]
    return np.column_stack([own, probabilities.max(axis=1)])


def report_held_out(task: Task, fit: Callable[[list[int]], Any], n_folds: int) -> None:
    """Fit without each fold in turn, and print what the predictions of the folds show."""
    # Categories are a subclass of list, and numbers an array.
    texts = list(
        zip(*(cells for cells in task.columns.values() if type(cells) is list), strict=True)
    )
    targets, labelled = task.targets, task.labelled
    is_single = all(isinstance(targets[at], str) for at in labelled)
    folds = _deal_folds(texts, {at: targets[at] if is_single else "" for at in labelled}, n_folds)
    rows = [at for fold in folds for at in fold]
    if len(rows) < 4 or len(folds) < 2:
        print("There are too few labelled rows to hold any out, so there is no score.")
        return
    predicted, chances = [], []
    with progress_bar(len(folds), "Scoring", "folds") as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the fit on all rows has given those that matter
        for fold in folds:
            model, X = fit(sorted(set(labelled) - set(fold))), task.take(fold)
            predicted += list(model.predict(X))
            if hasattr(model, "classes_"):
                chances.append(_chances(model, X, [targets[at] for at in fold]))
            progress.update()
    print(f"\nScored on {len(rows):,} rows, held out in {len(folds)} folds")
    truth, lines = [targets[at] for at in rows], [task.lines[at] for at in rows]
    texts = [texts[at] for at in rows]
    if chances:
        truth, predicted = ([*map(_shown, labels)] for labels in (truth, predicted))
        _report_labels(truth, predicted, np.vstack(chances), lines, texts)
    else:
        _report_numbers(truth, predicted, lines, texts)
