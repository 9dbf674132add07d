import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union

from skmeta import (
    DropoutMLPClassifier,
    Embedding,
    MatchFeaturizer,
    MetaEmbedding,
    PairFeaturizer,
    TextVectorizer,
    clear_cache,
    compact,
    load_embedding,
)
from skmeta.blocks.pairs import WordMatcher, _kernels
from skmeta.blocks.pairs._groups import group_pairs
from skmeta.text.reading import _reader
from tests.sample_pieces import KINDS, ODD_TEXTS, TEXTS, write_model, write_network

pytestmark = pytest.mark.filterwarnings("ignore::skmeta.LowCoverageWarning")

WORDS = [first + second for first in "bcdfghjklm" for second in "aeiou"]
TABLE = Embedding(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 12)))
MESSY = [*ODD_TEXTS, "<b></b>", "# #7 ##", "½ ﬁn \ud83d", "see www.a.com/b?c=1, REF-12345.", "\0"]
PAIRS = [
    *zip(TEXTS[:20], TEXTS[20:40], strict=True),
    *zip(MESSY, MESSY[::-1], strict=True),
    *zip(MESSY, MESSY, strict=True),
]


def random_texts(n_texts, length, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(WORDS, rng.integers(1, length))) for _ in range(n_texts)]


def locate(first, second, embedding="builtin:en"):
    matcher = WordMatcher(embedding)
    matcher.learn([first], [second])
    return matcher.locate(first, second)[0]


def columns_of(first, second, **options):
    featurizer = MatchFeaturizer(**options).fit([(first, second)])
    row = featurizer.transform([(first, second)])[0]
    return dict(zip(featurizer.get_feature_names_out(), row, strict=True))


def test_each_word_gets_the_highest_cosine_of_the_full_matrix(path):
    first, second = " ".join(WORDS[:30] * 2), " ".join(WORDS[20:])
    vectors = TextVectorizer(TABLE).fit_transform(f"{first} {second}".split())
    cosines = vectors[:60] @ vectors[60:].T
    matches = locate(first, second, TABLE)
    assert_allclose(matches.cosines, np.r_[cosines.max(axis=1), cosines.max(axis=0)], atol=2e-3)
    assert_array_equal(matches.partners[:60], 60 + cosines.argmax(axis=1))
    assert_array_equal(matches.is_shared, matches.cosines == 1)


def test_a_repeated_word_is_matched_where_its_neighbours_agree(path):
    matches = locate("ba ce ba di", "ba di fo ba ce", TABLE)
    assert matches.partners[:4].tolist() == [7, 8, 4, 5]
    assert matches.continues_run[:4].tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("128GB", "128 gb"),
        ("XJ-9000", "xj9000"),
        ("ab-900", "AB-900"),
        ("10,000", "10000"),
        ("1,000", "1000"),
        ("notebook notebook", "note book"),
        ("<b>café</b>", "CAFE\u0301"),
    ],
)
def test_other_ways_to_write_a_word_are_that_word(first, second, path):
    columns = columns_of(first, second)
    assert columns["first_same"] == columns["second_same"] == 1


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("3.5", "35", "numbers"),
        ("12.345", "123.45", "numbers"),
        ("4006381333931", "4006381333948", "numbers"),
        ("WH-1000XM4", "WH-1000XM5", "codes"),
        ("https://a.com/12", "https://a.com/13", "codes"),
    ],
)
@pytest.mark.parametrize("clean", [True, False])
def test_numbers_and_codes_must_be_the_same(first, second, kind, clean):
    same, other = (columns_of(f"item {first}", f"item {b}", clean=clean) for b in (first, second))
    assert same["both_numbers_missing"] == same["both_codes_missing"] == 0
    assert other["both_numbers_missing"] + other["both_codes_missing"] > 0
    assert not clean or (same[f"first_{kind}_shared"] > 0 and other[f"both_{kind}_missing"] > 0)


def test_a_typo_gets_the_vector_that_was_meant_but_is_not_that_word():
    columns = columns_of("my pasword", "my password")
    assert columns["first_match"] > 0.99
    assert columns["first_same"] == 0.5
    assert columns_of("my pasword", "my password", clean=False)["first_match"] < 0.8


def test_columns_mean_what_they_are_called():
    columns = columns_of("Ann has not met Bob in 1999.", "Ann has met Zoe")
    counts = {"length": 7, "marks": 1, "negations": 1, "numbers_missing": 1, "numbers_shared": 0}
    assert {name: round(np.expm1(columns[f"first_{name}"])) for name in counts} == counts
    assert (columns["first_same"], columns["second_same"]) == pytest.approx((3 / 7, 3 / 4))
    assert columns["second_runs_of_2"] == pytest.approx(1 / 3)
    assert columns["first_negated"] > 0 == columns["second_negated"]
    assert columns_of("Ann met Bob", "Bob met Ann")["first_reordering"] > 0
    assert columns_of("Ann met Bob", "Then Ann met Bob")["first_reordering"] == 0
    assert columns_of("qqzzxxyy", "qqzzxxww", embedding=TABLE)["first_letters"] == pytest.approx(
        4 / 6
    )


def test_a_pair_has_one_row_in_any_batch_on_any_path(monkeypatch):
    featurizer = MatchFeaturizer(n_jobs=2).fit(PAIRS)
    monkeypatch.setattr(_kernels.match_words, "pays", lambda _: False)
    expected = np.vstack([featurizer.transform([pair]) for pair in PAIRS])
    assert np.isfinite(expected).all()
    monkeypatch.setattr(_kernels.match_words, "pays", lambda _: True)
    assert_array_equal(featurizer.transform(PAIRS[::-1])[::-1], expected)
    clear_cache()
    monkeypatch.setattr(_reader, "_CHARACTERS_PER_BATCH", 400)
    assert_array_equal(featurizer.transform(iter(PAIRS)), expected)
    assert featurizer.transform([]).shape == (0, 72)


def test_swapping_the_texts_swaps_the_columns():
    pairs = [*PAIRS, *zip(random_texts(50, 20), random_texts(50, 20, seed=1), strict=True)]
    featurizer = MatchFeaturizer().fit(pairs)
    names = featurizer.get_feature_names_out().tolist()
    other = {"first": "second", "second": "first"}
    parts = (name.partition("_") for name in names)
    order = [names.index(other.get(side, side) + bar + rest) for side, bar, rest in parts]
    swapped = featurizer.transform([pair[::-1] for pair in pairs])
    assert_array_equal(swapped[:, order], featurizer.transform(pairs))


def test_long_texts_need_no_matrix_of_their_words():
    first, second = " ".join(WORDS[:30] * 700), " ".join(WORDS[20:] * 700)
    featurizer = MatchFeaturizer(TABLE).fit([(first, second)])
    featurizer.transform([(first, second)])
    tracemalloc.start()
    featurizer.transform([(first, second)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 21_000**2 / 20


def test_past_the_limit_a_word_meets_only_its_part_of_the_other_text(monkeypatch):
    monkeypatch.setattr(_kernels, "MAX_COMPARISONS", 1)
    monkeypatch.setattr(_kernels, "MIN_CANDIDATES", 3)
    monkeypatch.setattr(_kernels.match_words, "pays", lambda _: False)
    monkeypatch.setattr(_kernels.match_words, "plain", _kernels.match_words.py_func)
    monkeypatch.setattr(_kernels, "_nearest", _kernels._nearest.plain)
    matches = locate(" ".join(WORDS[:25] + WORDS[25:26]), " ".join(WORDS[25:]), TABLE)
    found = np.flatnonzero(matches.has_match[:25])
    assert len(found) > 15
    assert abs(matches.partners[found] - 26 - found).max() <= 3
    assert matches.partners[25] == 26  # the same word is found wherever it is


@pytest.mark.filterwarnings("ignore:The embedding does not list frequent words first")
@pytest.mark.parametrize("kind", [*KINDS, "network", "merged"])
def test_any_table_works_and_can_be_compacted(kind, tmp_path):
    pairs = [*PAIRS, ("ba ce", "di ce")]
    if kind == "merged":
        embedding = MetaEmbedding([TABLE, Embedding(WORDS[5:], TABLE.vectors[5:, ::-1])])
    else:
        folder = write_network(tmp_path) if kind == "network" else write_model(tmp_path, kind)
        embedding = load_embedding(folder)
    featurizer = MatchFeaturizer(embedding).fit(pairs)
    rows, at = featurizer.transform(pairs), featurizer.get_feature_names_out() == "cosine"
    assert 0 < rows[-1, at] < 0.999
    small = compact(featurizer, max_words=1, keep_texts=pairs)
    assert len(small.embedding_) < len(featurizer.embedding_)
    assert_allclose(small.transform(pairs), rows, atol=2e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_search_over_the_network_beside_the_pooled_vectors():
    texts = random_texts(80, 8)
    pairs = [(text, texts[at - at % 2]) for at, text in enumerate(texts)]
    features = make_union(MatchFeaturizer(TABLE), PairFeaturizer(TextVectorizer(TABLE)))
    model = make_pipeline(features, DropoutMLPClassifier(max_iter=40, random_state=0))
    grid = {"dropoutmlpclassifier__hidden_layer_sizes": [8, 16]}
    assert GridSearchCV(model, grid, cv=2).fit(pairs, [1, 0] * 40).best_score_ > 0.9


def test_pairs_that_share_a_text_have_one_group():
    firsts = ["a", "b", "C  d", "e", "", "", *WORDS[:20]]
    seconds = ["b", "c d", "x", "y", "z", "w", *WORDS[20:40]]
    groups = group_pairs(firsts, seconds)
    assert groups[0] == groups[1] == groups[2]
    assert len(set(groups)) == 24


def test_a_chain_of_pairs_is_cut_into_groups_that_can_be_held_out():
    texts = list(map(str, range(101)))
    assert np.unique(group_pairs(texts[:-1], texts[1:]), return_counts=True)[1].tolist() == [20] * 5
    # A text that most pairs have must not undo the ties of the others.
    groups = group_pairs(texts[:50] * 2, ["yes"] * 50 + ["no"] * 50)
    assert_array_equal(groups[:50], groups[50:])
    assert len(set(groups)) == 50
