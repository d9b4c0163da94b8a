"""What a click or a form teaches. A row holds only what the person gave; nothing is filled in from the model."""

import time
from collections.abc import Mapping
from typing import Any

from triage_bot.bot import cases, routing
from triage_bot.bot.cases import Case
from triage_bot.bot.store import Database, labels
from triage_bot.bot.store.requests import Problem
from triage_bot.classifier.answers import Answer
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import RUBRIC_VERSION, Config


def kind_of(given: Mapping[str, str], answers: Mapping[str, Answer]) -> str:
    agrees = all(name in answers and answers[name].best == option for name, option in given.items())
    return "confirmation" if agrees else "correction"


def pick_team(
    db: Database, config: Config, request: int, team: str, who: str, *, teach: bool = True, overrule: bool = False
) -> Case:
    """A click that comes second routes nothing, but is still kept as that person's label."""
    case, route_by = cases.require(db, config, request), config.policy.route_by or ""
    check(config, {route_by: team})
    if teach:
        earlier = case.label_by(who)
        if earlier and earlier.text == case.text:
            _save(db, case, who, earlier.labels | {route_by: team}, earlier.reason)
        else:
            _save(db, case, who, {route_by: team}, None)
    return _apply(db, case, team, who, overrule)


def edit_labels(
    db: Database, config: Config, request: int, given: dict[str, str], reason: str | None, who: str
) -> Case:
    case = cases.require(db, config, request)
    check(config, given)
    if not given:
        raise TriageError("Answer at least one question.")
    _save(db, case, who, given, reason)
    return _apply(db, case, given.get(config.policy.route_by or ""), who, overrule=False)


def check(config: Config, given: Mapping[str, str]) -> None:
    for name, option in given.items():
        if not config.has(name, option):
            raise TriageError("That choice is no longer in the config. Open Edit labels again for the current ones.")


def columns_of(case: Case, given: dict[str, str], reason: str | None = None) -> dict[str, Any]:
    return {
        "text": case.text,
        "author": case.messages[0].author,
        "labels": given,
        "reason": reason,
        "at": time.time(),
        "status": "candidate",
        "kind": kind_of(given, case.answers),
        "prediction": case.request.prediction,
        "model": case.request.model,
        "rubric": RUBRIC_VERSION,
    }


def _apply(db: Database, case: Case, team: str | None, who: str, overrule: bool) -> Case:
    if team and (overrule or routing.may_route(case.request, who)):
        routing.route(db, case.config, case.request, team, who)
    else:
        routing.settle(db, case.config, case.request.id)
    return cases.require(db, case.config, case.request.id)


def _save(db: Database, case: Case, who: str, given: dict[str, str], reason: str | None) -> None:
    request, earlier = case.request, case.label_by(who)
    if not case.text or request.problem in (Problem.NO_WORDS, Problem.TOO_LONG):
        return  # the model could never learn from it
    if earlier and (earlier.labels, earlier.reason, earlier.text) == (given, reason, case.text):
        return
    columns = columns_of(case, given, reason)
    if earlier:
        labels.change(db, earlier.id, "changed", who, **columns)
    else:
        labels.add(db, "given", who, request=request.id, who=who, **columns)
