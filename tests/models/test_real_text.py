import random
import unicodedata

import numpy as np
import pytest
from numpy.testing import assert_allclose

from skmeta import TextClassifier, TextRegressor, TextVectorizer, compact, load_embedding
from skmeta.datasets import load_topics
from skmeta.embedding import Embedding
from tests.sample_pieces import TEXTS, write_model

TOPICS = load_topics()
NEW = TOPICS.data[100:]
PRAISE = ["good", "great", "funny", "lovely", "clever", "moving"]
BLAME = ["bad", "awful", "boring", "dull", "stupid", "ugly"]
REVIEWS = [
    f"the {thing} is {word}" for word in PRAISE + BLAME for thing in ("film", "plot", "cast")
]


@pytest.fixture(scope="module")
def model():
    return TextClassifier().fit(TOPICS.data[:100], TOPICS.target[:100])


@pytest.mark.parametrize(
    "noisy",
    [
        "{} 48213977 9f1c2e7a-55b1-4c0e-a3d2-77aa01bc9e10 2026-03-14 14:32",
        '<div class="msg"><p style="margin:0">{}</p><br/></div>',
        "{} https://example.com/football/goal?id=7 ann@example.org",
        "Hello team,\n\n{}\n\nKind regards,\nAnn Lee\nHead of Sales | Acme\nSent from my iPhone",
        "Sehr geehrte Damen und Herren,\n{}\nMit freundlichen Grüßen\nAnna Berg",
        "{}\r\n\r\nMuch obliged, \r\nR. Patel\r\nI work part time.",
        "Hi, {} Thanks in advance, Ann. This email is confidential and only for the addressee.",
    ],
)
def test_noise_that_training_never_saw_changes_no_score(model, noisy, path):
    found = model.decision_function([noisy.format(text + ".") for text in NEW])
    assert_allclose(found, model.decision_function([text + "." for text in NEW]), atol=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "Thank you!",
        "Hello, kind regards",
        "Thanks for the flowers, they are lovely",
        "Is this message confidential for the recipient of the payment?",
        "Dear God this film is long",
        "My order is wrong.\n\nI asked for two lamps and a rug,\nNot One",
        "Two apps fail.\n\nMaps,\nCalendar,\nand nothing else",
    ],
)
def test_a_courtesy_that_is_the_subject_stays(model, text):
    assert model.explain(text).dropped == []


def test_a_request_among_courtesies_stays(model):
    found = model.explain("Hi,\nI sent an email.\nThanks,\nAnn\nPS: where is Apple Pay?")
    assert found.dropped == ["Hi,", "Thanks,", "Ann"]


@pytest.mark.parametrize("signs", [["E4012", "E5077"], ["", "https://{}.example.com/{}"]])
def test_a_code_or_a_link_can_be_the_signal(signs):
    draw = random.Random(0)
    labels = [draw.randrange(2) for _ in TOPICS.data]
    texts = [
        f"{text} {signs[label].format(draw.random(), draw.random())}"
        for text, label in zip(TOPICS.data, labels, strict=True)
    ]
    model = TextClassifier().fit(texts[:100], labels[:100])
    assert model.score(texts[100:], labels[100:]) > 0.97
    text = texts[labels.index(1)]
    assert max(model.explain(text), key=lambda pair: pair[1])[0] == text.split()[-1]


def test_a_number_does_not_outweigh_words_and_an_unknown_id_weighs_little():
    plain, numbered, lettered = TextVectorizer().fit_transform(
        ["My card is late", "My card is late 48213977", "My card is late xqzvkwjhqpzx"]
    )
    assert_allclose(numbered, plain, atol=1e-6)
    assert lettered @ plain > 0.95


@pytest.mark.parametrize("has_pieces", [True, False])
def test_typos_are_mended_and_rare_forms_are_not(has_pieces):
    table = load_embedding("builtin:en")
    if not has_pieces:
        table = Embedding(table.words, table.vectors[:, :24])
    vectorizer = TextVectorizer(table).fit(["text"])
    assert vectorizer.tokenize("pasword ACOUNT tranfser") == ["password", "account", "transfer"]
    assert not {"stars", "barber"} & set(vectorizer.tokenize("soars Garber"))
    small = compact(vectorizer, max_words=10, keep_texts=["pasword"])
    assert small.tokenize("pasword") == ["password"]


def test_a_word_that_training_saw_often_is_never_rewritten(model):
    assert model.explain("my pasword").mended == {"pasword": "password"}
    own = TextClassifier().fit(["my pasword", "a pasword", "pasword", "goal"], [0, 0, 0, 1])
    assert own.explain("my pasword").mended == {}


def test_explain_shows_the_text_as_written_and_what_became_of_it(model):
    found = model.explain("The <b>strikerr</b> scored, in\u00advoice 48213977")
    words = ["The", "<b>", "strikerr", "</b>", "scored", ",", "in\u00advoice", "48213977"]
    assert [word for word, _ in found] == words
    assert (found.dropped, found.mended) == (["<b>", "</b>", "48213977"], {"strikerr": "striker"})
    assert found._repr_html_().count("line-through") == 3


def test_words_unlike_those_of_training_count_for_less_and_synonyms_do_not():
    texts = ["my card is lost", "where is the card", "refund my money", "I want a refund"] * 3
    vectors = TextClassifier().fit(texts, [0, 0, 1, 1] * 3).pipeline_[0]["vectors"]
    for block, low, high in (vectors, 0.97, 1), (TextVectorizer().fit(texts), 0, 0.8):
        own, strange, synonym = block.transform(["card", "card giraffe", "card reimburse"])
        assert low < own @ strange < high
        assert own @ synonym < 0.9


@pytest.mark.filterwarnings("ignore::skmeta.LowCoverageWarning")
def test_a_cased_table_reads_capitals_and_any_normal_form(tmp_path):
    vectorizer = TextVectorizer(write_model(tmp_path, "Unigram")).fit(TEXTS)
    text = "the bank café"
    forms = vectorizer.transform([text, text.upper(), unicodedata.normalize("NFD", text)])
    assert_allclose(forms, forms[[0, 0, 0]], atol=1e-6)


def test_negation_reverses_praise(path):
    stars = np.repeat([5, 1], 18)
    texts = ["the film is not good", "the plot isn't boring", "not bad, great cast"]
    model = TextClassifier().fit(REVIEWS, stars)
    assert model.predict(texts).tolist() == [1, 5, 5]
    assert dict(model.explain(texts[0], 5))["good"] < 0
    assert (TextRegressor().fit(REVIEWS, stars).predict(texts) > 3).tolist() == [False, True, True]


def test_negation_leaves_a_topic_alone(model):
    assert model.predict(["He did not score a goal"]) == model.predict(["He did score a goal"])
    assert dict(model.explain("He did not score a goal"))["goal"] > 0
