"""Where a request stands: routed, taken, dismissed. Each function runs inside one transaction."""

import time

from triage_bot.bot import cases
from triage_bot.bot.cases import Case
from triage_bot.bot.store import Database, outbox, requests
from triage_bot.bot.store.outbox import Priority
from triage_bot.bot.store.requests import AUTOMATIC, Request, State
from triage_bot.config.settings import Config

CARD, HANDOFF, REMINDER = "card", "handoff", "reminder"


def settle(db: Database, config: Config, request: int) -> None:
    """After any change: work out the request's state, and have its Slack messages follow."""
    case = cases.load(db, config, request)
    if not case or not case.request.classified:
        return
    row, state = case.request, _state(case)
    remind_at = None
    if state == State.UNOWNED and row.routed_at and not outbox.get(db, _key(REMINDER, row)):
        minutes = config.timing.blocker_remind_minutes if case.is_blocker else config.timing.remind_minutes
        remind_at = row.routed_at + 60 * minutes
    Request.update(db, request, state=state, remind_at=remind_at)

    outbox.touch(db, request)
    priority = Priority.QUIET if state == State.QUIET else Priority.NORMAL
    if case.is_blocker or case.verdict.alerts or case.reply_alerts:
        priority = Priority.URGENT
    place, thread_ts = (row.channel, row.thread_ts) if row.in_thread else (outbox.FEED, None)
    outbox.want(db, f"{CARD}:{request}", CARD, request=request, place=place, thread_ts=thread_ts, priority=priority)
    if row.team in config.routes and row.routed_at:
        _tell_team(db, HANDOFF, row, priority)


def may_route(request: Request, who: str) -> bool:
    """The first click wins. Only the same person, or anyone after Change or the bot, can overrule it."""
    return bool(request.reopened) or (request.routed_by or request.dismissed_by) in (None, AUTOMATIC, who)


def route(db: Database, config: Config, request: Request, team: str, who: str) -> None:
    Request.update(db, request.id, reopened=False, dismissed_by=None)
    if team != request.team:
        Request.update(db, request.id, team=team, routed_by=who, routed_at=time.time())
        if request.team:
            Request.update(db, request.id, owner=None, taken_at=None)
    settle(db, config, request.id)


def dismiss(db: Database, config: Config, request: int, who: str) -> Case:
    if may_route(cases.require(db, config, request).request, who):
        Request.update(db, request, dismissed_by=who, reopened=False, team=None, routed_by=None, routed_at=None)
        Request.update(db, request, owner=None, taken_at=None)
        settle(db, config, request)
    return cases.require(db, config, request)


def reopen(db: Database, config: Config, request: int, reopened: bool) -> None:
    cases.require(db, config, request)
    Request.update(db, request, reopened=reopened)
    settle(db, config, request)


def take(db: Database, config: Config, request: int, who: str, team: str | None = None) -> Case:
    """The first to take it owns it. `team` is that of the handoff, which may have been retracted since."""
    row = cases.require(db, config, request).request
    if not row.owner and team in (None, row.team):
        Request.update(db, request, owner=who, taken_at=time.time())
        settle(db, config, request)
    return cases.require(db, config, request)


def remind(db: Database) -> None:
    for request in requests.due_reminders(db):
        Request.update(db, request.id, remind_at=None)
        _tell_team(db, REMINDER, request, Priority.NORMAL)


def _state(case: Case) -> State:
    request, config = case.request, case.config
    if request.dismissed_by:
        return State.DISMISSED
    if request.team:
        return State.UNOWNED if request.team in config.routes and not request.owner else State.DONE
    if case.verdict.quiet and not (case.reply_alerts or case.is_blocker):
        return State.QUIET
    if config.teams:
        return State.UNROUTED
    return State.DONE if request.owner else State.UNOWNED


def _key(kind: str, request: Request) -> str:
    """Each routing has its own handoff and its own one reminder."""
    return f"{kind}:{request.id}:{request.routed_at}"


def _tell_team(db: Database, kind: str, request: Request, priority: Priority) -> None:
    place, data = f"{outbox.TEAM}{request.team}", {"routed_at": request.routed_at}
    outbox.want(db, _key(kind, request), kind, request=request.id, data=data, place=place, priority=priority)
