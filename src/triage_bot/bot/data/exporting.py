"""Labels as rows of a file, each with an id by which it is known when it comes back."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from triage_bot.bot import cases
from triage_bot.bot.data.masking import mask
from triage_bot.bot.store import Database, open_database, revisions, sweeps, transaction
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.revisions import Revision
from triage_bot.classifier.files import fingerprint
from triage_bot.classifier.rows import Row
from triage_bot.classifier.tables import format_of, write_records
from triage_bot.config.questions import folded
from triage_bot.config.settings import Config

ROW_ID = re.compile(r"label-(\d{1,15})-[0-9a-f]{16}")


def row_id(revision: Revision) -> str:
    """It names one state of one label. The time of that change makes it mean nothing in any other database."""
    return f"label-{revision.label}-{fingerprint(revision.id, revision.label, revision.at)}"


def exported_as(db: Database, identifier: str) -> Revision | None:
    """What a row said when it was exported, if it was exported from this database."""
    found = ROW_ID.fullmatch(identifier)
    history = revisions.of_label(db, int(found[1])) if found else []
    return next((revision for revision in history if row_id(revision) == identifier), None)


def heading(config: Config, column: str) -> str:
    """A question may itself be called "status" or "reason"."""
    taken = {folded(word) for name, question in config.questions.items() for word in (name, question.label)}
    while folded(column) in taken:
        column = f"label_{column}"
    return column


def export(config: Config, home: Path, status: str | None, target: Path | IO[bytes]) -> int:
    """Write the rows of one status, or of all, and count them."""
    flat = isinstance(target, Path) and format_of(target) != "jsonl"
    headings = [
        heading(config, name) for name in ("status", "kind", "who", "when", "reason", "prediction", "model", "rubric")
    ]
    written = 0

    def records(db: Database) -> Iterator[dict[str, object]]:
        nonlocal written
        for label in sweeps.every_label(db, status):
            written += 1
            row = Row(row_id(revisions.of_label(db, label.id)[-1]), mask(label.text), label.labels)
            when = datetime.fromtimestamp(label.at, UTC).isoformat(timespec="seconds")
            reason = label.reason and mask(label.reason)
            prediction = _in_words(config, label) if flat else label.prediction
            about = (label.status, label.kind, label.who, when, reason, prediction, label.model, label.rubric)
            yield {
                **row.record(config.questions),
                **(_spelled_out(config, label) if flat else {}),
                **dict(zip(headings, about, strict=True)),
            }

    with open_database(home) as db, transaction(db, "DEFERRED"):
        write_records(records(db), target)
    return written


def _spelled_out(config: Config, label: Label) -> dict[str, str]:
    """The levels whose bare number, in a cell, could be taken for another level's name."""
    return {
        name: f"level {option}"
        for name, option in label.labels.items()
        if config.has(name, option) and config.questions[name].namesake(option)
    }


def _in_words(config: Config, label: Label) -> str:
    """A prediction that fits a cell."""
    answers = cases.answers_of(label.prediction, config)
    return "; ".join(f"{name}: {each.best} {each.distribution[each.best]:.0%}" for name, each in answers.items())
