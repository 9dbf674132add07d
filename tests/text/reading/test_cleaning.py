import random
import unicodedata

import pytest

from skmeta.text.reading import Layout, Reader, Speller

NOISE = [
    "48213977",
    "0b1c2d3e-aaaa-4bbb-8ccc-1234567890ab",
    "a3f9c2e",
    "INV-2031",
    "#4821",
    "0x80070057",
    "2026-03-14T10:32:11Z",
    "14/3/26",
    "14:32 PM",
    "Mon, 14 Mar 2026",
    "March 3rd, 2026",
    "+44 20 7946 0958",
    "4111 1111 1111 1111",
    "(555) 123-4567",
    "2026-03-14 14:32",
    "12345678-1234-1234-1234-1234567890ab",
    "192.168.0.1",
    "https://example.com/card/lost?user=ann&lang=en",
    "(www.example.org)",
    "<ann@x.de>",
    "@ann_b",
    "/var/log/app.log",
    r"C:\Users\ann\report",
    "scan.pdf",
    "<div class=\"msg\"\n style='margin: 0'>",
    "<input type=checkbox checked/>",
    "</p><br />",
    "&lt;b&gt;&nbsp;",
    "<style>p { color: red }</style>",
    "<!-- a comment -->",
    "<!DOCTYPE html>",
    "\n## ",
    "\n> > ",
    "**",
    "```",
    "| --- |",
    "aGVsbG8gd29ybGQgdGhpcyBpcw==",
    "\n\tat com.shop.Cart.total(Cart.java:42)\n\t... 12 more\n",
    "\n    at async pay (/app/pay.js:10:5)\n",
    'Traceback (most recent call last):\n  File "a.py", line 3, in pay\n    charge(card)\n',
]


def kept(text):
    return Reader(True).read([text]).kept_texts()[0]


@pytest.mark.parametrize("noise", NOISE)
def test_noise_is_dropped(noise):
    assert kept(f"my card {noise} is late") == "my card is late"


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "if a <b and c> d",
        "I <3 it :) ^_^",
        "error 404 after 3 days in 2026",
        "covid-19, mp3, b2b, 1990s, 3rd, C#, $1,200, 10,000, 4.5%",
        "U.S.A. and/or action/comedy/drama...really",
        "It never arrived.Please help (at once)",
        "Kraftfahrzeughaftpflichtversicherung",
    ],
)
def test_what_only_looks_like_noise_stays(text):
    assert kept(text) == text


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (unicodedata.normalize("NFD", "비밀번호 muốn café"), "비밀번호 muốn café"),
        ("ﾊﾟｽﾜｰﾄﾞ Ｃａｒｄ ﬁne", "パスワード Card fine"),
        ("\ufeffin\u00advo\u200bi\u200fce\ufe0f\ud83d", "invoice"),
        ("a\x0cb\x0bc\u2028d\x85e\r\nf\u00a0g\x00h", "a b c d e f g h"),
        ("don&#39;t don’t don´t caf&eacute; A&amp;E", "don't don't don't café A&E"),
        ("订单48213977没到", "订单 没到"),
        ("<b>late</b>,lost_card", "late ,lost card"),
    ],
)
def test_one_spelling(written, plain):
    assert kept(written) == plain


def test_a_text_is_cleaned_the_same_in_any_batch(path):
    draw = random.Random(0)
    parts = [*NOISE, *" \n<>(\x01é", "card", "at "]
    texts = ["".join(draw.choices(parts, k=draw.randrange(6))) for _ in range(300)]
    assert Reader(True).read(texts).kept_texts() == list(map(kept, texts))


def test_parts_lie_where_they_were_written():
    text = 'In\u00advoice <p id="a b">caf&eacute;, ref:E4012 ﬁne,ok'
    spans = sorted(zip(*Layout(Reader(True).read([text])).spans(), strict=True))
    parts = ["In\u00advoice", '<p id="a b">', "caf&eacute;", ",", "ref:E4012", "ﬁne", ",", "ok"]
    assert [text[start:stop] for start, stop in spans] == parts


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("pasword", ["password"]),
        ("passsword", ["password"]),
        ("passwrod", ["password"]),
        ("passwerd", ["password"]),
        ("carx", ["card", "car"]),
        ("crd", ["card"]),
        ("ardx", []),  # it shares "ard" with "card", but is two slips away
    ],
)
def test_candidates_are_one_slip_away(typed, found):
    assert Speller(["password", "card", "cart", "car"]).candidates([typed]).get(typed, []) == found


def test_the_speller_finds_a_word_just_where_one_is_a_slip_away():
    draw = random.Random(0)
    words = ["".join(draw.choices("abcé", k=draw.randrange(4, 8))) for _ in range(900)]
    known, typed = set(words[:200]), set(words[200:]) - set(words[:200])
    found = Speller(words[:200]).candidates(typed)
    for word in typed:
        splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        near = {a + c + b[n:] for a, b in splits for c in ["", *"abcé"] for n in (0, 1)}
        near |= {a + b[1::-1] + b[2:] for a, b in splits}
        assert set(found.get(word, ())) <= near & known
        assert (word in found) == bool(near & known)
    assert 100 < len(found) < len(typed)


def test_a_word_of_one_ideograph_is_no_initial():
    text = "你好 ,\n请 帮忙\n我 的 卡 丢 了 谢谢"
    assert "卡 丢 了" in Reader(True, drops_courtesies=True).read([text]).kept_texts()[0]
