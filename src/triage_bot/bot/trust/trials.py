"""Where each option stands, kept apart for each frozen classifier so that no row can speak for two of them."""

from dataclasses import astuple

from triage_bot.bot.store import Database, state
from triage_bot.classifier.measuring.certification import Plan, Trial
from triage_bot.config.settings import Config

Trials = dict[tuple[str, str], Trial]
"""By question and option."""


def plan_of(config: Config) -> Plan:
    return Plan(config.model.budget, config.model.confidence)


def load(db: Database, frozen: str) -> Trials:
    return {(question, option): Trial(*rest) for question, option, *rest in state.get(db, f"trials:{frozen}", [])}


def save(db: Database, frozen: str, trials: Trials) -> None:
    state.put(db, f"trials:{frozen}", [[*pair, *astuple(trial)] for pair, trial in trials.items()])


def certified(db: Database, frozen: str) -> list[tuple[str, str]]:
    return [pair for pair, trial in load(db, frozen).items() if trial.certified]
