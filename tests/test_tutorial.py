"""Run the tutorial on its real data, and compare what it prints with what the page shows."""

import doctest
import re
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest

from skmeta.cli import main

PAGE = Path(__file__).parents[1] / "doc" / "getting_started.rst"
# Marks a list of errors, which any change of the model reorders.
VARIES = doctest.register_optionflag("VARIES")
FRACTION = re.compile(r"\b\d\.\d+")


class RoughChecker(doctest.OutputChecker):
    """Accept figures that are near those shown."""

    def __init__(self, tolerance):
        self.tolerance = tolerance

    def check_output(self, want, got, optionflags):
        if optionflags & VARIES:
            return len(got.splitlines()) == len(want.splitlines())
        shown, printed = (list(map(float, FRACTION.findall(text))) for text in (want, got))
        is_same_text = FRACTION.sub("#", want).split() == FRACTION.sub("#", got).split()
        return is_same_text and printed == pytest.approx(shown, abs=self.tolerance)


def block_after(heading, page):
    """Return the indented lines that follow a directive."""
    return textwrap.dedent(re.search(rf"{heading}\n\n((?:   .*\n)+)", page)[1])


def test_the_tutorial_prints_what_it_shows(data_home, tmp_path, monkeypatch, capsys):
    page = PAGE.read_text(encoding="utf-8")
    shutil.copy(data_home / "classification/banking77/train.csv", tmp_path / "banking77.csv")
    monkeypatch.chdir(tmp_path)

    examples = doctest.DocTestParser().get_doctest(page, {}, PAGE.name, str(PAGE), 0)
    report = []
    runner = doctest.DocTestRunner(RoughChecker(0.04), verbose=False)
    results = runner.run(examples, out=report.append, clear_globs=False)
    assert not results.failed, "".join(report)
    model, baseline, test = (examples.globs[name] for name in ("model", "baseline", "test"))
    ours, theirs = (each.score(test["text"], test["category"]) for each in (model, baseline))
    assert 1 - ours < 0.8 * (1 - theirs)

    Path("new.csv").write_text(block_after(":caption: new.csv", page), encoding="utf-8")
    command, shown = block_after("code-block:: console", page).split("\n", 1)
    assert main(shlex.split(command.removeprefix("$ skmeta"))) == 0
    printed = capsys.readouterr().out
    # The probability of a text on another subject is all but arbitrary.
    assert RoughChecker(0.3).check_output(shown, printed, 0), printed
