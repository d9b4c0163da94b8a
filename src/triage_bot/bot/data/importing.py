"""A file's rows into the store, all or nothing.

A row exported from this database is an edit of its label, found by comparing it with what was exported. Any other row
is known by its text, since other programs' ids repeat.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from triage_bot.bot import cases, labelling
from triage_bot.bot.data.exporting import ROW_ID, exported_as, heading
from triage_bot.bot.data.masking import MASKS, mask
from triage_bot.bot.store import Database, labels, open_database, outbox, review, revisions, sweeps, transaction
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.revisions import Revision
from triage_bot.classifier.learning.registry import text_key
from triage_bot.classifier.tables import BadRow, Entry, read_entries, refusal
from triage_bot.config.settings import RUBRIC_VERSION, Config

WHO = "import"
IMPORTED, EDITED = "imported", "edited in a file"
APPROVED, CANDIDATE, REJECTED, BLIND = STATUSES = ("approved", "candidate", "rejected", "blind")


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REPEATED = "the same text stands in an earlier row"
    UNLABELLED = "no label"
    REJECTED = "marked as rejected"
    GONE = "erased or expired since the export"
    OVERTAKEN = "not edited in the file, and changed in the bot since"
    MEASURES = "the text is already a blind row, which must never train"
    TRAINS = "the text is already stored for training, so it cannot measure"


class _RowError(Exception):
    pass


def import_file(
    config: Config,
    home: Path,
    path: Path,
    columns: Mapping[str, str],
    values: Mapping[str, Mapping[str, str]],
    status: str | None,
) -> Counter[Outcome]:
    """`status` is for rows that are not edits; blind declares them a random sample. Default: approved."""
    entries = read_entries(path, config.questions, columns, values, extra=[heading(config, "status")])
    with open_database(home) as db:
        job = _Import(db, config, status)
        with transaction(db, "DEFERRED"):  # the long part, which must not hold up a running bot
            job.plan(entries)
        with transaction(db):
            if not job.bad:
                job.apply()
            if job.bad:
                raise refusal(f"Nothing was imported from {path}.", sorted(job.bad, key=lambda row: row.number))
    return job.outcomes


def _status_cell(entry: Entry) -> str:
    return str(next(iter(entry.extra.values()), None) or "").strip().lower()


def _clash(one: Mapping[str, object], other: Mapping[str, object]) -> str:
    return ", ".join(name for name in one if name in other and one[name] != other[name])


class _Import:
    def __init__(self, db: Database, config: Config, status: str | None) -> None:
        self.db, self.config, self.status = db, config, status
        self.outcomes = Counter[Outcome]()
        self.bad: list[BadRow] = []
        self._began = revisions.latest(db)
        self._has_our_statuses = False
        self._additions: list[tuple[Entry, str]] = []
        self._updates: list[tuple[Entry, str, Label]] = []

    def plan(self, entries: list[Entry]) -> None:
        said = [word in STATUSES for word in map(_status_cell, entries) if word]
        self._has_our_statuses = 2 * sum(said) >= len(said)
        edits: dict[int, tuple[Entry, Label]] = {}
        foreign: dict[str, Entry] = {}
        for entry in entries:
            try:
                base = exported_as(self.db, entry.row.id)
                if outcome := self._edit(entry, base, edits) if base else self._gather(entry, foreign):
                    self.outcomes[outcome] += 1
            except _RowError as error:
                self._refuse(entry, str(error))
        stored = self._stored_texts(foreign)
        for key, entry in foreign.items():
            try:
                self.outcomes[self._place(entry, stored[key])] += 1
            except _RowError as error:
                self._refuse(entry, str(error))

    def apply(self) -> None:
        meanwhile = revisions.after(self.db, self._began)
        changed = {revision.label for revision in meanwhile}
        if self._additions and any(revision.action == IMPORTED for revision in meanwhile):
            return self._refuse(self._additions[0][0], "Another import ran at the same time. Import the file again.")
        for entry, action, label in self._updates:
            if label.id in changed:
                self._refuse(entry, "It changed in the bot during the import. Import the file again.")
                continue
            answers = cases.answers_of(label.prediction, self.config)
            kind = labelling.kind_of(label.labels, answers) if label.request else label.kind
            labels.change(self.db, label.id, action, WHO, labels=label.labels, status=label.status, kind=kind)
            if label.request:
                outbox.touch(self.db, label.request)
        for entry, _, label in self._updates:
            self._check_rivals(entry, label)
        # Certification reads blind rows in order, and a file may be sorted by team or by date.
        if any(status == BLIND for _, status in self._additions):
            random.Random(0).shuffle(self._additions)
        common = {"who": WHO, "at": time.time(), "kind": "correction", "rubric": RUBRIC_VERSION}
        for entry, status in self._additions:
            labels.add(self.db, IMPORTED, WHO, text=entry.row.text, labels=entry.row.labels, status=status, **common)

    def _refuse(self, entry: Entry, cause: str) -> None:
        self.bad.append(BadRow(entry.number, entry.row.id, cause))

    def _status_of(self, entry: Entry) -> str | None:
        """A helpdesk's own status column ("open", "solved") says nothing, but a typing slip must not approve a row."""
        said = _status_cell(entry)
        if said and said not in STATUSES and (self._has_our_statuses or ROW_ID.fullmatch(entry.row.id)):
            raise _RowError(f"The status {said[:40]!r} is not one of {', '.join(STATUSES)}.")
        return said if said in STATUSES else None

    def _edit(self, entry: Entry, base: Revision, seen: dict[int, tuple[Entry, Label]]) -> Outcome:
        if self.status == BLIND:
            raise _RowError("It was exported from this bot, so it is no fresh sample. Remove it, or drop --sample.")
        status, label = self._status_of(entry), review.label(self.db, base.label)
        if not label or not label.text:
            return Outcome.GONE
        wanted = replace(label, labels=self._edited(entry, base.labels), status=status or base.status)
        first, earlier = seen.setdefault(label.id, (entry, wanted))
        if earlier != wanted:
            raise _RowError(f"It contradicts row {first.number}, which is the same label. Keep one of them.")
        if first is not entry:
            return Outcome.REPEATED
        if wanted == label:
            return Outcome.UNCHANGED
        if (wanted.labels, wanted.status) == (base.labels, base.status):
            return Outcome.OVERTAKEN
        if (latest := revisions.of_label(self.db, label.id)[-1]) != base:
            raise _RowError(f"It has changed since the export ({latest.action}, by {latest.who}). Export it again.")
        if (wanted.status == BLIND) != (label.status == BLIND):
            raise _RowError(f"Blind rows only measure, and only a random draw makes one. Put back {label.status}.")
        if not wanted.labels:
            raise _RowError("It has no label left. Give one, or put its labels back and set its status to rejected.")
        self._updates.append((entry, EDITED, wanted))
        return Outcome.UPDATED

    def _edited(self, entry: Entry, exported: dict[str, str]) -> dict[str, str]:
        """An emptied cell takes a label away. A missing column does not, nor does a retired option's empty cell."""
        cleared = [name for name in entry.blank if exported.get(name) in self.config.questions[name].options]
        return {name: option for name, option in exported.items() if name not in cleared} | entry.row.labels

    def _gather(self, entry: Entry, foreign: dict[str, Entry]) -> Outcome | None:
        """Rows with one text become one."""
        status, key = self._status_of(entry), text_key(entry.row.text)
        if status == REJECTED:
            return Outcome.REJECTED
        if not entry.row.labels:
            return Outcome.UNLABELLED
        if (first := foreign.setdefault(key, entry)) is entry:
            return None
        if clash := _clash(first.row.labels, entry.row.labels) or (
            "status" if status != self._status_of(first) else ""
        ):
            raise _RowError(f"It has the text of row {first.number} but another {clash}. Make them agree, or keep one.")
        foreign[key] = replace(first, row=replace(first.row, labels=first.row.labels | entry.row.labels))
        return Outcome.REPEATED

    def _stored_texts(self, foreign: Mapping[str, Entry]) -> defaultdict[str, list[Label]]:
        """The labels that have one of these texts, also in the masked form of an export that lost its ids."""
        masked = any(word in entry.row.text for entry in foreign.values() for word in MASKS)
        stored = defaultdict(list)
        for label in sweeps.every_label(self.db) if foreign else []:
            for key in {text_key(label.text), text_key(mask(label.text) if masked else label.text)} & foreign.keys():
                stored[key].append(label)
        return stored

    def _place(self, entry: Entry, twins: list[Label]) -> Outcome:
        said, given = self._status_of(entry), entry.row.labels
        status = said if said in (CANDIDATE, BLIND) and self.status != BLIND else self.status or APPROVED
        alike = [label for label in twins if (label.status == BLIND) == (status == BLIND)]
        if any(label.status == status and given.items() <= label.labels.items() for label in alike):
            return Outcome.UNCHANGED
        if any(label not in alike and label.status != REJECTED for label in twins):
            return Outcome.TRAINS if status == BLIND else Outcome.MEASURES
        if earlier := next((label for label in alike if not label.request), None):
            return self._import_again(entry, earlier, status if self.status or said else earlier.status)
        for label in alike:
            if label.status in (APPROVED, BLIND) and (clash := _clash(given, label.labels)):
                raise _RowError(
                    f"Its text is stored with another {clash}, as label {label.id}. Edit that in an export."
                )
        self._additions.append((entry, status))
        return Outcome.ADDED

    def _import_again(self, entry: Entry, label: Label, status: str) -> Outcome:
        """A corrected file corrects its earlier import, but never what a person has decided since."""
        given, history = entry.row.labels, revisions.of_label(self.db, label.id)
        imported = [revision for revision in history if revision.action == IMPORTED]
        wanted = replace(label, labels=label.labels | given, status=status)
        if history[-1] not in imported:
            if given.items() <= label.labels.items():
                return Outcome.UNCHANGED
            if any(given.items() <= revision.labels.items() for revision in imported):
                return Outcome.OVERTAKEN
            raise _RowError(f"It is stored as label {label.id}, which has been changed since. Edit that in an export.")
        if wanted == label:
            return Outcome.UNCHANGED
        self._updates.append((entry, IMPORTED, wanted))
        return Outcome.UPDATED

    def _check_rivals(self, entry: Entry, label: Label) -> None:
        """Two people may disagree about a message, but only one of them can be approved."""
        for other in labels.of_request(self.db, label.request) if label.request and label.status == APPROVED else []:
            if other.status == APPROVED and other.text == label.text and (clash := _clash(label.labels, other.labels)):
                self._refuse(entry, f"Label {other.id} approves another {clash} for the same message. Reject one.")
