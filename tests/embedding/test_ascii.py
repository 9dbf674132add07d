import json
import random
import string

import pytest
from tokenizers import Regex, Tokenizer, normalizers

from skmeta import load_embedding
from tests.sample_pieces import write_model

PARTS = [*string.printable, *":;=-'()/<3^_dp" * 3, "n't", "'ll", "ooo", "Card", "the", "ing"]
PARTS += ["http://t.co/", "HTTPS://bit.ly/", "[UNK]", "[unk]", "##", "x" * 60, "phone"]


def check_against_the_tokenizer(pieces):
    draw = random.Random(0)
    chunks = ["".join(draw.choices(PARTS, k=draw.randrange(6))) for _ in range(5000)]
    rows, bounds = pieces.cut(chunks)
    for chunk, start, stop in zip(chunks, bounds[:-1], bounds[1:], strict=True):
        assert rows[start:stop].tolist() == pieces.spans(chunk)[0].tolist(), chunk


def test_the_english_table_takes_the_shortcut():
    pieces = load_embedding("builtin:en")._pieces
    assert pieces._ascii is not None
    check_against_the_tokenizer(pieces)


@pytest.mark.parametrize(
    ("normalizer", "is_known"),
    [
        (normalizers.BertNormalizer(), True),
        (normalizers.BertNormalizer(lowercase=False), True),
        (normalizers.Sequence([normalizers.NFD(), normalizers.Lowercase()]), True),
        (normalizers.Replace("ph", "f"), False),
        (normalizers.Replace(Regex(r"\d"), "0"), False),
        (normalizers.Prepend("a"), False),
    ],
)
def test_only_known_steps_take_the_shortcut(tmp_path, normalizer, is_known):
    path = str(write_model(tmp_path) / "tokenizer.json")
    tokenizer = Tokenizer.from_file(path)
    tokenizer.normalizer = normalizer
    tokenizer.save(path)
    pieces = load_embedding(tmp_path)._pieces
    assert (pieces._ascii is not None) == is_known
    check_against_the_tokenizer(pieces)


@pytest.mark.parametrize("token", ["[card]", "the"])
def test_an_added_token_is_left_to_the_tokenizer(tmp_path, token):
    path = write_model(tmp_path) / "tokenizer.json"
    definition = json.loads(path.read_text("utf-8"))
    [unknown] = definition["added_tokens"]
    vocabulary = definition["model"]["vocab"]
    vocabulary[token] = vocabulary.pop("the")
    added = {"id": vocabulary[token], "content": token, "special": False, "normalized": True}
    definition["added_tokens"].append(unknown | added)
    path.write_text(json.dumps(definition), "utf-8")
    pieces = load_embedding(tmp_path)._pieces
    chunks = [f"a{token}b", token.upper(), "card"]
    assert pieces.cut(chunks).values.tolist() == pieces.spans(" ".join(chunks))[0].tolist()
