"""Poolers, the evaluator, dictionaries and lexicons all find a word in the same way."""

import unicodedata

import numpy as np
import pytest

from skmeta import Embedding, MultiView, Retrofitter, WordPooler, load_embedding
from skmeta.datasets import Benchmark
from skmeta.embedding import CASES, Spellings, Vocabulary, fold
from skmeta.evaluation import WordProtocol, evaluate_words
from skmeta.meta.stages._dictionary import Matches

written_and_listed = pytest.mark.parametrize(
    ("written", "listed"),
    [
        ("\u095bरा", "\u095bरा"),  # NFC takes this letter apart
        ("\u095bरा", "\u091c\u093cरा"),
        ("\u091c\u093cरा", "\u095bरा"),
        ("cafe\u0301", "café"),
        ("ＢＢＣ", "bbc"),
        ("flour", "ﬂour"),
        ("İnce", "ince"),
        ("ILIK", "ılık"),
        ("o’clock", "o'clock"),
        ("o'clock", "o’clock"),
        ("Ice cream", "ice_cream"),
        ("ice_cream", "ice cream"),
        ("می\u200cروم", "میروم"),
        ("میروم", "می\u200cروم"),
    ],
)


def table(listed):
    return Embedding(["x", listed, "y"], [[0, 1], [4, 0], [1, 1]])


@written_and_listed
def test_a_pooler(written, listed):
    assert WordPooler(table(listed)).fit_transform([written, [written]]).tolist() == [[4, 0]] * 2


@written_and_listed
def test_a_long_list_of_words(written, listed):
    assert Spellings(table(listed).words).find([written, "Y", "z"] * 20).tolist() == [1, 2, -1] * 20


@written_and_listed
def test_the_evaluator(written, listed):
    pairs = Benchmark("own", "similarity", [(written, "x"), (written, "y"), ("x", "x")], [1, 2, 3])
    [record] = evaluate_words(table(listed), tasks=pairs).to_records()
    assert (record["coverage"]["own"], record["scores"]["own"]) == (1, pytest.approx(100))


@written_and_listed
def test_a_lexicon(written, listed):
    moved = Retrofitter({"x": [written, listed]}).fit(table(listed))
    assert moved.n_links_ == 1
    assert moved.transform(table(listed)).vectors[0].tolist() == [2, 0.5]


@written_and_listed
def test_a_dictionary(written, listed):
    sources = [table("Z"), table(listed)]
    views = MultiView.from_embeddings(sources, languages=["en", "zh-TW"])
    matches = Matches(views, {("en", "zh-TW"): [("Z", written)]})
    [rows] = matches.translations("en", "zh-TW")
    assert [views.words[row] for row in rows] == ["Z", f"zh-TW/{listed}"]


def test_every_listed_word_finds_itself():
    listed = [
        "é",
        "e\u0301",
        "É",
        "it's",
        "it’s",
        "ﬁ",
        "fi",
        "a-b",
        "a_b",
        "a b",
        "",
        " ",
        "ı",
        "I",
    ]
    assert Spellings(Vocabulary.from_words(listed)).find(listed).tolist() == list(range(14))


@pytest.mark.parametrize("case", CASES)
def test_one_word_and_many_agree(case):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("aAIıİ’'-_ ﬁe\u0301é\u200c"), 3)) for _ in range(1500)]
    spellings = Spellings(Vocabulary.from_words(list(dict.fromkeys(words[:500]))))
    assert spellings.find(words, case).tolist() == [spellings.row(word, case) for word in words]


def test_a_protocol_that_keeps_case_has_no_fallback():
    pairs = Benchmark("own", "similarity", [("Z", "x"), ("y", "x"), ("x", "x")], [1, 2, 3])
    protocol = WordProtocol(lowercase_data=False)
    [record] = evaluate_words(table("z"), tasks=pairs, protocol=protocol).to_records()
    assert record["coverage"]["own"] == pytest.approx(2 / 3)


def test_a_built_in_benchmark_keeps_the_lookup_of_its_published_scores():
    pairs = Benchmark("MEN", "similarity", [("a b", "x"), ("y", "x"), ("X", "x")], [1, 2, 3])
    [record] = evaluate_words(table("a_b"), tasks=pairs).to_records()
    assert record["coverage"]["MEN"] == pytest.approx(2 / 3)


def test_lower_casing_leaves_no_second_dot():
    assert load_embedding({"İNCE": [1.0]}, lowercase=True).words == ["ince"]


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0301", "\u0301\u00ad\u0316", "\u0301ﾞ"])
def test_no_long_run_of_marks_is_sorted(marks, monkeypatch):
    normalize, lengths = unicodedata.normalize, []

    def spy(form, text):
        lengths.append(len(text))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", spy)
    assert Spellings(Vocabulary.from_words(["e"])).row("e" + marks * 5000) == -1
    assert 0 < max(lengths) < 100
    assert fold("e\u0301 " * 100) == "é " * 100
