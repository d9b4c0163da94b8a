"""Certifying one option on randomly drawn rows as they arrive, and taking that back when it drifts.

Retesting after every row would let luck through, so the tests come at fixed sizes: 80, 160, 320 and so on, by default.
The first two spend a third of the risk each, and every later one half as much as the last, which sums to the whole.
A certified option is then watched by a CUSUM, in which a long good history earns no credit against new mistakes.
"""

import math
from dataclasses import dataclass, replace
from itertools import count

DRIFT_ODDS = 100
"""Revoke once some run of the latest rows is this much likelier at three times the budget than at the budget."""


@dataclass(frozen=True)
class Trial:
    """Where one option of one frozen classifier stands."""

    checks: int = 0
    wrong: int = 0
    tests: int = 0
    """How many have been spent. A revocation forgets the rows but not these, so starting over adds no risk."""
    certified: bool = False
    drift: float = 0
    revoked: bool = False


@dataclass(frozen=True)
class Plan:
    budget: float
    confidence: float

    def after(self, trial: Trial, wrong: bool) -> Trial:
        """The trial with one more row."""
        trial = replace(trial, checks=trial.checks + 1, wrong=trial.wrong + wrong)
        if trial.certified:
            drift = max(0, trial.drift + self._evidence(wrong))
            return (
                replace(trial, drift=drift) if drift < math.log(DRIFT_ODDS) else Trial(tests=trial.tests, revoked=True)
            )
        if trial.checks < self.size(trial.tests):
            return trial
        return replace(trial, tests=trial.tests + 1, certified=self._passes(trial.wrong, trial.tests))

    def size(self, test: int) -> int:
        """The first is the fewest rows that pass if none is wrong."""
        return math.ceil(math.log(self._risk(0)) / math.log1p(-self.budget)) * 2**test

    def goal(self, trial: Trial) -> int:
        """The size of the first test that the mistakes so far do not already rule out."""
        return self.size(next(test for test in count(trial.tests) if self._passes(trial.wrong, test)))

    def _risk(self, test: int) -> float:
        return (1 - self.confidence) / 3 / 2 ** max(0, test - 1)

    def _passes(self, wrong: int, test: int) -> bool:
        if not wrong:
            return True
        from triage_bot.classifier.measuring.bounds import upper_bound  # scipy would slow every start

        return upper_bound(wrong, self.size(test), 1 - self._risk(test)) <= self.budget

    def _evidence(self, wrong: bool) -> float:
        drifted = min(3 * self.budget, (1 + self.budget) / 2)
        return math.log(drifted / self.budget if wrong else (1 - drifted) / (1 - self.budget))
