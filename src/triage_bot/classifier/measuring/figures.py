"""A number with its 95% interval."""

from collections.abc import Iterator

import numpy as np

from triage_bot.classifier.measuring.bounds import upper_bound
from triage_bot.config.questions import Strict

TAIL = 0.025
RESAMPLES = 1_000


class Figure(Strict):
    value: float
    low: float
    high: float


class Share(Figure):
    count: int
    of: int


def share(hits: np.ndarray) -> Share | None:
    """The share that is true."""
    return counted(int(hits.sum()), len(hits))


def counted(count: int, of: int) -> Share | None:
    """With its exact (Clopper-Pearson) interval. None where there is nothing to count."""
    if not of:
        return None
    low, high = 1 - upper_bound(of - count, of, 1 - TAIL), upper_bound(count, of, 1 - TAIL)
    return Share(value=count / of, low=low, high=high, count=count, of=of)


def weightings(rows: int) -> Iterator[np.ndarray]:
    """How often each row counts: first once each, then in each bootstrap resample. The same on every call."""
    yield np.ones(rows)
    generator = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        yield np.bincount(generator.integers(rows, size=rows), minlength=rows).astype(float)


def bootstrapped(values: np.ndarray) -> Figure | None:
    """From a statistic under each of `weightings`. The interval takes in the value, which a biased one may miss."""
    if np.isnan(value := values[0]):
        return None
    low, high = np.nanquantile(values, [TAIL, 1 - TAIL])
    return Figure(value=value, low=min(low, value), high=max(high, value))
