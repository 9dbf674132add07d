"""The network that predicts numbers."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from skmeta._utils.estimators import all_or_nothing
from skmeta.mlp._network import (
    squared_error,
)
from skmeta.mlp._samples import Samples
from skmeta.mlp._training import X_FORMAT, BaseDropoutMLP, check_weights


class DropoutMLPRegressor(MultiOutputMixin, RegressorMixin, BaseDropoutMLP):
    """A regressor of dropout, a hidden layer, dropout and a linear output, trained by Adam.

    It minimises the squared error of the standardised targets, in float32. Equal samples are
    merged into one of their total weight, so a weight means exactly what repeating a row means,
    and the order of the rows changes nothing.

    Read more in :doc:`/text`.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int, default=(100,)
        The width of each hidden layer.
    activation : {"logistic", "tanh", "relu"}, default="logistic"
        The function of the hidden layers.
    dropout : float or (float, float), default=0.2
        The share of values that is dropped in training: one rate, or (input, hidden).
    alpha : float, default=1e-4
        The strength of the L2 penalty, as in scikit-learn's networks.
    standardize : bool, default=True
        Whether to scale each feature to mean 0 and variance 1 or, if ``X`` is sparse, to a
        largest magnitude of 1.
    learning_rate_init : float, default=0.005
        Adam's step size. With sparse input, a step updates only the features in its batch.
    batch_size : int or "auto", default="auto"
        The samples in a step. ``"auto"`` is a 25th of the samples, between 8 and 200.
    max_iter : int, default=200
        The most epochs.
    early_stopping : bool, default=True
        Whether to watch the loss on ``X_val`` or on held-out samples, and keep the best epoch.
        Otherwise, or if fewer than 20 samples would be held out, the training loss is watched.
    validation_fraction : float, default=0.1
        The share of the samples that is held out when no ``X_val`` is given.
    n_iter_no_change : int, default=10
        Training stops after so many epochs without improvement.
    tol : float, default=1e-4
        The least fall of the loss that counts as an improvement.
    random_state : int, RandomState instance or None, default=None
        Seeds the split, the initial weights, the batches and the dropout.

    Attributes
    ----------
    coefs_, intercepts_ : list of ndarray
        The weights and biases of each layer: a running mean over the last epochs. The first
        layer takes ``(X - offset_) / scale_``.
    offset_, scale_ : ndarray of shape (n_features,)
        The scaling of the features.
    loss_curve_ : list of float
        The mean training loss in each epoch, with dropout.
    validation_loss_curve_ : list of float
        The mean validation loss after each epoch; empty if there was no validation set.
    n_iter_ : int
        The number of epochs that were run.
    n_features_in_ : int
        The number of features seen in ``fit``.
    feature_names_in_ : ndarray of str
        Their names, if ``X`` had any.
    target_offset_, target_scale_ : float or ndarray of shape (n_targets,)
        The mean and the standard deviation of the targets.

    Examples
    --------
    >>> from sklearn.datasets import make_regression
    >>> from skmeta import DropoutMLPRegressor
    >>> X, y = make_regression(500, 20, random_state=0)
    >>> bool(DropoutMLPRegressor(random_state=0).fit(X, y).score(X, y) > 0.9)
    True
    """

    @all_or_nothing
    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> Self:
        """Train the network.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The features.
        y : array-like of shape (n_samples,) or (n_samples, n_targets)
            The targets.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            The weight of each sample.
        X_val : array-like, sparse matrix or None, default=None
            Samples for early stopping, in place of a held-out part of ``X``.
        y_val : array-like or None, default=None
            Their targets.
        sample_weight_val : array-like or None, default=None
            Their weights.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._check_params(X_val, y_val, sample_weight_val)
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True, **X_FORMAT)
        y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        samples = Samples.distinct(X, y, check_weights(sample_weight, len(y)))
        offset = np.average(samples.targets, 0, samples.weights)
        variance = np.average((samples.targets - offset) ** 2, 0, samples.weights)
        self.target_offset_, self.target_scale_ = offset, np.sqrt(variance)
        samples = replace(samples, targets=self._standardized(samples.targets))
        validation = None
        if X_val is not None:
            y_val = check_array(y_val, ensure_2d=False, dtype=np.float64, input_name="y_val")
            validation = self._validation_rows(X_val, y_val, y.shape[1:], sample_weight_val)
            validation = replace(validation, targets=self._standardized(y_val))
        self._train(samples, validation, np.size(offset), squared_error, stratify=False)
        return self

    def _standardized(self, y: np.ndarray) -> np.ndarray:
        scale = np.where(self.target_scale_ > 0, self.target_scale_, 1)
        return ((y - self.target_offset_) / scale).astype(np.float32).reshape(len(y), -1)

    def predict(self, X: Any) -> np.ndarray:
        """Return the predicted targets.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The features.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_targets)
            Shaped as the targets were in ``fit``.
        """
        outputs = self._outputs(X).astype(np.float64)
        shaped = outputs.reshape(len(outputs), *np.shape(self.target_offset_))
        return shaped * self.target_scale_ + self.target_offset_
