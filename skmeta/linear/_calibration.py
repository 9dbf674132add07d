"""From held-out scores to probabilities and thresholds."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

# Slopes are drawn towards a usual one and offsets towards 0, in case the rows are few.
_USUAL_SLOPE, _SLOPE_PULL, _OFFSET_PULL, _CLASS_PULL = 3.0, 2.0, 0.5, 8.0


class Calibration(NamedTuple):
    """``slope * scores + offset`` are logits, whose negative log-likelihood is ``loss``."""

    slope: np.ndarray
    offset: np.ndarray
    loss: float
    #: The derivative of the loss by each score.
    errors: np.ndarray


def _soften(is_positive: np.ndarray, n_outcomes: int) -> np.ndarray:
    """Return targets that allow for one more row, of any outcome: few rows prove no certainty."""
    return (len(is_positive) * is_positive + 1 / n_outcomes) / (len(is_positive) + 1)


def fit_softmax(scores: np.ndarray, is_positive: np.ndarray, weights: np.ndarray) -> Calibration:
    """Give classes that exclude each other one slope, and an offset each."""
    if not len(scores):
        # The more classes there are, the less a machine's score stands out from the others'.
        slope = np.array([_USUAL_SLOPE * np.log(scores.shape[1])])
        return Calibration(slope, np.zeros(scores.shape[1]), 0.0, scores)
    pulls = np.array([_SLOPE_PULL] + [_CLASS_PULL] * scores.shape[1])
    targets = _soften(is_positive, scores.shape[1])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = _USUAL_SLOPE * np.exp(values[0]) * scores
        logs = scaled + values[1:]
        logs -= logs.max(axis=1, keepdims=True)
        errors = np.exp(logs)
        totals = errors.sum(axis=1, keepdims=True)
        logs -= np.log(totals)
        errors /= totals
        errors -= targets
        gradient = np.append(weights @ np.einsum("ij,ij->i", errors, scaled), weights @ errors)
        likelihood = weights @ np.einsum("ij,ij->i", logs, targets)
        return pulls @ values**2 - likelihood, gradient + 2 * pulls * values

    bounds = [(-5, 5)] + [(None, None)] * scores.shape[1]
    best = minimize(loss, 0 * pulls, jac=True, bounds=bounds, options={"ftol": 1e-6})
    slope, offset = _USUAL_SLOPE * np.exp(best.x[:1]), best.x[1:]
    errors = softmax(slope * scores + offset, axis=1) - targets
    return Calibration(slope, offset, best.fun, weights[:, None] * errors * slope)


def fit_sigmoids(scores: np.ndarray, is_positive: np.ndarray, weights: np.ndarray) -> Calibration:
    """Give each column a slope and an offset of its own (Platt 1999), by Fisher scoring."""
    pulls, targets = 2 * np.array([_SLOPE_PULL, _OFFSET_PULL]), _soften(is_positive, 2)
    values = np.zeros((scores.shape[1], 2))  # the logarithm of the slope's ratio, and the offset
    for _ in range(50):
        scaled = _USUAL_SLOPE * np.exp(values[:, 0]) * scores
        chances = expit(scaled + values[:, 1])
        errors, spreads = chances - targets, chances * (1 - chances)
        gradient = np.column_stack([weights @ (errors * scaled), weights @ errors]) + pulls * values
        moments = [weights @ (spreads * scaled**power) for power in (2, 1, 1, 0)]
        curvature = np.column_stack(moments).reshape(-1, 2, 2) + np.diag(pulls)
        steps = np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
        values -= steps / np.maximum(2 * np.abs(steps).max(axis=1, keepdims=True), 1)
        if np.abs(steps).max() < 1e-3:
            break
    slope, offset = _USUAL_SLOPE * np.exp(values[:, 0]), values[:, 1]
    logits = slope * scores + offset
    losses = weights @ (np.logaddexp(0, logits) - targets * logits)
    errors = weights[:, None] * (expit(logits) - targets) * slope
    return Calibration(slope, offset, losses.sum() + (values**2 @ pulls).sum() / 2, errors)


def tune_thresholds(
    chances: np.ndarray, is_positive: np.ndarray, weights: np.ndarray, label_weights: np.ndarray
) -> np.ndarray:
    """Return for each label the probability above which to predict it, for the best F1.

    For calibrated probabilities that is half of the best F1 (Lipton et al. 2014), which varies
    far less from sample to sample than the place where the best F1 is reached.
    """
    thresholds = []
    for column, truth, label_weight in zip(chances.T, is_positive.T, label_weights, strict=True):
        own = np.where(truth, label_weight, 1) * weights
        order = np.argsort(-column)
        hits = np.cumsum((own * truth)[order])
        best = (2 * hits / np.maximum(np.cumsum(own[order]) + own @ truth, 1e-30)).max(initial=0)
        # As if one more example had been seen, and found without fail.
        thresholds.append((best * truth.sum() + 1) / (truth.sum() + 1) / 2)
    return np.array(thresholds)
