"""Models that a release saved must predict the same in every later one.

scikit-learn reads only its own version's pickles, so each file names the one that wrote it.
``python -m tests.test_saved_models`` adds a file for this release; never replace one.
"""

from pathlib import Path

import joblib
import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import skmeta
from tests.sample_sources import make_sources

FOLDER = Path(__file__).with_name("saved_models")
TEXTS = [f"w{row} w{(row * 7) % 90}, w{(row * 13) % 90}" for row in range(60)]
PAIRS = list(zip(TEXTS, TEXTS[::-1], strict=True))


def make_models():
    """Return small fitted models that hold every class of word vectors, stage and pooler."""
    sources = make_sources((4, 5), n_words=90)
    labels = ["no", "yes"] * 30

    def meta(method, *steps, **options):
        pipeline = skmeta.make_meta_pipeline(method)
        pipeline.steps += [(f"step{at}", step) for at, step in enumerate(steps)]
        return skmeta.MetaEmbedding(sources, pipeline, **options)

    extras = skmeta.Retrofitter({"w1": ["w2"]}), skmeta.TopComponentRemover(1), skmeta.Whitener()
    encoders = {
        "recommended-1": skmeta.SIFPooler(meta("recommended-1")),
        "average": skmeta.USIFPooler(meta("average", *extras), n_removed_components=1),
        "borep": skmeta.BOREPProjector(sources["a"], n_components=8, random_state=0),
        "views": make_pipeline(
            skmeta.ViewUnion({name: skmeta.WordPooler(source) for name, source in sources.items()}),
            skmeta.make_meta_pipeline("recommended-1"),
        ),
        **{
            name: skmeta.WordPooler(meta(name, n_components=3))
            for name in ("svd", "gcca", "aaeme", "lle")
        },
    }
    models = {
        name: make_pipeline(encoder, LogisticRegression()).fit(TEXTS, labels)
        for name, encoder in encoders.items()
    }
    network = skmeta.DropoutMLPClassifier((4,), random_state=0)
    models["pairs"] = make_pipeline(skmeta.PairFeaturizer(encoders["recommended-1"]), network).fit(
        PAIRS, labels
    )
    models["compact pairs"] = skmeta.compact(models["pairs"], max_words=50, dtype="float16")
    return models


def predict(models):
    return {
        name: model.predict_proba(PAIRS if "pairs" in name else TEXTS)
        for name, model in models.items()
    }


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.joblib")), ids=lambda path: path.stem)
def test_saved_models_predict_the_same(path):
    if not path.stem.endswith(f"sklearn-{sklearn.__version__}"):
        pytest.skip("saved under another scikit-learn")
    models, expected = joblib.load(path)
    for name, probabilities in predict(models).items():
        assert_allclose(probabilities, expected[name], atol=1e-5, err_msg=name)


def test_recommended_1_never_changes():
    vectors = skmeta.MetaEmbedding(make_sources(), "recommended-1").fit().to_embedding().vectors
    assert_allclose(vectors[:20] @ vectors[:20].T, np.load(FOLDER / "recommended-1.npy"), atol=1e-4)


if __name__ == "__main__":
    fitted = make_models()
    name = f"skmeta-{skmeta.__version__}-sklearn-{sklearn.__version__}.joblib"
    with (FOLDER / name).open("xb") as file:
        joblib.dump((fitted, predict(fitted)), file, compress=9)
