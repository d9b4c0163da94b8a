"""Refit one question's head: a logistic correction to what the model already says, pulled towards no correction."""

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from triage_bot.classifier.maths import softmax
from triage_bot.classifier.readers import Reading

FOLDS = 5
EVIDENCE = 1.0  # the log-loss that a weaker pull must save
PULLS = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003)
DAMPING = 4.0  # directions with this many times the average spread start to shrink


@threadpool_limits.wrap(1)  # numpy and scipy each bring a thread pool, and on small steps the two only fight
def fit(reading: Reading, targets: np.ndarray, pull: float) -> dict[str, np.ndarray]:
    inputs = np.hstack([np.pad(part, ((0, 0), (0, 1)), constant_values=1) for part in reading.features.values()])
    wanted = np.eye(reading.prior.shape[1])[targets]
    shape = (wanted.shape[1], inputs.shape[1])
    damping = _damping(inputs, wanted)
    inputs = inputs @ damping

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        predicted = softmax(reading.prior + inputs @ flat.reshape(shape).T)
        gradient = ((predicted - wanted).T @ inputs).ravel() + pull * flat
        return _log_loss(predicted, targets) + pull / 2 * flat @ flat, gradient

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 200, "ftol": 1e-6})
    ends = np.cumsum([part.shape[1] + 1 for part in reading.features.values()])
    parts = np.split(best.x.reshape(shape) @ damping.T, ends[:-1], axis=1)
    return {space: np.ascontiguousarray(part) for space, part in zip(reading.features, parts, strict=True)}


def _damping(inputs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Shrinks the directions in which rows with the same label differ, so that a few rows do not teach their noise."""
    means = wanted.T @ inputs / wanted.sum(0).clip(1)[:, None]
    residuals = inputs - wanted @ means
    spread, directions = np.linalg.eigh(residuals.T @ residuals)
    return directions / np.sqrt(1 + spread.clip(0) / (DAMPING * spread.mean() + 1e-9))


def cross_validate(reading: Reading, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """The pull that predicts left-out rows best, and each row's probabilities when it was left out."""
    folds = np.empty(len(targets), dtype=int)
    shuffled = np.random.default_rng(0).permutation(len(targets))
    folds[shuffled[np.argsort(targets[shuffled], kind="stable")]] = np.arange(len(targets)) % FOLDS

    def left_out(pull: float) -> np.ndarray:
        predicted = np.empty_like(reading.prior)
        for fold in np.unique(folds):
            out = folds == fold
            predicted[out] = reading.take(out).probabilities(fit(reading.take(~out), targets[~out], pull))
        return predicted

    best = PULLS[0], left_out(PULLS[0])
    for pull in PULLS[1:]:
        predicted = left_out(pull)
        if _log_loss(predicted, targets) > _log_loss(best[1], targets) - EVIDENCE:
            break
        best = pull, predicted
    return best


def _log_loss(predicted: np.ndarray, targets: np.ndarray) -> float:
    return -np.log(predicted[np.arange(len(targets)), targets].clip(1e-300)).sum()
