"""A lead's verdicts. Each runs in one transaction, acts only on what the lead saw, and can be undone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from triage_bot.bot import labelling
from triage_bot.bot.blocks.kit import count
from triage_bot.bot.cases import answers_of
from triage_bot.bot.review.review_queue import Item, item_of, label_of, version_of
from triage_bot.bot.store import Database, labels, review
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.review import Step
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config

ERASED = "That label has been erased since, so there is nothing left to do."


class StaleError(TriageError):
    """The label is no longer as the lead saw it."""


def as_seen(db: Database, ticket: str) -> tuple[Label, Item]:
    if not (label := label_of(db, ticket)):
        raise StaleError(ERASED)
    item = item_of(db, label)
    if item.ticket(label) == ticket:
        return label, item
    if label.status != "candidate" and not item.conflict:
        raise StaleError(f"That label has already been {label.status}, so nothing was done.")
    raise StaleError("That request's labels have changed since you saw them, so nothing was done. Look again.")


def approve(db: Database, config: Config, ticket: str, who: str) -> None:
    """In a conflict, this settles it in the label's favour."""
    label, item = as_seen(db, ticket)
    verdict = _Verdict(db, config, who)
    verdict.approve(label, label.labels)
    verdict.keep("settled a conflict" if item.conflict else "approved 1 label")


def edit(db: Database, config: Config, ticket: str, given: dict[str, str], who: str) -> None:
    """Approve it with the lead's answers. Those that the form could not show, being retired, are kept."""
    label, _ = as_seen(db, ticket)
    labelling.check(config, given)
    if not given:
        raise TriageError("Answer at least one question, or cancel and press Reject.")
    retired = {name: option for name, option in label.labels.items() if not config.has(name, option)}
    verdict = _Verdict(db, config, who)
    overruled = verdict.approve(label, retired | given)
    verdict.keep("edited and approved 1 label" + (f", overruling {count(overruled, 'other')}" if overruled else ""))


def reject(db: Database, config: Config, ticket: str, who: str) -> None:
    _, item = as_seen(db, ticket)
    verdict = _Verdict(db, config, who)
    for label in item.parties:
        verdict.change(label, "rejected", status="rejected")
    verdict.keep(f"rejected {count(len(item.parties), 'label')}")


def approve_page(db: Database, config: Config, tickets: list[str], who: str) -> int:
    """Returns how many were skipped, having changed. A page's tickets name no conflict, and a new one is a change."""
    verdict = _Verdict(db, config, who)
    for ticket in tickets:
        try:
            label, _ = as_seen(db, ticket)
        except StaleError:
            continue
        verdict.approve(label, label.labels)
    if verdict.changes:
        verdict.keep(f"approved {count(len(verdict.changes), 'label')}")
    return len(tickets) - len(verdict.changes)


def undo(db: Database, step_id: int, who: str) -> int:
    """Returns how many of the step's labels were left alone, having changed since."""
    if not (step := review.take_step(db, step_id)):
        raise StaleError("That has already been undone.")
    found = [(review.label(db, change["label"]), change) for change in step.changes]
    unchanged = [(label, change["before"]) for label, change in found if label and version_of(label) == change["after"]]
    for label, before in sorted(unchanged, key=lambda pair: pair[1]["status"] == "approved"):
        contested = any(each.status == "approved" for each in _contradicting(db, label, before["labels"]))
        labels.change(db, label.id, "undone", who, **before | ({"status": "candidate"} if contested else {}))
    return len(found) - len(unchanged)


def _agreeing(answers: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    return {name: option for name, option in answers.items() if given.get(name, option) == option}


def _contradicting(db: Database, label: Label, given: Mapping[str, str]) -> list[Label]:
    """The other labels of its request that stand against these answers."""
    others = labels.of_request(db, label.request) if label.request else []
    standing = [each for each in others if each.id != label.id and each.status != "rejected"]
    return [each for each in standing if _agreeing(each.labels, given) != each.labels]


@dataclass
class _Verdict:
    """The changes of one click."""

    db: Database
    config: Config
    who: str
    changes: list[dict[str, Any]] = field(default_factory=list)

    def approve(self, label: Label, given: dict[str, str]) -> int:
        """Labels that contradict it lose those answers, and are rejected if they have no other. Returns how many."""
        overruled = _contradicting(self.db, label, given)
        for other in overruled:
            if rest := _agreeing(other.labels, given):
                self.change(other, "overruled", **self._answering(other, rest))
            else:
                self.change(other, "overruled", status="rejected")
        if given == label.labels:
            self.change(label, "approved", status="approved")
        else:
            self.change(label, "edited", status="approved", **self._answering(label, given))
        return len(overruled)

    def change(self, label: Label, action: str, **columns: Any) -> None:
        labels.change(self.db, label.id, action, self.who, **columns)
        after = review.label(self.db, label.id)
        assert after
        before = {"labels": label.labels, "kind": label.kind, "status": label.status}
        self.changes.append({"label": label.id, "before": before, "after": version_of(after)})

    def keep(self, summary: str) -> None:
        Step.insert(self.db, who=self.who, summary=summary, changes=self.changes)

    def _answering(self, label: Label, given: dict[str, str]) -> dict[str, Any]:
        return {"labels": given, "kind": labelling.kind_of(given, answers_of(label.prediction, self.config))}
