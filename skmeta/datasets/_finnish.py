"""The tasks of Antti Ajanki's comparison of Finnish sentence embeddings."""

import csv
import heapq
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from skmeta.datasets import _folder
from skmeta.datasets._benchmark import Benchmark, Rows, from_splits
from skmeta.datasets._documents import (
    STUDY_PAIRS,
    Document,
    balanced_pairs,
    load_documents,
    make_consecutive_pairs,
)
from skmeta.datasets._folder import DataFolder, check_row_count, read_lines

N_TRAINING_ROWS = 10_000
DROPPED_MINISTRIES = ("pääministeri", "puolustusministeri", "ulkomaankauppa-", "eurooppa-")

TDT_GENRES = ("b", "e", "j", "s", "t", "u", "w", "wn")
TDT_TRAIN_SENTENCES = 12_217
_TDT_TRAIN_ORIGIN = (
    "UniversalDependencies/UD_Finnish-TDT/cce5e9bd84cc431d1cd591199f3f134f5a11230f/"
    "fi_tdt-ud-train.conllu"
)
_TDT_AUTHORS = "Haverinen et al. 2014, Pyysalo et al. 2015 (CC BY-SA 4.0)"

# These two corpora are not downloaded: users get them from the Language Bank of Finland.
BY_HAND = {
    "Opusparcus": "finnish/opusparcus/fi/train/fi-train.txt.bz2",
    "Ylilauta": "finnish/ylilauta/ylilauta_20150304.vrt",
}
PMI_QUANTILES = (0.2, 0.5, 0.8, 0.95)


def read_eduskunta(name: str, folder: DataFolder, splits: list[str]) -> Benchmark:
    parts = {}
    for split in splits:
        rows = csv.reader(folder.lines(f"finnish/eduskunta-vkk/{split}.csv.bz2")[1:])
        kept = [(text, label) for text, label in rows if not label.startswith(DROPPED_MINISTRIES)]
        parts[split] = kept[:N_TRAINING_ROWS]
    authors = "Antti Ajanki, from the Finnish Parliament's open data (CC BY 4.0)"
    return from_splits(name, "classification", parts, DESCR=authors)


def _tdt(folder: DataFolder, splits: list[str]) -> tuple[dict[str, dict[str, Document]], str]:
    """Return the documents of each split, and how they differ from the official splits."""
    stem = "finnish/UD_Finnish-TDT/fi_tdt-ud-"
    train_file = f"{stem}train.conllu"
    files = {split: split for split in splits}
    note = ""
    has_only_plain_text = (folder.root / f"{stem}train.txt").is_file()
    if "train" in splits and has_only_plain_text and not (folder.root / train_file).is_file():
        files = {split: "dev" if split == "train" else split for split in splits if split != "dev"}
        note = "the treebank's dev split stands in for its train split, which is 9 times as large"

    documents = {}
    for split, file in files.items():
        if file == "train":
            path = folder.from_url(train_file, _folder.PINNED_HOST + _TDT_TRAIN_ORIGIN)
            documents[split] = load_documents(path)
            n_sentences = sum(len(part) for parts in documents[split].values() for part in parts)
            check_row_count(path, n_sentences, TDT_TRAIN_SENTENCES)
        else:
            documents[split] = load_documents(folder.pinned(f"{stem}{file}.conllu"))
    return documents, note


def _genre(document_name: str) -> str:
    return re.sub(r"\d.*", "", document_name)


def read_tdt(name: str, folder: DataFolder, splits: list[str]) -> Benchmark:
    by_split, note = _tdt(folder, splits)
    parts = {
        split: [
            (sentence, _genre(document))
            for document, paragraphs in documents.items()
            if _genre(document) in TDT_GENRES
            for sentences in paragraphs
            for sentence in sentences
        ]
        for split, documents in by_split.items()
    }
    return from_splits(name, "classification", parts, DESCR=_TDT_AUTHORS, note=note)


def read_consecutive(name: str, folder: DataFolder, splits: list[str]) -> Benchmark:
    by_split, note = _tdt(folder, splits)
    parts = {
        split: balanced_pairs(
            # The genre "h" is lists of unrelated examples from a grammar.
            [paragraphs for document, paragraphs in documents.items() if _genre(document) != "h"],
            STUDY_PAIRS[split],
            np.random.RandomState(0),
        )
        for split, documents in by_split.items()
    }
    return from_splits(name, "classification", parts, DESCR=_TDT_AUTHORS, note=note)


def _placed_by_hand(name: str, file: str, folder: DataFolder) -> Path:
    path = folder.root / file
    if not path.is_file():
        raise FileNotFoundError(
            f"{path} is missing. skmeta does not download {name}: get it from the Language Bank "
            "of Finland (kielipankki.fi), and put it there."
        )
    return path


def _opusparcus_rows(path: Path, n_columns: int) -> Iterator[tuple[tuple[str, str], list[float]]]:
    for number, line in enumerate(read_lines(path), 1):
        if line:
            cells = line.split("\t")
            try:
                numbers = [float(cells[at]) for at in range(3, n_columns)]
            except (IndexError, ValueError):
                raise ValueError(
                    f"Line {number} of {path} is not a row of Opusparcus: expected an id, two "
                    f"sentences and {n_columns - 3} number(s), separated by tabs."
                ) from None
            yield (cells[1], cells[2]), numbers


def _opusparcus_training_rows(path: Path) -> Rows:
    """Sample pairs that are not near copies, and give each the bin of its PMI, from 1 to 5."""
    rng = random.Random(0)
    rows = _opusparcus_rows(path, 7)
    distinct = ((pair, pmi) for pair, (pmi, _, _, edit_distance) in rows if edit_distance > 5)
    # The file has 20 million lines, and only the sample is held.
    sample = heapq.nsmallest(N_TRAINING_ROWS, distinct, key=lambda _: rng.random())
    if not sample:
        raise ValueError(f"{path} holds no training pairs. Get the file again.")
    edges = np.quantile([pmi for _, pmi in sample], PMI_QUANTILES)
    return [(pair, 1 + np.searchsorted(edges, pmi, "right")) for pair, pmi in sample]


def read_opusparcus(name: str, folder: DataFolder, splits: list[str]) -> Benchmark:
    parts: dict[str, Rows] = {}
    for split in splits:
        if split == "train":
            parts[split] = _opusparcus_training_rows(_placed_by_hand(name, BY_HAND[name], folder))
        else:
            path = _placed_by_hand(name, f"finnish/opusparcus/fi/{split}/fi-{split}.txt", folder)
            parts[split] = [(pair, rating) for pair, (rating,) in _opusparcus_rows(path, 4)]
    return from_splits(name, "similarity", parts, DESCR="Creutz 2018")


def read_ylilauta(name: str, folder: DataFolder, splits: list[str]) -> Benchmark:
    documents = []
    for paragraphs in load_documents(_placed_by_hand(name, BY_HAND[name], folder)).values():
        runs: Document = []
        for sentences in paragraphs:
            runs.append([])
            for sentence in sentences:
                # As in the study: no link to an earlier post, and five tokens or more.
                text = re.sub(r"^>>\S*\s*", "", sentence)
                if len(text.split()) >= 5:
                    runs[-1].append(text)
                else:
                    runs.append([])
        documents.append(runs)
    pairs = make_consecutive_pairs(documents, name=name)
    return replace(pairs.take(np.isin(pairs.splits, splits)), DESCR="The Ylilauta corpus")
