"""Our meta-estimators hand on metadata as scikit-learn's do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmeta import MetaConcatenator, PairFeaturizer, ViewUnion

X, Y, WEIGHTS = np.arange(4.0)[:, None], [0, 1, 0, 1], np.array([1, 1, 1, 97.0])


class Lengths(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None, sample_weight=None):
        self.mean_ = np.average(list(map(len, X)), weights=sample_weight)
        return self

    def transform(self, X, factor=1):
        return factor * np.array([[float(len(text))] for text in X])


@pytest.fixture
def routing():
    with config_context(enable_metadata_routing=True):
        yield


def weighted(estimator, request=True):
    return estimator.set_fit_request(sample_weight=request)


def test_each_view_gets_what_it_requests(routing):
    steps = {
        "asks": weighted(StandardScaler()),
        "declines": weighted(StandardScaler(), False),
        "nested": make_pipeline(weighted(StandardScaler(), "other")),
        "gone": "drop",
    }
    model = make_pipeline(ViewUnion(steps), MetaConcatenator(), weighted(LogisticRegression()))
    metadata = {"sample_weight": WEIGHTS, "other": WEIGHTS[::-1]}
    for union in model.fit(X, Y, **metadata)[0], ViewUnion(steps).fit(X, **metadata):
        asks, declines, nested = union.transformers_.values()
        assert_allclose([asks.mean_, declines.mean_, nested[0].mean_], [[2.94], [1.5], [0.06]])
    folds = cross_validate(
        model,
        X,
        Y,
        cv=[([2, 3], [0, 1])],
        params=metadata,
        return_estimator=True,
        scoring=lambda *_: 0,
    )
    assert_allclose(folds["estimator"][0][0].transformers_["asks"].mean_, [293 / 98])


def test_a_view_that_has_not_chosen_is_an_error(routing):
    with pytest.raises(UnsetMetadataPassedError):
        ViewUnion({"a": StandardScaler()}).fit(X, sample_weight=WEIGHTS)


def test_transform_is_routed_too(routing):
    union = ViewUnion(
        {
            "a": Lengths().set_transform_request(factor=True),
            "b": Lengths().set_transform_request(factor=False),
        }
    )
    assert np.asarray(union.fit(["ab"]).transform(["abc"], factor=2)).tolist() == [[6, 3]]


def test_without_routing_every_view_is_fitted_with_all():
    union = ViewUnion({"a": StandardScaler()}).fit(X, sample_weight=WEIGHTS)
    assert_allclose(union.transformers_["a"].mean_, [2.94])
    with pytest.raises(ValueError, match="enable_metadata_routing"):
        union.transform(X, copy=True)


def test_the_weight_of_a_pair_holds_for_both_texts(routing):
    model = make_pipeline(PairFeaturizer(weighted(Lengths())), weighted(LogisticRegression()))
    model.fit([("a", "bbb"), ("cccccc", "dddddd")], [0, 1], sample_weight=[3, 1])
    assert model[0].encoder_.mean_ == 3
