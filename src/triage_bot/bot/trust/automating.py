"""Auto-routing: for one certified team at a time, on a lead's word, and only under the classifier they said it of."""

import time

from triage_bot.bot import cases, routing
from triage_bot.bot.blocks.kit import escape
from triage_bot.bot.blocks.wording import promise, team_name
from triage_bot.bot.store import Database, outbox, state
from triage_bot.bot.store.requests import AUTOMATIC, State
from triage_bot.bot.trust import trials
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import words
from triage_bot.config.settings import Config

SWITCHES = "auto_routing"
SUSPENDED = "Its cards wait for a click again. Once it is ready, a lead can switch it back on in the bot's Home."


def switches(db: Database) -> dict[str, str]:
    """The teams that are switched on, each with the frozen classifier that it was switched on for."""
    return state.get(db, SWITCHES, {})


def switch_on(db: Database, config: Config, frozen: str, team: str, name: str) -> None:
    if not frozen:
        raise TriageError("The model has not loaded, so nothing can be auto-routed. Try again once it has.")
    if (config.policy.route_by, team) not in trials.certified(db, frozen):
        raise TriageError(f"{words(team)} is not ready under the current model, so it cannot be auto-routed yet.")
    if team not in config.routes:
        raise TriageError(f"{words(team)} has no channel, so nobody would be told. Give it one under [routes].")
    if switches(db).get(team) != frozen:
        state.put(db, SWITCHES, switches(db) | {team: frozen})
        _announce(db, team, f"{escape(name)} switched on auto-routing for {team_name(team)}. Blind checks carry on.")


def switch_off(db: Database, team: str, name: str) -> None:
    _stop(db, team, f"{escape(name)} switched off auto-routing for {team_name(team)}.")


def follow_certificate(db: Database, config: Config, team: str, certified: bool) -> None:
    if not certified:
        _suspend(db, team, "the latest blind checks found too many mistakes")
    elif team in config.routes:
        ready = f"*{team_name(team)} is ready:* {promise(config)} in blind checks."
        _announce(db, team, f"{ready} A lead can switch on auto-routing in the bot's Home.")


def outdated(db: Database, frozen: str) -> list[str]:
    return [team for team, trusted in switches(db).items() if trusted != frozen]


def suspend_outdated(db: Database, frozen: str) -> None:
    for team in outdated(db, frozen):
        _suspend(db, team, "the model or its thresholds changed")


def route_if_trusted(db: Database, config: Config, request: int, frozen: str) -> None:
    """`frozen` gave the request's answers. Whatever a person has touched is left to them, and no label is made."""
    on = switches(db)
    if not on or state.get(db, state.PAUSED) or not (case := cases.load(db, config, request)):
        return
    row, team = case.request, case.verdict.team
    untouched = row.state in (State.NEW, State.UNROUTED, State.QUIET) and not (row.reopened or row.owner or case.labels)
    trusted = team in config.routes and on.get(team) == frozen and case.answers[config.policy.route_by or ""].certified
    if team and trusted and untouched and not case.verdict.quiet:
        routing.route(db, config, row, team, AUTOMATIC)


def _suspend(db: Database, team: str, why: str) -> None:
    _stop(db, team, f"*Auto-routing for {team_name(team)} is suspended:* {why}. {SUSPENDED}")


def _stop(db: Database, team: str, notice: str) -> None:
    on = switches(db)
    if on.pop(team, None):
        state.put(db, SWITCHES, on)
        _announce(db, team, notice)


def _announce(db: Database, team: str, notice: str) -> None:
    outbox.notify(db, f"auto:{team}:{time.time()}", notice)
