import gzip
import hashlib
import re
import zipfile
from collections import Counter
from functools import partial

import numpy as np
import pytest

from skmeta.datasets import (
    SIB_200,
    _english,
    _folder,
    fetch_dictionary,
    fetch_sentence_benchmark,
    fetch_word_benchmark,
    fetch_word_frequencies,
)

RG65 = b"gem\tjewel\t3.94\r\ncord\tsmile\t0.02"


@pytest.fixture
def rg65(served, monkeypatch):
    (served / "rg65").write_bytes(RG65)
    entry = hashlib.sha256(RG65).hexdigest(), "rg65"
    monkeypatch.setitem(_folder.pinned_files(), "similarity/EN-RG-65.txt", entry)
    return served / "rg65"


def test_a_benchmark_is_downloaded_once_into_the_cache(rg65, monkeypatch):
    monkeypatch.delenv("SKMETA_DATA", raising=False)
    assert fetch_word_benchmark("RG65").data.tolist() == [["gem", "jewel"], ["cord", "smile"]]
    rg65.unlink()
    assert fetch_word_benchmark("RG65").target.tolist() == [3.94, 0.02]


def test_data_home_wins_over_the_variable(rg65, monkeypatch, tmp_path):
    monkeypatch.setenv("SKMETA_DATA", str(tmp_path / "variable"))
    fetch_word_benchmark("RG65", data_home=tmp_path / "argument")
    assert not (tmp_path / "variable").exists()
    fetch_word_benchmark("RG65")
    assert (tmp_path / "variable/similarity/EN-RG-65.txt").read_bytes() == RG65


def test_a_changed_download_is_not_kept(rg65, tmp_path):
    rg65.write_bytes(RG65 + b"5")
    with pytest.raises(OSError, match="checksum"):
        fetch_word_benchmark("RG65", data_home=tmp_path)
    assert not (tmp_path / "similarity/EN-RG-65.txt").exists()


def test_a_changed_local_file_is_refused_and_left(rg65, tmp_path):
    fetch_word_benchmark("RG65", data_home=tmp_path)
    (tmp_path / "similarity/EN-RG-65.txt").write_text("mine")
    with pytest.raises(OSError, match=r"EN-RG-65\.txt is not the benchmark's file"):
        fetch_word_benchmark("RG65", data_home=tmp_path)
    assert (tmp_path / "similarity/EN-RG-65.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "name",
    [
        "similarity/EN-RG-65.txt",
        "similarity/EN-RG-65.txt.gz",
        "glue/QNLI/dev.tsv",
        "glue/QNLIv2.zip",
    ],
)
def test_a_bad_file_is_downloaded_again_once_it_is_deleted(rg65, serve_qnli, tmp_path, name):
    serve_qnli(3, 2)
    (path := tmp_path / name).parent.mkdir(parents=True)
    path.write_text("header\nmine\n")
    fetch = partial(fetch_word_benchmark, "RG65")
    if name.startswith("glue"):
        fetch = partial(fetch_sentence_benchmark, "QNLI", subset="dev")
    with pytest.raises((OSError, ValueError), match=f"{path.name}.* it will be downloaded again"):
        fetch(data_home=tmp_path)
    path.unlink()
    assert len(fetch(data_home=tmp_path)) == 2


def test_downloading_can_be_refused(rg65, tmp_path):
    with pytest.raises(FileNotFoundError, match="download_if_missing"):
        fetch_word_benchmark("RG65", data_home=tmp_path, download_if_missing=False)
    (tmp_path / "similarity").mkdir()
    rg65.rename(tmp_path / "similarity/EN-RG-65.txt")
    assert len(fetch_word_benchmark("RG65", data_home=tmp_path, download_if_missing=False)) == 2


def test_every_origin_is_pinned_to_a_commit():
    for sha256, origin in _folder.pinned_files().values():
        assert re.fullmatch("[0-9a-f]{64}", sha256)
        assert re.fullmatch(r"[\w.-]+/[\w.-]+/[0-9a-f]{40}/[\w./-]+", origin)


@pytest.fixture
def serve_qnli(served, monkeypatch):
    layout, _, authors = _english.GLUE["QNLI"]
    monkeypatch.setitem(_english.GLUE, "QNLI", (layout, {"train": 3, "dev": 2}, authors))

    def serve(n_train, n_dev, row='0\t"Who?\tHe said "so\tentailment\n'):
        with zipfile.ZipFile(served / "QNLIv2.zip", "w") as archive:
            for split, n_rows in (("train", n_train), ("dev", n_dev)):
                archive.writestr(f"QNLI/{split}.tsv", "index\tq\ts\tlabel\n" + row * n_rows)
        sha256 = hashlib.sha256((served / "QNLIv2.zip").read_bytes()).hexdigest()
        monkeypatch.setitem(_english.GLUE_ARCHIVES, "QNLI", ("QNLIv2.zip", sha256))

    return serve


def test_large_glue_tasks_come_from_the_archive_with_quoting_off(serve_qnli, tmp_path):
    serve_qnli(3, 2)
    qnli = fetch_sentence_benchmark("QNLI", data_home=tmp_path)
    assert qnli.data.tolist() == [['"Who?', 'He said "so']] * 5
    assert qnli.splits.tolist() == ["train"] * 3 + ["dev"] * 2
    assert not qnli.note


def test_a_sample_is_marked_and_a_short_dev_split_is_refused(serve_qnli, tmp_path):
    serve_qnli(2, 1)
    train = fetch_sentence_benchmark("QNLI", subset="train", data_home=tmp_path)
    assert "a sample, 2 of 3" in train.note
    with pytest.raises(ValueError, match="has 1 rows, but the official file has 2"):
        fetch_sentence_benchmark("QNLI", data_home=tmp_path)


def test_a_broken_glue_row_is_named(serve_qnli, tmp_path):
    serve_qnli(3, 2, row="0\tWho?\n")
    with pytest.raises(ValueError, match=r"Line 2 of .*train\.tsv"):
        fetch_sentence_benchmark("QNLI", data_home=tmp_path)


def test_muse_takes_tabs_or_spaces_and_counts_its_words(served, tmp_path):
    rows = [f"word{row}\tsana{row}\n" for row in range(1500)]
    (served / "en-fi.5000-6500.txt").write_text("".join(rows) + "word0 toinen\n")
    (served / "en-fi.0-5000.txt").write_text("".join(rows))
    test = fetch_dictionary("MUSE", "en-fi", subset="test", data_home=tmp_path)
    assert test.target[test.data == "word0"].tolist() == ["sana0", "toinen"]
    with pytest.raises(ValueError, match="dictionary of 5,000 words"):
        fetch_dictionary("MUSE", "en-fi", data_home=tmp_path)


@pytest.fixture
def pin(served, monkeypatch):
    def pin(name, content):
        (served / (origin := name.replace("/", "-"))).write_bytes(content)
        entry = hashlib.sha256(content).hexdigest(), origin
        monkeypatch.setitem(_folder.pinned_files(), f"classification/{name}", entry)

    return pin


def test_intents_and_topics_are_unquoted(pin, tmp_path):
    pin("banking77/test.csv", b'text,category\n"Lost,\nagain",card\n')
    pin("sib200/fin_Latn/test.tsv", b'index_id\tcategory\ttext\n7\ttravel\t"""Hei"" vaan"\n')
    for name, row in [
        ("Banking77", ("Lost,\nagain", "card")),
        ("SIB-fin", ('"Hei" vaan', "travel")),
    ]:
        benchmark = fetch_sentence_benchmark(name, subset="test", data_home=tmp_path)
        assert (*benchmark.data, *benchmark.target) == row


def test_emotions_are_a_label_matrix_and_may_be_kept_gzipped(pin, tmp_path):
    pin("goemotions/labels.txt", b"joy\nfear\npride")
    pin("goemotions/dev.tsv", b"I won\t0,2\ta\nRun\t1\tb\n")
    emotions = fetch_sentence_benchmark("GoEmotions", subset="dev", data_home=tmp_path)
    assert emotions.target.tolist() == [[1, 0, 1], [0, 1, 0]]
    assert emotions.take([1]).target_names == ["joy", "fear", "pride"]

    plain = tmp_path / "classification/goemotions/dev.tsv"
    plain.with_suffix(".tsv.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    options = {"subset": "dev", "data_home": tmp_path, "download_if_missing": False}
    assert fetch_sentence_benchmark("GoEmotions", **options).data.tolist() == ["I won", "Run"]
    plain.with_suffix(".tsv.gz").write_bytes(gzip.compress(b"Run\t1\tb\n"))
    with pytest.raises(OSError, match="not the benchmark's file"):
        fetch_sentence_benchmark("GoEmotions", **options)


def test_unknown_names_and_subsets_list_the_choices():
    with pytest.raises(ValueError, match="'SimLex'"):
        fetch_word_benchmark("simlex")
    with pytest.raises(ValueError, match="'dev_matched'"):
        fetch_sentence_benchmark("MNLI", subset="dev")


@pytest.mark.parametrize(
    ("name", "n_items", "first"),
    [
        ("WS353", 353, (["love", "sex"], 6.77)),
        ("WS353-S", 203, (["tiger", "cat"], 7.35)),
        ("WS353-R", 252, (["computer", "keyboard"], 7.62)),
        ("MTurk-287", 287, (["episcopal", "russia"], 2.75)),
        ("MTurk-771", 771, (["access", "gateway"], 3.791666667)),
        ("RG65", 65, (["gem", "jewel"], 3.94)),
        ("RW", 2034, (["squishing", "squirt"], 5.88)),
        ("SimLex", 999, (["old", "new"], 1.58)),
        ("MEN", 3000, (["sun", "sunlight"], 50)),
        ("MEN-dev", 2000, (["berry", "seed"], 37)),
        ("MEN-test", 1000, (["display", "pond"], 10)),
        ("Google", 19_544, (["Athens", "Greece", "Baghdad"], "Iraq")),
        ("MSR", 8000, (["good", "better", "rough"], "rougher")),
        ("AP", 402, ("acne", "illness")),
        ("BLESS", 200, ("carp", "water_animal")),
        ("Battig", 5231, ("diamond", "precious stone")),
        ("ESSLLI-1a", 44, ("chicken", "bird")),
        ("ESSLLI-2c", 45, ("suggest", "communication-cognition")),
    ],
)
def test_real_word_benchmarks(data_home, name, n_items, first):
    benchmark = fetch_word_benchmark(name, data_home=data_home)
    assert len(benchmark) == n_items
    assert (benchmark.data.tolist()[0], benchmark.target[0]) == first


def test_real_semeval(data_home):
    semeval = fetch_word_benchmark("SemEval", data_home=data_home)
    is_prototype = np.isnan(semeval.target)
    assert (~is_prototype).sum() == 3218
    n_prototypes = Counter(semeval.groups[is_prototype])
    assert n_prototypes.keys() == set(semeval.groups[~is_prototype])
    assert (len(n_prototypes), min(n_prototypes.values())) == (79, 3)


@pytest.mark.parametrize(
    ("name", "sizes", "n_classes"),
    [
        ("CoLA", {"train": 8551, "dev": 1043}, 2),
        ("SST-2", {"train": 67_349, "dev": 872}, 2),
        ("MRPC", {"train": 3668, "dev": 408, "test": 1725}, 2),
        ("STS-B", {"train": 5749, "dev": 1500, "test": 1379}, None),
        ("RTE", {"train": 2490, "dev": 277}, 2),
        ("WNLI", {"train": 635, "dev": 71}, 2),
        ("AX", {"test": 1104}, 3),
        ("TREC", {"train": 5452, "test": 500}, 6),
        ("SICK-E", {"train": 4500, "dev": 500, "test": 4927}, 3),
        ("Banking77", {"train": 10_003, "test": 3080}, 77),
        ("GoEmotions", {"train": 43_410, "dev": 5426, "test": 5427}, None),
        *((name, {"train": 701, "dev": 99, "test": 204}, 7) for name in SIB_200),
        ("Eduskunta", {"train": 10_000, "dev": 2826, "test": 2819}, 11),
    ],
)
def test_real_sentence_benchmarks(data_home, name, sizes, n_classes):
    benchmark = fetch_sentence_benchmark(name, data_home=data_home)
    assert Counter(benchmark.splits) == sizes
    assert n_classes is None or n_classes == len(set(benchmark.target))
    assert not benchmark.note


@pytest.mark.parametrize(
    ("name", "n_train", "n_classes"),
    [("QQP", 363_846, 2), ("MNLI", 392_702, 3), ("QNLI", 104_743, 2)],
)
def test_real_samples_are_marked(data_home, name, n_train, n_classes):
    benchmark = fetch_sentence_benchmark(name, data_home=data_home)
    assert ("sample" in benchmark.note) == ((benchmark.splits == "train").sum() < n_train)
    assert len(set(benchmark.target)) == n_classes


def test_real_tdt(data_home):
    genres = fetch_sentence_benchmark("TDT", subset="test", data_home=data_home)
    assert set(genres.target) == {"b", "e", "j", "s", "t", "u", "w", "wn"}
    pairs = fetch_sentence_benchmark("Consecutive", data_home=data_home)
    for split in set(pairs.splits):
        assert pairs.target[pairs.splits == split].mean() == 0.5


def test_real_frequencies_and_dictionaries(data_home):
    counts = fetch_word_frequencies(data_home=data_home)
    assert (len(counts), next(iter(counts)), "null" in counts) == (333_333, "the", True)
    assert len(fetch_dictionary("MUSE", "en-fi", data_home=data_home)) == 11_496 + 2517
    xling = fetch_dictionary("XLING", "en-de", subset="test", data_home=data_home)
    assert (len(xling), xling.data[0], xling.target[0]) == (2000, "dedication", "Widmung")
