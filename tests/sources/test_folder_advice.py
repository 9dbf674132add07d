"""The advice about a model's folder, followed with transformers on a small BERT."""

import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

from skmeta import VectorFileError, load_embedding

BERT = Path(__file__).parents[1] / "saved_models/networks/bert"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BERT, tmp_path / "bert")


def assert_is_bert(folder):
    found, expected = load_embedding(folder), load_embedding(BERT)
    assert found.words == expected.words
    assert_array_equal(found.vectors, expected.vectors)


def test_weights_are_passed_by_their_folder(folder):
    with pytest.raises(VectorFileError, match="pass the model's folder"):
        load_embedding(folder / "model.safetensors")
    assert_is_bert(folder)


@pytest.mark.parametrize("content", [None, "[]"])
def test_a_tokenizer_is_saved_beside_the_weights(folder, content):
    transformers = pytest.importorskip("transformers")
    for path in [*folder.glob("vocab*"), *folder.glob("tokenizer*")]:
        path.unlink()
    if content:
        (folder / "tokenizer.json").write_text(content)
    with pytest.raises(VectorFileError, match="save_pretrained"):
        load_embedding(folder)
    transformers.AutoTokenizer.from_pretrained(BERT).save_pretrained(folder)
    assert_is_bert(folder)


def test_pickled_weights_are_saved_again(folder, tmp_path):
    torch, transformers = map(pytest.importorskip, ["torch", "transformers"])
    torch.save(
        transformers.AutoModel.from_pretrained(BERT).state_dict(), folder / "pytorch_model.bin"
    )
    (folder / "model.safetensors").unlink()
    with pytest.raises(VectorFileError, match="save_pretrained both to a folder"):
        load_embedding(folder)
    for part in (transformers.AutoModel, transformers.AutoTokenizer):
        part.from_pretrained(folder).save_pretrained(tmp_path / "saved")
    assert_is_bert(tmp_path / "saved")
