"""Benchmarks of word similarity, analogy and categorisation, and word frequencies."""

import csv
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from skmeta._utils.files import PathLike
from skmeta._utils.validation import check_option
from skmeta.datasets._benchmark import Benchmark
from skmeta.datasets._folder import DataFolder, pinned_files

Fields = dict[str, Any]


def _similarity(file: str, folder: DataFolder, *, header: bool = False, column: int = 2) -> Fields:
    lines = folder.lines(f"similarity/{file}")[header:]
    rows = [re.split(r"[,\s]+", line) for line in lines]
    # MEN marks each word's part of speech, as in "sun-n".
    suffix = -2 if "MEN" in file else None
    return {
        "kind": "similarity",
        "data": [(row[0][:suffix], row[1][:suffix]) for row in rows],
        "target": [float(row[column]) for row in rows],
    }


def _analogies(sections: list[str], questions: list[list[str]]) -> Fields:
    words = np.array(questions, dtype=object)
    return {"kind": "analogy", "data": words[:, :3], "target": words[:, 3], "groups": sections}


def _google(folder: DataFolder) -> Fields:
    sections, questions = [], []
    for line in folder.lines("analogy/questions-words.txt"):
        if line.startswith(":"):
            section = line[1:].strip()
        else:
            sections.append(section)
            questions.append(line.split())
    return _analogies(sections, questions)


def _msr(folder: DataFolder) -> Fields:
    rows = list(csv.reader(folder.lines("analogy/msr.csv")[1:]))
    return _analogies([row[1] for row in rows], [row[2:] for row in rows])


def _semeval(folder: DataFolder) -> Fields:
    root = "analogy/semeval2012-2"
    items = []
    paradigms = f"{root}/SemEval-2012-Complete-Data-Package/subcategories-paradigms.txt"
    for line in filter(None, folder.lines(paradigms)):
        number, letter, _, _, examples = line.split(",", 4)
        for pair in re.findall(r"(\w+): ?(\w+)", examples):
            items.append((pair, np.nan, number + letter.strip()))
    for file in pinned_files():
        if relation := re.search(r"GoldRatings-(\w+)\.txt", file):
            for line in folder.lines(file):
                if rated := re.fullmatch(r'\s*(\S+) "(.+):(.+)"\s*', line):
                    items.append((rated.group(2, 3), float(rated[1]), relation[1]))
    pairs, ratings, relations = zip(*items, strict=True)
    return {"kind": "relations", "data": pairs, "target": ratings, "groups": relations}


def _categories(file: str, folder: DataFolder) -> Fields:
    lines = folder.lines(f"categorization/{file}")[1:]
    if file.endswith(".csv"):
        rows = [(word, category) for _, category, word in csv.reader(lines) if word]
    else:
        rows = [(row[0], row[1]) for row in csv.reader(lines, delimiter="\t")]
    words, categories = zip(*rows, strict=True)
    return {"kind": "categories", "data": words, "target": categories}


_MEN = "Bruni, Tran and Baroni 2014"
_WS353_SPLIT = "Finkelstein et al. 2002, split by Agirre et al. 2009"
_ESSLLI = "Baroni, Evert and Lenci, ESSLLI 2008 shared task"
WORD_BENCHMARKS: dict[str, tuple[Callable[[DataFolder], Fields], str]] = {
    "AP": (partial(_categories, "ap.csv"), "Almuhareb and Poesio 2005"),
    "BLESS": (partial(_categories, "bless.csv"), "Baroni and Lenci 2011"),
    "Battig": (partial(_categories, "battig.csv"), "Battig and Montague 1969"),
    "ESSLLI-1a": (partial(_categories, "esslli-1a-nouns.tbl"), _ESSLLI),
    "ESSLLI-2c": (partial(_categories, "esslli-2c-verbs.csv"), _ESSLLI),
    "WS353": (partial(_similarity, "EN-WS353.txt", header=True), "Finkelstein et al. 2002"),
    "WS353-S": (partial(_similarity, "EN-WSS353.txt"), _WS353_SPLIT),
    "WS353-R": (partial(_similarity, "EN-WSR353.txt"), _WS353_SPLIT),
    "MTurk-287": (partial(_similarity, "EN-TRUK.txt"), "Radinsky et al. 2011"),
    "MTurk-771": (partial(_similarity, "MTURK-771.csv"), "Halawi et al. 2012"),
    "RG65": (partial(_similarity, "EN-RG-65.txt"), "Rubenstein and Goodenough 1965"),
    "RW": (partial(_similarity, "EN-RW.txt"), "Luong, Socher and Manning 2013"),
    "SimLex": (
        partial(_similarity, "EN-SIM999.txt", header=True, column=3),
        "Hill, Reichart and Korhonen 2015",
    ),
    "MEN": (partial(_similarity, "EN-MEN-LEM.txt"), _MEN),
    "MEN-dev": (partial(_similarity, "EN-MEN-LEM-DEV.txt"), _MEN),
    "MEN-test": (partial(_similarity, "EN-MEN-LEM-TEST.txt"), _MEN),
    "Google": (_google, "Mikolov, Chen, Corrado and Dean 2013"),
    "MSR": (_msr, "Mikolov, Yih and Zweig 2013"),
    "SemEval": (_semeval, "Jurgens, Mohammad, Turney and Holyoak 2012 (CC BY-SA 3.0)"),
}
_FREQUENCY_FILES = {"web": "count_1w.txt.gz", "wikipedia": "enwiki_vocab_min200.txt"}


def fetch_word_benchmark(
    name: str, *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Benchmark:
    """Load a benchmark of English words, downloading it if necessary.

    Parameters
    ----------
    name : str
        Similarity: "WS353", "WS353-S", "WS353-R", "MTurk-287", "MTurk-771", "RG65", "RW",
        "SimLex", "MEN", "MEN-dev" or "MEN-test". Analogy: "Google", "MSR" or "SemEval".
        Categories: "AP", "BLESS", "Battig", "ESSLLI-1a" or "ESSLLI-2c".
    data_home : str or path-like, default=None
        The folder of benchmarks. By default it is ``SKMETA_DATA``, or else skmeta's cache.
    download_if_missing : bool, default=True
        If False, a missing file raises ``FileNotFoundError``.

    Returns
    -------
    benchmark : Benchmark
        The words in their original case, and the ratings on their original scale.

    Examples
    --------
    >>> from skmeta.datasets import fetch_word_benchmark
    >>> fetch_word_benchmark("SimLex")  # doctest: +SKIP
    <Benchmark 'SimLex': similarity, 999 items>
    """
    check_option("name", name, WORD_BENCHMARKS)
    read, authors = WORD_BENCHMARKS[name]
    return Benchmark(name, **read(DataFolder.at(data_home, download_if_missing)), DESCR=authors)


def fetch_word_frequencies(
    name: str = "web", *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> dict[str, int]:
    """Load the counts of lower-case English words, downloading them if necessary.

    Parameters
    ----------
    name : {"web", "wikipedia"}, default="web"
        Norvig's 333,333 words from the Google Web Trillion Word Corpus (Brants and Franz 2006),
        or the 188,033 Wikipedia words that Arora, Liang and Ma (2017) used for SIF.
    data_home : str or path-like, default=None
        The folder of benchmarks. By default it is ``SKMETA_DATA``, or else skmeta's cache.
    download_if_missing : bool, default=True
        If False, a missing file raises ``FileNotFoundError``.

    Returns
    -------
    counts : dict of str to int
        The most frequent word comes first.

    Examples
    --------
    >>> from skmeta.datasets import fetch_word_frequencies
    >>> fetch_word_frequencies("wikipedia")["the"]  # doctest: +SKIP
    167485604
    """
    check_option("name", name, _FREQUENCY_FILES)
    folder = DataFolder.at(data_home, download_if_missing)
    rows = map(str.split, folder.lines(f"frequency/{_FREQUENCY_FILES[name]}"))
    return {word: int(count) for word, count in rows}
