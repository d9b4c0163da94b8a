"""Qualification: where each option of a model may decide, measured on the runtime that serves."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from triage_bot.classifier.answers import Answer, make_answer
from triage_bot.classifier.bank import bank_rows
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.languages import Lane
from triage_bot.classifier.learning.registry import text_key
from triage_bot.classifier.measuring.thresholds import Guesses, Trial, propose, try_in_order
from triage_bot.classifier.model import Model, by_lane
from triage_bot.classifier.policy import decide
from triage_bot.classifier.rows import Row
from triage_bot.config.settings import Config

BANK_FLOOR = 0.93  # real text is never quite like the bank, so no threshold proposed on it goes lower
OWN_FLOOR = 0.5


@dataclass(frozen=True)
class Settled:
    rows: int
    unsafe: int


@dataclass(frozen=True)
class Qualification:
    trials: dict[str, dict[str, Trial]]
    """By question, then option."""
    holdout: Sequence[Row]
    distributions: dict[str, list[dict[str, float]]]

    @property
    def thresholds(self) -> dict[str, dict[str, float]]:
        return {name: {o: t.threshold for o, t in trials.items() if t.passed} for name, trials in self.trials.items()}

    def labelled(self, question: str) -> int:
        return sum(row.labels.get(question) in self.trials[question] for row in self.holdout)

    def decided(self, question: str) -> int:
        return sum(trial.decided for trial in self.trials[question].values() if trial.passed)

    def settled(self, config: Config, with_model: bool) -> Settled:
        """Holdout rows that the policy gives a team or a flag, and those where one of these differs from a label."""
        thresholds = self.thresholds if with_model else {}
        settled = unsafe = 0
        for index, row in enumerate(self.holdout):
            answers = {name: self._answer(config, name, index, thresholds.get(name, {})) for name in self.trials}
            verdict = decide(answers, config)
            said = verdict.flags | ({config.policy.route_by or "": verdict.team} if verdict.team else {})
            if verdict.quiet:  # it also says that nothing else needs a person
                said |= {name: answer.best for name, answer in answers.items()}
            settled += bool(said)
            unsafe += any(row.labels.get(name, option) != option for name, option in said.items())
        return Settled(settled, unsafe)

    def _answer(self, config: Config, name: str, index: int, thresholds: dict[str, float]) -> Answer:
        question = config.questions[name]
        distribution = {option: self.distributions[name][index][option] for option in question.options}
        answer = make_answer(question, distribution, None)
        clears = distribution[answer.best] >= thresholds.get(answer.best, np.inf)
        return answer if clears else make_answer(question, distribution, "below_threshold")


def qualify_on_bank(model: Model, config: Config, lane: Lane) -> Qualification:
    calibration, holdout = (
        [replace(row, labels=model.renames.labels(row.labels)) for row in bank_rows(lane, split)]
        for split in ("calibration", "holdout")
    )
    questions = [name for name, binding in model.bindings.items() if binding.head]
    return _qualify(model, config, lane, questions, calibration, holdout, on_bank=True)


def qualify_on_rows(model: Model, config: Config, rows: Sequence[Row]) -> dict[Lane, Qualification]:
    """On a team's own rows, of which a seeded third propose and the rest test. Rows it learned from prove nothing."""
    learned = model.info.held_out if model.info else {}
    rows = list({key: row for row in rows if (key := text_key(row.text)) not in learned}.values())
    outcomes = {}
    for lane, indices in by_lane({index: clean(row.text) for index, row in enumerate(rows)}):
        shuffled = random.Random(0).sample([rows[index] for index in indices], len(indices))
        questions = [name for name in model.bindings if any(name in row.labels for row in shuffled)]
        if lane and questions and (third := len(shuffled) // 3):
            outcomes[lane] = _qualify(model, config, lane, questions, shuffled[:third], shuffled[third:], on_bank=False)
    return outcomes


def _qualify(
    model: Model,
    config: Config,
    lane: Lane,
    questions: list[str],
    calibration: Sequence[Row],
    holdout: Sequence[Row],
    on_bank: bool,
) -> Qualification:
    rows = [*calibration, *holdout]
    bindings = {name: model.bindings[name] for name in questions}
    probabilities = model.probabilities([clean(row.text) for row in rows], lane, bindings, remember=on_bank)
    held = np.arange(len(rows)) >= len(calibration)
    budget, confidence = config.model.budget, config.model.confidence
    growth, floor = len(holdout) / len(calibration), BANK_FLOOR if on_bank else OWN_FLOOR

    trials: dict[str, dict[str, Trial]] = {name: {} for name in questions}
    for name, binding in bindings.items():
        labels = np.array([row.labels.get(name, "") for row in rows])
        top, best = probabilities[name].max(1), np.array(binding.options)[probabilities[name].argmax(1)]
        for option in config.questions[name].options:
            mine = (best == option) & np.isin(labels, binding.options)
            early, late = (Guesses(top[part], labels[part] != option) for part in (mine & ~held, mine & held))
            trials[name][option] = try_in_order(propose(early, growth, confidence, floor), late, budget, confidence)
    distributions = {
        name: [dict(zip(binding.options, row, strict=True)) for row in probabilities[name][held].tolist()]
        for name, binding in bindings.items()
    }
    return Qualification(trials, holdout, distributions)
