"""What every transformer built on word vectors must do, beyond tests/test_common.py."""

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.compose import ColumnTransformer

from skmeta import (
    BOREPProjector,
    MetaEmbedding,
    PairFeaturizer,
    SIFPooler,
    USIFPooler,
    WordPooler,
    clear_cache,
)

MAKERS = {
    "word": lambda source: WordPooler(source, pooling=["mean", "minmax"]),
    "sif": SIFPooler,
    "usif": USIFPooler,
    "borep": lambda source: BOREPProjector(source, n_components=20, random_state=0),
    "pairs": lambda source: PairFeaturizer(SIFPooler(source), features=["u", "product", "cosine"]),
}


@pytest.fixture(params=MAKERS)
def make(request):
    return MAKERS[request.param]


@pytest.fixture(params=["table", "meta"])
def model(request, make, embedding, other_embedding):
    is_meta = request.param == "meta"
    return make(MetaEmbedding([embedding, other_embedding]) if is_meta else embedding)


def rows_for(model, texts):
    return (
        list(zip(texts, texts[::-1], strict=True)) if isinstance(model, PairFeaturizer) else texts
    )


@pytest.fixture
def X(model, texts):
    return rows_for(model, texts)


def test_generators_and_empty_batches(model, X):
    expected = model.fit(X).transform(X)
    assert_array_equal(clone(model).fit_transform(iter(X)), expected)
    assert_array_equal(model.transform(iter(X)), expected)
    assert model.transform([]).shape == (0, expected.shape[1])


def test_clones_share_foreign_vectors(make, embedding):
    foreign = {word: embedding[word] for word in embedding.words}
    params = clone(make(foreign)).get_params()
    assert params.get("embedding", params.get("encoder__embedding")) is foreign


def test_empty_unknown_and_missing_texts_give_zeros(model, X):
    odd = rows_for(model, ["", "zzz", None])
    with pytest.raises(ValueError, match="position 2"):
        model.fit(X).transform(odd)
    assert not model.set_params(handle_missing="empty").transform(odd).any()


def test_a_pickle_outlives_the_source_file(make, embedding, texts, tmp_path):
    embedding.save(tmp_path / "vectors.vec")
    model = make(tmp_path / "vectors.vec")
    expected = model.fit_transform(rows_for(model, texts))
    joblib.dump(model, tmp_path / "model.joblib")
    (tmp_path / "vectors.vec").unlink()
    clear_cache()
    loaded = joblib.load(tmp_path / "model.joblib", mmap_mode="r")
    assert_array_equal(loaded.transform(rows_for(model, texts)), expected)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output_in_a_column_transformer(model, X, library):
    frames = pytest.importorskip(library)
    columns = {"a": X}
    if isinstance(model, PairFeaturizer):
        columns = dict(zip("ab", map(list, zip(*X, strict=True)), strict=True))
    frame = frames.DataFrame({**columns, "number": range(len(X))})
    if library == "pandas":
        frame.index = frame.index[::-1]
    union = ColumnTransformer([("text", model, list(columns))], remainder="passthrough")
    output = union.set_output(transform=library).fit_transform(frame)
    names = [f"text__{name}" for name in model.fit(X).get_feature_names_out()]
    assert (
        list(output.columns) == [*names, "remainder__number"] == list(union.get_feature_names_out())
    )
    assert_array_equal(output.to_numpy(), np.c_[model.transform(X), range(len(X))])


def test_a_nested_key_cannot_reach_into_a_path():
    with pytest.raises(ValueError, match="nested key"):
        WordPooler("vectors.vec").set_params(embedding__lowercase=True)
