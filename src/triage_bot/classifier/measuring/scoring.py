"""Probabilities against labels, with abstention ignored."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from triage_bot.classifier.answers import most_probable
from triage_bot.classifier.rows import Row
from triage_bot.config.questions import Noul, Question

BINS = 10
Distributions = Mapping[str, Sequence[Mapping[str, float]]]
"""By question, then row: the probability of each option."""


class Scored:
    """One question on the rows that have its label. Each statistic takes a weight for each of those rows."""

    def __init__(
        self, name: str, question: Question, rows: Sequence[Row], distributions: Sequence[Mapping[str, float]]
    ) -> None:
        self.question, self.options = question, question.options
        place = {option: index for index, option in enumerate(self.options)}
        self.kept = np.array([index for index, row in enumerate(rows) if row.labels.get(name) in place], dtype=int)
        given = [distributions[index] for index in self.kept]
        self.truth = np.array([place[rows[index].labels[name]] for index in self.kept], dtype=int)
        self.guess = np.array([place[most_probable(found)] for found in given], dtype=int)
        self.probabilities = np.array([[found[o] for o in place] for found in given]).reshape(-1, len(place))
        self.top, self.right = self.probabilities.max(1), self.truth == self.guess
        self.bins = np.minimum((self.top * BINS).astype(int), BINS - 1)

    def confusion(self, weights: np.ndarray | None = None) -> np.ndarray:
        """[label, guess]"""
        size = len(self.options)
        return np.bincount(self.truth * size + self.guess, weights, size * size).reshape(size, size)

    def f1(self, weights: np.ndarray | None = None) -> float:
        """Of `true` for a noul; otherwise the mean over the options that occur as a label or a guess. NaN with none."""
        confusion = self.confusion(weights)
        seen = confusion.sum(0) + confusion.sum(1)
        counted = seen > 0
        if isinstance(self.question, Noul):
            counted[self.options.index("false")] = False
        return defined_mean(2 * confusion.diagonal()[counted] / seen[counted])

    def ece(self, weights: np.ndarray) -> float:
        return np.abs(np.bincount(self.bins, weights * (self.right - self.top))).sum() / weights.sum()

    def squared_errors(self) -> np.ndarray:
        """Brier's: of P(true) for a noul, and otherwise summed over the options."""
        errors = ((self.probabilities - np.eye(len(self.options))[self.truth]) ** 2).sum(1)
        return errors / 2 if isinstance(self.question, Noul) else errors

    def level_errors(self) -> np.ndarray:
        """How far a score's expected level is from the label."""
        return np.abs(self.probabilities @ np.arange(len(self.options)) - self.truth)


def defined_mean(values: Iterable[float]) -> float:
    defined = [value for value in values if not np.isnan(value)]
    return float(sum(defined) / len(defined)) if defined else np.nan


def mean_f1(rows: Sequence[Row], questions: Mapping[str, Question], distributions: Distributions) -> float:
    """The mean over the questions of each one's F1, for any model that gives probabilities."""
    return defined_mean(Scored(name, questions[name], rows, found).f1() for name, found in distributions.items())
