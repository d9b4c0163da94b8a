"""Keeping the store and the config in agreement when the questions change."""

import shlex
from collections import Counter
from pathlib import Path

from triage_bot.bot.blocks.kit import count
from triage_bot.bot.data.home import has_database
from triage_bot.bot.store import Database, names, open_database, outbox, requests, state
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config

TEAMS = "teams"
REFRESHED = 50  # of each open state; more would hold up the updates that follow clicks


def disagreements(db: Database, config: Config) -> list[str]:
    """Each stored question or option that the config neither has nor retires, with its fixes."""
    unknown = Counter[str]()
    for (question, option), number in names.answers_given(db, usable=True).items():
        name = f"{question}.{option}"
        if not config.has(question, option) and not {question, name} & set(config.labels.retired):
            unknown[name if question in config.questions else question] += number
    return [_fixes(name, number) for name, number in sorted(unknown.items())]


def disagreements_in(home: Path, config: Config) -> list[str]:
    if not has_database(home):
        return []
    with open_database(home) as db:
        return disagreements(db, config)


def begin(db: Database, config: Config) -> None:
    """Refuse a config that would drop labels unnoticed. If the teams changed, open cards get today's buttons."""
    if problems := disagreements(db, config):
        raise TriageError("\n".join(problems))
    if state.get(db, TEAMS) != config.teams:
        state.put(db, TEAMS, config.teams)
        for wanted in requests.OPEN:
            for request in requests.newest(db, wanted, REFRESHED):
                outbox.touch(db, request.id)


def _fixes(name: str, number: int) -> str:
    question, dot, _ = name.partition(".")
    command = shlex.join(["triage-bot", "labels", "rename", name, f"{question}.NEW" if dot else "NEW"])
    return (
        f"{name} is in {count(number, 'stored label')} but not in the config. If it was renamed or merged, run "
        f'`{command}`. To keep its labels unused, add "{name}" to retired = [...] under [labels].'
    )
