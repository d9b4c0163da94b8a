"""Exact bounds on an error rate."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv


def upper_bounds(errors: ArrayLike, rows: ArrayLike, confidence: float) -> np.ndarray:
    """One-sided Clopper-Pearson."""
    errors, right = np.asarray(errors), np.subtract(rows, errors)
    return np.where(right > 0, betaincinv(errors + 1, np.maximum(right, 1e-9), confidence), 1.0)


def upper_bound(errors: int, rows: int, confidence: float = 0.95) -> float:
    return float(upper_bounds(errors, rows, confidence))
