import bz2
from collections import Counter

import pytest

from skmeta.datasets import (
    _finnish,
    fetch_sentence_benchmark,
    load_documents,
    make_consecutive_pairs,
)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bz2.compress(text.encode()) if path.suffix == ".bz2" else text.encode())
    return path


def conllu(*sentences):
    return "".join(
        f"{marks}# sent_id = {name}\n# text = {text}\n1\tx\n\n" for marks, name, text in sentences
    )


def vrt(documents):
    lines = []
    for sentences in documents:
        lines += ['<text id="1" title="a & b">', "<paragraph>"]
        for sentence in sentences:
            lines += ["<sentence>", *(f"{token}\tN" for token in sentence.split()), "</sentence>"]
        lines += ["</paragraph>", "</text>"]
    return "\n".join(lines)


def test_conllu_documents_come_from_marks_or_from_ids(tmp_path):
    by_id = conllu(("", "b1.1", "A = B"), ("", "b1.2", "Two"), ("", "w7.1", "Three"))
    assert load_documents(write(tmp_path / "a.conllu", by_id)) == {
        "b1": [["A = B", "Two"]],
        "w7": [["Three"]],
    }
    marked = conllu(("# newdoc id = d\n", 1, "One"), ("# newpar\n", 2, "Two"), ("", 3, "Three"))
    assert load_documents(write(tmp_path / "b.conllu.bz2", marked.replace("\n", "\r\n"))) == {
        "d": [["One"], ["Two", "Three"]]
    }


def test_vrt_need_not_be_well_formed(tmp_path):
    path = write(tmp_path / "a.vrt", vrt([["a &amp; b", "<3 & c"], ["d"]]))
    assert list(load_documents(path).values()) == [[["a & b", "<3 & c"]], [["d"]]]


@pytest.mark.parametrize(("name", "message"), [("a.txt", "format"), ("a.vrt", "no sentences")])
def test_other_files_are_refused(tmp_path, name, message):
    with pytest.raises(ValueError, match=message):
        load_documents(write(tmp_path / name, "Just text."))


def test_consecutive_pairs_are_balanced_and_keep_documents_apart():
    documents = [[[f"{d} {p} {s}" for s in range(4)] for p in range(2)] for d in range(30)]
    pairs = make_consecutive_pairs(documents, max_pairs=150)
    assert Counter(zip(pairs.splits, pairs.target, strict=True)) == {
        (split, label): size
        for split, size in [("train", 50), ("dev", 5), ("test", 20)]
        for label in (0, 1)
    }
    split_of = {}
    for pair, label, split in zip(pairs.data, pairs.target, pairs.splits, strict=True):
        first, second = ([*map(int, text.split())] for text in pair)
        assert second == [*first[:2], first[2] + 1] if label else first[0] != second[0]
        assert (
            split_of.setdefault(first[0], split) == split_of.setdefault(second[0], split) == split
        )


def test_consecutive_pairs_need_enough_documents_of_sentences():
    with pytest.raises(ValueError, match="two documents"):
        make_consecutive_pairs([["a", "b"]] * 5)
    with pytest.raises(TypeError, match="list of sentences"):
        make_consecutive_pairs(["One. Two."] * 9)


def test_tdt_train_is_downloaded_and_counted(served, tmp_path, monkeypatch):
    sentences = [("", "b1.1", "Blogi"), ("", "wn2.1", "Uutinen"), ("", "fB3.1", "Satu")]
    write(served / _finnish._TDT_TRAIN_ORIGIN, conllu(*sentences))
    with pytest.raises(ValueError, match="has 3 rows"):
        fetch_sentence_benchmark("TDT", subset="train", data_home=tmp_path)
    monkeypatch.setattr(_finnish, "TDT_TRAIN_SENTENCES", 3)
    train = fetch_sentence_benchmark("TDT", subset="train", data_home=tmp_path)
    assert dict(zip(train.data, train.target, strict=True)) == {"Blogi": "b", "Uutinen": "wn"}


def test_opusparcus_bins_the_pmi_of_a_sample(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="Language Bank"):
        fetch_sentence_benchmark("Opusparcus", data_home=tmp_path)
    monkeypatch.setattr(_finnish, "N_TRAINING_ROWS", 100)
    root = tmp_path / "finnish/opusparcus/fi"
    rows = [f'id\t{pmi}\t"toinen\t{pmi}\t1\t1\t{9 if pmi % 2 else 5}\n' for pmi in range(600)]
    write(root / "train/fi-train.txt.bz2", "".join(rows))
    for split in ("dev", "test"):
        write(root / f"{split}/fi-{split}.txt", "id\tHei .\tMoi .\t3.5\n")
    benchmark = fetch_sentence_benchmark("Opusparcus", data_home=tmp_path)
    train = benchmark.take(benchmark.splits == "train")
    pmi = train.data[:, 0].astype(int)
    assert (pmi % 2 == 1).all()
    assert pmi.max() > 500
    assert (
        train.target[pmi.argsort()].tolist() == [1] * 20 + [2] * 30 + [3] * 30 + [4] * 15 + [5] * 5
    )
    assert benchmark.target[-1] == 3.5


def test_ylilauta_drops_links_and_never_pairs_across_a_short_sentence(tmp_path):
    thread = ["&gt;&gt;12 a a a a a", "b b b b b", "short", "c c c c c"]
    write(tmp_path / _finnish.BY_HAND["Ylilauta"], vrt([thread] * 10))
    pairs = fetch_sentence_benchmark("Ylilauta", data_home=tmp_path)
    assert set(map(tuple, pairs.data)) == {("a a a a a", "b b b b b")}
