import numpy as np
import pytest

from triage_bot.classifier.measuring.bounds import upper_bound
from triage_bot.classifier.measuring.thresholds import Guesses, propose, try_in_order

PUBLISHED = [(130, 0, 2.3), (109, 0, 2.7), (201, 1, 2.3), (181, 1, 2.6), (127, 0, 2.3)]
PUBLISHED += [(101, 0, 2.9), (133, 0, 2.2), (163, 1, 2.9), (185, 1, 2.5), (660, 3, 1.2)]


@pytest.mark.parametrize(("rows", "errors", "percent"), PUBLISHED)
def test_published_bounds(rows, errors, percent):
    assert round(100 * upper_bound(errors, rows), 1) == percent


def test_the_fewest_rows_that_can_pass():
    assert upper_bound(0, 59) <= 0.05 < upper_bound(0, 58)
    assert upper_bound(0, 99) <= 0.03 < upper_bound(0, 98)
    assert upper_bound(0, 0) == upper_bound(7, 7) == 1


def test_a_failure_ends_the_sequence_though_a_wider_region_would_pass():
    probabilities = np.repeat([0.99, 0.95, 0.9], [100, 10, 1000])
    holdout = Guesses(probabilities, probabilities == 0.95)
    assert try_in_order([0.9], holdout, 0.05, 0.95).passed
    assert try_in_order([0.99, 0.95, 0.9], holdout, 0.05, 0.95).threshold == 0.99
    assert not try_in_order([0.95, 0.9], holdout, 0.05, 0.95).passed


@pytest.mark.parametrize(("base", "slope", "least_passing"), [(0.0501, 0, 0), (0.0, 0.3, 0.5), (0.03, 0.2, 0)])
def test_the_guarantee_by_simulation(base, slope, least_passing):
    """Probabilities are uniform and a row is wrong with chance base + slope (1 - p), so a region's error is known."""
    rng = np.random.default_rng(0)

    def draw(rows):
        probabilities = rng.uniform(0.5, 1, rows)
        return Guesses(probabilities, rng.random(rows) < base + slope * (1 - probabilities))

    trials = [try_in_order(propose(draw(400), 2, 0.95, 0.5), draw(800), 0.05, 0.95) for _ in range(600)]
    assert np.mean([t.passed and base + slope * (1 - t.threshold) / 2 > 0.05 for t in trials]) <= 0.05
    assert np.mean([t.passed for t in trials]) >= least_passing
