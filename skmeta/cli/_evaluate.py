"""``skmeta evaluate``: score vector files, and compare them."""

import argparse
import json
import sys
import warnings
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from skmeta.cli._common import SOURCE_HELP, positive_integer

# The option for each kind of a user's own file, and what a row of it holds.
OWN_FILES = {
    "similarity": "two words (or, in a sentence suite, texts) and a rating",
    "analogy": "four words",
    "categories": "a word and its category",
    "classification": "a text or two, and a label",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="SRC",
        help=f"{SOURCE_HELP}; the others are compared with the first",
    )
    parser.add_argument(
        "--suite",
        choices=["words", "glue", "sentences", "finnish", "classification"],
        help="the benchmarks (default: words); sentences are the mean of their words' vectors",
    )
    parser.add_argument(
        "--protocol",
        choices=["standard", "paper"],
        help="how the word suite treats letter case and rare words (default: standard)",
    )
    parser.add_argument(
        "--trim-by",
        choices=["web", "rank"],
        help="frequent words are English web words (default), or each source's first words",
    )
    parser.add_argument(
        "--max-words", type=positive_integer, metavar="N", help="read N words of each source"
    )
    parser.add_argument(
        "--max-labels",
        type=positive_integer,
        metavar="N",
        help="in the suite classification, train on N labelled texts of each task",
    )
    parser.add_argument(
        "--task",
        action="append",
        default=[],
        metavar="NAME",
        help="only this task or summary, such as SimLex or WS; may be repeated",
    )
    parser.add_argument("--data-home", metavar="FOLDER", help="where the benchmarks are kept")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--report", metavar="FILE.html", help="also write a page with plots")

    own = parser.add_argument_group("your own benchmarks, in place of the suite's")
    for kind, row in OWN_FILES.items():
        own.add_argument(
            f"--{kind}", action="append", default=[], metavar="FILE", help=f"rows of {row}"
        )
    own.add_argument(
        "--columns",
        type=lambda keys: [int(key) if key.isdecimal() else key for key in keys.split(",")],
        metavar="A,B,C",
        help="the names or positions (from 0) of the item's columns, then of the target's",
    )
    own.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    own.add_argument("--encoding", help="their encoding, if it is not UTF-8")


def _own_benchmarks(arguments: argparse.Namespace) -> list[Any]:
    from skmeta.datasets import load_benchmark

    options = {name: getattr(arguments, name) for name in ("columns", "header", "encoding")}
    try:
        return [
            load_benchmark(path, kind, **options)
            for kind in OWN_FILES
            for path in getattr(arguments, kind)
        ]
    except ValueError as error:
        message = str(error)
        for keyword, flag in [
            ("columns=", "--columns A,B,C"),
            ("header=True or header=False", "--header or --no-header"),
            ("encoding=", "--encoding "),
        ]:
            message = message.replace(keyword, flag)
        raise ValueError(message) from None


def _name(sources: list[str]) -> dict[str, str]:
    """Name each source by its file's name, or in full if two would be named alike."""
    if len(set(sources)) < len(sources):
        raise ValueError("A source is given twice. Name each one once.")
    short = {PurePath(source).name: source for source in sources}
    return short if len(short) == len(sources) else {source: source for source in sources}


def run(arguments: argparse.Namespace) -> None:
    """Evaluate the sources, and print the result."""
    from skmeta.evaluation import (
        PRESETS,
        check_can_report,
        evaluate_sentences,
        evaluate_words,
        format_differences,
    )
    from skmeta.sources import Source

    suite = arguments.suite or ("sentences" if arguments.classification else "words")
    if (arguments.protocol or arguments.trim_by) and suite != "words":
        raise ValueError(f"--protocol and --trim-by are for the suite words, not {suite}.")
    if arguments.max_labels and suite != "classification":
        raise ValueError(f"--max-labels is for the suite classification, not {suite}.")
    if arguments.report:
        if not arguments.report.lower().endswith((".html", ".htm")):
            raise ValueError(f"--report takes a name that ends in .html; got {arguments.report}.")
        check_can_report(arguments.report)
    tasks = [*arguments.task, *_own_benchmarks(arguments)] or None

    protocol = replace(
        PRESETS[arguments.protocol or "standard"], trim_by=arguments.trim_by or "web"
    )
    # Lower-casing while reading makes --max-words count the words that the protocol keeps.
    lowercase = suite == "words" and protocol.lowercase_embedding
    sources = {
        name: Source(source, max_words=arguments.max_words, lowercase=lowercase)
        for name, source in _name(arguments.sources).items()
    }
    options = {"tasks": tasks, "data_home": arguments.data_home}
    with warnings.catch_warnings():
        # The table says so itself.
        warnings.filterwarnings("ignore", "Interrupted")
        if suite == "words":
            result = evaluate_words(sources, protocol=protocol, **options)
        else:
            result = evaluate_sentences(
                sources, suite=suite, max_labels=arguments.max_labels, **options
            )

    if arguments.json:
        print(json.dumps(result.to_records(), indent=2))
    else:
        print(result)
        if len(result.scores) > 1:
            print(f"\n{format_differences(result)}")
    sys.stdout.flush()
    if arguments.report:
        result.save_report(arguments.report)
    if result.interrupted:
        raise KeyboardInterrupt
