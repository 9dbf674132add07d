"""A result as one HTML page that needs no other file, and its differences as text."""

import base64
import html
import io
import warnings
from typing import Any

from skmeta import __version__
from skmeta._utils.files import PathLike, atomic_write, check_writable
from skmeta._utils.optional import import_extra
from skmeta.evaluation.plots import ScoreDisplay, score_figure_size
from skmeta.evaluation.results._tables import (
    format_difference,
    format_number,
    html_table,
    text_table,
)

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>skmeta evaluation</title>
<style>
body {{ font: 15px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em; }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1em 0; }}
th, td {{ padding: 0.2em 0.8em; border-bottom: 1px solid #ddd; text-align: right; }}
td {{ white-space: nowrap; }}
th:first-child {{ text-align: left; }}
img {{ width: 48em; max-width: 100%; }}
</style>
<h1>Evaluation</h1>
{body}
<p><small>Made by skmeta {version}.</small></p>
</html>
"""


def check_can_report(path: PathLike) -> Any:
    """Raise now if a report could not be written; return matplotlib's module of figures."""
    check_writable(path)
    return import_extra("matplotlib.figure", "plots", "The HTML report")


def _paragraph(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"


def _by_task(cells: dict[str, dict[str, str]]) -> str:
    """Return a table with a row for each task, which suits a page better than a column."""
    tasks = dict.fromkeys(task for row in cells.values() for task in row)
    rows = [[task, *(row.get(task, "-") for row in cells.values())] for task in tasks]
    return html_table([["", *cells], *rows])


def _plot(figures: Any, result: Any, tasks: list[str], baseline: str | None) -> str:
    # A figure that pyplot does not know of opens no window, and needs no closing.
    size = score_figure_size(len(tasks), len(result.scores))
    figure = figures.Figure(size, layout="constrained")
    ScoreDisplay.from_result(result, tasks=tasks, baseline=baseline, ax=figure.subplots())
    picture = io.BytesIO()
    with warnings.catch_warnings():
        # The tables show every name in full, also in scripts that the plot's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(picture, format="png", dpi=150, metadata={"Software": None})
    encoded = base64.b64encode(picture.getvalue()).decode()
    return f'<img alt="A plot of the table below" src="data:image/png;base64,{encoded}">'


def write_report(result: Any, path: PathLike) -> None:
    """Write the page."""
    figures = check_can_report(path)
    parts = [
        *map(_paragraph, result._footer),
        "<h2>Scores</h2>",
        _plot(figures, result, result._headline, None),
        html_table([list(column) for column in zip(*result._rows(result._columns), strict=True)]),
    ]
    if len(result.scores) > 1:
        baseline = next(iter(result.scores))
        differences = {
            name: {task: format_difference(each) for task, each in row.items()}
            for name, row in result.intervals(baseline).items()
        }
        parts += [
            f"<h2>Differences from {html.escape(baseline)}</h2>",
            _paragraph(
                "These are paired 95% bootstrap intervals over the test items. A star marks one "
                "that excludes zero; of 20 differences that are only noise, one is starred."
            ),
            _plot(figures, result, result._columns, baseline),
            _by_task(differences),
        ]
    for task in result._columns:
        cells = {
            name: {part: format_number(score) for part, score in details[task].items()}
            for name, details in result.details.items()
            if task in details
        }
        if cells:
            parts += [f"<h2>{html.escape(task)} in detail</h2>", _by_task(cells)]
    page = _PAGE.format(body="\n".join(parts), version=__version__)
    with atomic_write(path) as file:
        file.write(page.encode("utf-8", "backslashreplace"))


def format_differences(result: Any) -> str:
    """Return each row's differences from the first, on the summaries and the tasks outside them."""
    baseline, tasks = next(iter(result.scores)), result._headline
    rows = [
        [name, *(format_difference(row[task]) if task in row else "-" for task in tasks)]
        for name, row in result.intervals(baseline).items()
    ]
    title = "Differences from the first row, with paired 95% intervals (* excludes zero):"
    return f"{title}\n{text_table([['', *tasks], *rows])}"
