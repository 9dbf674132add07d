import argparse
import json

import numpy as np
import pytest

from skmeta import Embedding
from skmeta.cli import _evaluate
from skmeta.datasets import _folder


def evaluate(command):
    parser = argparse.ArgumentParser()
    _evaluate.add_arguments(parser)
    _evaluate.run(parser.parse_args(command.split()))


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.setattr(_folder, "download", lambda url, *_, **__: pytest.fail(f"Fetched {url}"))
    monkeypatch.chdir(tmp_path)
    vectors = np.array([[1, 0], [0, 1], [1, 0.2], [0, 1], [0.1, 1]])
    words = ["Cat", "cat", "dog", "car", "bus"]
    Embedding(words, vectors).save("good.vec")
    Embedding(words, vectors[[3, 1, 2, 4, 0]]).save("bad.vec")
    (tmp_path / "mine.csv").write_text("A;B;Score\ncat;dog;8,5\ncat;car;1\ncar;bus;9\n")


def test_a_table_with_differences_and_a_report(capsys, tmp_path):
    pytest.importorskip("matplotlib")
    evaluate("good.vec bad.vec --similarity mine.csv --report page.html")
    lines = capsys.readouterr().out.splitlines()
    assert [line.split() for line in lines[:3]] == [
        ["mine"],
        ["good.vec", "100.0"],
        ["bad.vec", "-100.0"],
    ]
    assert lines[-1].split()[:2] == ["bad.vec", "-200.0"]
    assert "Differences from good.vec" in (tmp_path / "page.html").read_text()


def test_json_and_max_words_counts_lower_cased_words(capsys):
    evaluate("good.vec --similarity mine.csv --max-words 3 --json")
    (record,) = json.loads(capsys.readouterr().out)
    assert (record["name"], record["protocol"]["name"]) == ("good.vec", "standard")
    assert record["coverage"] == {"mine": pytest.approx(2 / 3)}


def test_sentences_and_analogies(capsys, tmp_path):
    (tmp_path / "texts.tsv").write_text("dog dog\tpet\ndog\tpet\ncar bus\tride\nbus\tride\n" * 10)
    evaluate("good.vec --classification texts.tsv --json")
    assert json.loads(capsys.readouterr().out)[0]["scores"] == {"texts": 100}
    (tmp_path / "questions.txt").write_text("cat dog car bus\n")
    evaluate("good.vec --analogy questions.txt --trim-by rank --json")
    assert json.loads(capsys.readouterr().out)[0]["scores"] == {"questions": 100}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--suite glue --protocol paper", "for the suite words"),
        ("missing.vec --similarity mine.csv", "missing.vec"),
        ("--report nowhere/page.html", "does not exist"),
        ("--report bad.vec", "ends in .html"),
        ("--task simlex", "Unknown task"),
        ("--categories mine.csv", "Pass --columns"),
        ("good.vec", "given twice"),
    ],
)
def test_mistakes_are_refused_before_the_work(options, message):
    with pytest.raises((ValueError, OSError), match=message):
        evaluate(f"good.vec {options}")
