"""One option's threshold: proposed on calibration rows, then tested on holdout rows in a fixed order."""

from dataclasses import dataclass

import numpy as np

from triage_bot.classifier.measuring.bounds import upper_bound, upper_bounds

PROPOSALS = 5


@dataclass(frozen=True)
class Guesses:
    """The rows on which one option was the most probable."""

    probabilities: np.ndarray
    wrong: np.ndarray


@dataclass(frozen=True)
class Trial:
    threshold: float
    decided: int
    errors: int
    bound: float
    passed: bool


def propose(calibration: Guesses, growth: float, confidence: float, floor: float) -> list[float]:
    """Five thresholds, narrowest first, for a holdout `growth` times the size of the calibration split.

    A first failure ends the test, so the first is the one with the best expected bound, which takes both enough rows
    and few errors. The rest step evenly from it, in log-odds, down to the floor.
    """
    order = np.argsort(-calibration.probabilities, kind="stable")
    order = order[calibration.probabilities[order] >= floor]
    if not len(order):
        return [floor]
    decided = np.arange(1, len(order) + 1)
    # One error more than was seen keeps a short lucky run from looking like the best region.
    expected = upper_bounds((np.cumsum(calibration.wrong[order]) + 1) * growth, (decided + 1) * growth, confidence)
    first = min(calibration.probabilities[order[expected.argmin()]], 1 - 1e-6)
    odds = np.geomspace(first / (1 - first), floor / (1 - floor), PROPOSALS)
    return (odds / (1 + odds)).round(6).tolist()


def try_in_order(proposals: list[float], holdout: Guesses, budget: float, confidence: float) -> Trial:
    """The widest proposal that passed before any failed or, if the first failed, that failure.

    Stopping at the first failure is what makes the confidence hold for the whole sequence.
    """
    kept = None
    for threshold in proposals:
        inside = holdout.probabilities >= threshold
        decided, errors = int(inside.sum()), int(holdout.wrong[inside].sum())
        bound = upper_bound(errors, decided, confidence)
        trial = Trial(threshold, decided, errors, bound, bound <= budget)
        if not trial.passed:
            return kept or trial
        kept = trial
    return trial
