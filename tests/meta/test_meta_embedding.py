import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.random_projection import GaussianRandomProjection

from skmeta import (
    CenterNormalize,
    Embedding,
    MetaAverager,
    MetaEmbedding,
    Whitener,
    WordPooler,
    clear_cache,
    load_embedding,
    make_meta_pipeline,
)
from skmeta._utils.cache import shared_cache
from skmeta.meta._table import MetaTable
from tests.sample_sources import make_sources


@pytest.fixture
def sources():
    return make_sources()


@pytest.fixture
def paths(sources, tmp_path):
    for name, source in sources.items():
        source.save(tmp_path / f"{name}.vec")
    return [tmp_path / f"{name}.vec" for name in sources]


@pytest.fixture
def corpus(sources):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(sources["b"].words[:60], 3)) for _ in range(90)]
    return texts, WordPooler(sources["b"]).fit_transform(texts)[:, 0] > 0.3


def spy(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda self, *args: calls.append(args) or method(self, *args))
    return calls


def make_search(sources, n_jobs=None):
    meta = MetaEmbedding(sources, make_meta_pipeline("average"))
    model = Pipeline([("pool", WordPooler(meta)), ("classify", LogisticRegression())])
    grid = {
        "pool__embedding__weights": [None, {"b": 5}],
        "pool__embedding__method__impute__max_neighbors": [2, 50],
        "classify__C": [1, 10],
    }
    return GridSearchCV(model, grid, cv=2, scoring="neg_log_loss", n_jobs=n_jobs)


def test_parallel_search_gives_the_scores_of_a_search_without_cache(paths, corpus, monkeypatch):
    cached = make_search(paths, n_jobs=2).fit(*corpus).cv_results_["mean_test_score"]
    monkeypatch.setenv("SKMETA_MEMORY_CACHE_MB", "0")
    clear_cache()
    uncached = make_search(paths).fit(*corpus).cv_results_["mean_test_score"]
    assert shared_cache.n_bytes == 0
    assert_allclose(cached, uncached, rtol=1e-6)
    assert len(set(uncached)) == 8


@pytest.mark.parametrize("key", ["pool__embedding", "pool__embedding__sources"])
def test_a_search_can_choose_among_loaded_tables(key, sources, corpus):
    a, b, c = sources.values()
    candidates = [[a, b], [b, c]] if key.endswith("sources") else [MetaEmbedding([a, b]), b]
    model = make_search(sources).estimator
    search = GridSearchCV(model, {key: candidates}, cv=2, scoring="neg_log_loss").fit(*corpus)
    assert list(search.cv_results_[f"param_{key}"]) == candidates
    expected = [
        cross_val_score(
            clone(model).set_params(**{key: one}), *corpus, cv=2, scoring="neg_log_loss"
        )
        for one in candidates
    ]
    assert_allclose(search.cv_results_["mean_test_score"], np.mean(expected, axis=1))


def test_search_computes_each_used_word_once_for_each_setting(paths, corpus, monkeypatch):
    computed, fits = (
        spy(monkeypatch, MetaTable, "compute"),
        spy(monkeypatch, CenterNormalize, "_fit"),
    )
    make_search(paths).fit(*corpus)
    assert sum(len(rows) for rows, _ in computed) == 4 * len(set(" ".join(corpus[0]).split()))
    assert len(fits) == 1


def test_pickle_predicts_in_a_new_process_without_the_files(paths, corpus, tmp_path):
    model = make_search(paths).estimator.fit(*corpus)
    texts = [f"w{row} w{row + 9}" for row in range(300)]
    joblib.dump((model, texts, model.predict_proba(texts)), tmp_path / "model.joblib")
    for path in paths:
        path.unlink()
    code = "import joblib, sys; m, x, p = joblib.load(sys.argv[1]); "
    code += "assert (m.predict_proba(x) == p).all()"
    subprocess.run([sys.executable, "-c", code, tmp_path / "model.joblib"], check=True)


def test_computed_rows_are_not_pickled(sources):
    meta = MetaEmbedding(sources).fit()
    size = len(pickle.dumps(meta))
    meta.transform(meta.words_)
    assert len(pickle.dumps(meta)) == size


def test_a_changed_file_is_not_served_from_the_cache(paths, sources):
    before = MetaEmbedding(paths).fit().transform(sources["a"].words)
    Embedding(sources["a"].words, sources["a"].vectors[::-1]).save(paths[0])
    assert np.abs(MetaEmbedding(paths).fit().transform(sources["a"].words) - before).max() > 0.1


def test_refitting_an_exposed_step_harms_no_one(sources):
    meta = MetaEmbedding(sources, "average").fit()
    expected = meta.to_embedding().vectors
    meta.pipeline_["normalize"].fit([[1, 2], [3, 1]])
    for estimator in meta, clone(meta).fit():
        assert_array_equal(estimator.to_embedding().vectors, expected)


def test_unseeded_steps_and_functions_bypass_the_cache(sources):
    def vectors(step, **options):
        meta = MetaEmbedding(sources, make_pipeline(MetaAverager(), step), **options)
        return meta.fit().transform(sources["a"].words)

    projection = GaussianRandomProjection(3)
    assert not np.allclose(vectors(projection), vectors(projection))
    assert_array_equal(vectors(projection, random_state=0), vectors(projection, random_state=0))
    assert_allclose(
        vectors(FunctionTransformer(lambda x: 2 * x)), 2 * vectors(FunctionTransformer(lambda x: x))
    )


def test_frozen_steps_are_told_apart_by_what_they_learned(sources):
    words = sources["a"].words
    plain = MetaEmbedding(sources, make_pipeline(MetaAverager())).fit().transform(words)
    for factor in 1, 9:
        scaler = StandardScaler().fit(factor * plain)
        meta = MetaEmbedding(sources, make_pipeline(MetaAverager(), FrozenEstimator(scaler)))
        assert_allclose(meta.fit().transform(words), scaler.transform(plain), atol=1e-6)


def test_a_step_that_returns_nan_is_named(sources):
    step = FunctionTransformer(lambda x: np.where(x > 0, x, np.nan))
    with pytest.raises(ValueError, match="FunctionTransformer returned NaN"):
        MetaEmbedding(sources, make_pipeline(MetaAverager(), step)).fit().to_embedding()


def test_a_series_gives_weights_by_name(sources):
    weights = pytest.importorskip("pandas").Series({"c": 4, "a": 2, "b": 3})
    meta = MetaEmbedding(sources, make_pipeline(MetaAverager()), weights=weights).fit()
    assert_array_equal(meta.pipeline_[0].weights_, [2, 3, 4])


def test_numpy_booleans_are_booleans():
    unit = MetaAverager(renormalize=np.True_).fit_transform([[3, 4]])
    assert_allclose(unit, [[0.6, 0.8]])


def test_a_step_given_an_unfinished_embedding_says_what_to_pass(sources):
    with pytest.raises(TypeError, match=r"Pass X\.fit\(\)\.to_embedding\(\)"):
        Whitener().fit(MetaEmbedding(sources))
    with pytest.raises(TypeError, match=r"Pass load_embedding\(X\)"):
        Whitener().fit("glove.vec")


@pytest.mark.parametrize("kind", [str, Path])
def test_memory_keeps_fitted_steps_on_disk(kind, sources, tmp_path, monkeypatch):
    fits = spy(monkeypatch, CenterNormalize, "_fit")
    first = MetaEmbedding(sources, "average", memory=kind(tmp_path)).fit()
    clear_cache()
    assert_array_equal(clone(first).fit().to_embedding().vectors, first.to_embedding().vectors)
    assert len(fits) == 1


def test_a_step_that_changed_on_the_disk_is_fitted_again(sources, tmp_path):
    first = MetaEmbedding(sources, "average", memory=tmp_path).fit()
    for file in tmp_path.rglob("output.pkl"):
        data = file.read_bytes()
        file.write_bytes(data[: len(data) // 2] + bytes(8) + data[len(data) // 2 + 8 :])
    for _ in range(2):
        expected = first.to_embedding().vectors
        clear_cache()
        assert_array_equal(clone(first).fit().to_embedding().vectors, expected)


def test_threads_share_one_fit(sources, monkeypatch):
    fits, meta = spy(monkeypatch, CenterNormalize, "_fit"), MetaEmbedding(sources, "average")
    words = sources["a"].words
    with ThreadPoolExecutor(4) as pool:
        parts = list(
            pool.map(lambda at: clone(meta).fit().transform(words[at : at + 90]), range(0, 160, 20))
        )
    table = meta.fit().to_embedding()
    assert_array_equal(parts, [table.lookup(words[at : at + 90]) for at in range(0, 160, 20)])
    assert len(fits) == 1


def test_clones_share_foreign_sources():
    vectors = {"cat": np.ones(2)}
    assert clone(WordPooler(MetaEmbedding([vectors]))).embedding.sources[0] is vectors


def test_nested_key_through_a_name_says_what_to_pass(sources):
    with pytest.raises(ValueError, match=r"method is 'average'\. Pass method=make_meta_pipeline"):
        MetaEmbedding(sources, "average").set_params(method__impute__max_neighbors=3)


def test_a_frozen_meta_embedding_needs_no_files(paths, corpus):
    meta = MetaEmbedding(paths).fit()
    paths[0].unlink()
    pooled = clone(WordPooler(FrozenEstimator(meta))).fit_transform(corpus[0])
    assert_array_equal(pooled, WordPooler(meta.to_embedding()).fit_transform(corpus[0]))


def test_unknown_words(sources):
    meta = MetaEmbedding(sources)
    with pytest.raises(NotFittedError):
        meta.transform(["w1"])
    with pytest.raises(KeyError, match="'nonesuch'"):
        meta.fit().transform(["nonesuch"])
    with pytest.raises(TypeError, match="list of words"):
        meta.transform("w1")
    assert not meta.set_params(handle_unknown="zero").transform(["nonesuch"]).any()
    mean = meta.set_params(handle_unknown="mean").transform(["nonesuch"])[0]
    assert_allclose(mean, meta.to_embedding().vectors.mean(axis=0), atol=1e-6)


def test_a_source_with_ngrams_supplies_its_own_vectors(sources):
    models = pytest.importorskip("gensim.models")
    fasttext = models.FastText([sources["a"].words[:200]] * 5, vector_size=6, bucket=999, workers=1)
    method = make_meta_pipeline("average").set_params(
        normalize="passthrough", align="passthrough", combine="passthrough"
    )
    meta = MetaEmbedding([fasttext, sources["a"]], method).fit()
    words = [sources["a"].words[-1], "unlisted"]
    vectors = meta.transform(words)
    assert_allclose(vectors[:, :6], fasttext.wv[words], atol=1e-6)
    assert_array_equal(vectors[0, 6:], sources["a"][words[0]])
    assert vectors[1, 6:].any()


@pytest.mark.parametrize("method", ["average", make_pipeline(MetaAverager(), PCA(9))])
def test_n_components_and_feature_names(sources, method):
    meta = MetaEmbedding(sources, method, n_components=2).fit()
    assert meta.transform(sources["a"].words[:3]).shape == (3, 2)
    assert list(meta.get_feature_names_out()) == ["metaembedding0", "metaembedding1"]


@pytest.mark.parametrize("words", [None, ["new york", "cat"]])
def test_to_embedding_takes_the_options_that_its_errors_advise(words, tmp_path):
    meta = MetaEmbedding([Embedding(["new york", "cat"], [[1, 2], [4, 3]])], "average").fit()
    expected = meta.to_embedding().vectors
    assert meta.to_embedding(words, path=tmp_path / "m.vec", replace_whitespace="_") is None
    assert_array_equal(load_embedding(tmp_path / "m.vec").lookup(["new_york", "cat"]), expected)
    native = meta.to_embedding(words, path=tmp_path / "m", format="native")
    assert_array_equal(native.lookup(["new york", "cat"]), expected)
    with pytest.raises(ValueError, match="Pass path too"):
        meta.to_embedding(words, replace_whitespace="_")


def test_to_embedding_of_some_words(sources):
    meta = MetaEmbedding(sources).fit()
    first, second = meta.words_[:2]
    table = meta.to_embedding([second, first, second])
    assert list(table.words) == [second, first]
    assert_array_equal(table.vectors, meta.transform([second, first]))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"sources": "one.vec"}, TypeError, "Put a single one in a list"),
        ({"method": "best"}, ValueError, "got 'best'"),
        ({"weights": {"z": 1}}, ValueError, "weights names the view 'z'"),
        ({"weights": {"absent": 1, 0: 2}}, ValueError, "'absent' twice"),
        ({"n_components": 0}, ValueError, "n_components must be"),
        ({"method": make_pipeline(CenterNormalize()), "weights": [1, 2]}, ValueError, "combines"),
    ],
)
def test_mistakes_are_reported_before_any_file_is_read(options, error, message):
    with pytest.raises(error, match=message):
        MetaEmbedding(**{"sources": ["absent.vec", "gone.vec"], **options}).fit()
