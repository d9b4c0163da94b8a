"""Scoring each blind row once, under the classifier that is active when its turn comes."""

import asyncio
import logging
from collections.abc import Mapping

from triage_bot.bot.desk import Desk
from triage_bot.bot.store import Database, checks, state
from triage_bot.bot.store.labels import Label
from triage_bot.bot.trust import automating, trials
from triage_bot.classifier.answers import Answer
from triage_bot.classifier.engine import Classifier, would_decide
from triage_bot.classifier.learning.registry import text_key
from triage_bot.classifier.measuring.certification import Trial
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config

SCORED_UNTIL = "blind_scored_until"
BATCH = 20
IDLE_SECONDS = 1.0

Scored = tuple[Label, Mapping[str, Answer]]

log = logging.getLogger(__name__)


async def keep_up(desk: Desk) -> float:
    """Rows go to the model one at a time, so a customer's message never waits behind more than one of an import's."""
    if not (classifier := desk.answering.classifier):
        return IDLE_SECONDS
    frozen = desk.answering.frozen
    if await desk.store.read(automating.outdated, frozen):
        await desk.store.write(automating.suspend_outdated, frozen)
    scored: list[Scored] = []
    for row in await desk.store.read(unscored):
        if desk.answering.classifier is not classifier:
            break
        scored.append((row, await _answers(desk, classifier, row)))
    if scored:
        await desk.store.write(_record, desk.config, frozen, scored)
    if classifier.frozen == frozen:
        await asyncio.to_thread(classifier.record_certified, await desk.store.read(trials.certified, frozen))
    return 0 if scored else IDLE_SECONDS


def unscored(db: Database) -> list[Label]:
    return checks.rows_after(db, state.get(db, SCORED_UNTIL, 0), BATCH)


def is_unseen(classifier: Classifier, text: str) -> bool:
    """A text that the model learned from would flatter it."""
    return not (classifier.model.info and text_key(text) in classifier.model.info.held_out)


async def _answers(desk: Desk, classifier: Classifier, row: Label) -> Mapping[str, Answer]:
    """Empty for a row that cannot count."""
    if not is_unseen(classifier, row.text):
        return {}
    try:
        answers = (await desk.answering.classify(row.text)).answers
    except TriageError as error:
        log.warning("A blind row could not be read, and is left out", extra={"label": row.id, "why": str(error)})
        return {}
    return {name: answer for name, answer in answers.items() if row.labels.get(name) in answer.distribution}


def _record(db: Database, config: Config, frozen: str, scored: list[Scored]) -> None:
    standing, plan = trials.load(db, frozen), trials.plan_of(config)
    for row, answers in scored:
        checks.add_scores(db, {name: answer.best for name, answer in answers.items()}, row.labels)
        for name, answer in answers.items():
            if would_decide(answer):
                before = standing.get((name, answer.best), Trial())
                after = standing[name, answer.best] = plan.after(before, wrong=row.labels[name] != answer.best)
                if name == config.policy.route_by and after.certified != before.certified:
                    automating.follow_certificate(db, config, answer.best, after.certified)
        state.put(db, SCORED_UNTIL, row.id)
    trials.save(db, frozen, standing)
