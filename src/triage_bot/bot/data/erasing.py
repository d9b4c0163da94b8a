"""Erasing text on request. A message goes as if it were deleted in Slack, so no late event can bring it back."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from triage_bot.bot import cases, filing
from triage_bot.bot.data.exporting import exported_as
from triage_bot.bot.data.masking import EMAIL, mask
from triage_bot.bot.intake import RENAMED
from triage_bot.bot.slack.directory import is_id
from triage_bot.bot.store import (
    Database,
    inbox,
    labels,
    messages,
    open_database,
    outbox,
    review,
    scrub,
    state,
    sweeps,
    transaction,
)
from triage_bot.bot.store.messages import Kind
from triage_bot.bot.store.sweeps import Place
from triage_bot.classifier.learning.registry import Registry, text_key
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config

WHO = "erasure"

_MESSAGE = re.compile(r"(?:https?://\S+/archives/)?([A-Z0-9]+)/p?(\d{1,12})\.?(\d{6})(?:\?.*)?")


@dataclass
class Found:
    messages: set[Place] = field(default_factory=set)
    labels: set[int] = field(default_factory=set)
    reasons: set[int] = field(default_factory=set)
    """Labels that lose only their reason."""


@dataclass(frozen=True)
class Erased:
    messages: int
    labels: int
    reasons: int
    models: list[str]
    scrubbed: bool
    """Whether the write-ahead log could be emptied."""


def by_user(db: Database, user: str) -> Found:
    """What a person wrote: messages, and reasons for labels."""
    if not is_id(user, "UWB"):
        raise TriageError(f"{user!r} is not a member ID. In Slack: the person's profile, ⋮, Copy member ID.")
    found = Found()
    for delivery in sweeps.deliveries(db):  # first, since the bot moves them into messages meanwhile
        if user in map(delivery.payload.get("message", {}).get, ("user", "bot_id")):
            found.messages.add((delivery.channel, delivery.ts))
    found.messages.update((each.channel, each.ts) for each in sweeps.messages_by(db, user))
    for label in sweeps.every_label(db):
        if label.author == user:
            found.labels.add(label.id)
        elif label.who == user and label.reason:
            found.reasons.add(label.id)
    return found


def by_email(db: Database, address: str) -> Found:
    """What came from an address, and whatever mentions it."""
    if mask(address) != EMAIL:
        raise TriageError(f"{address!r} is not an e-mail address. Give one such as ana@example.com.")
    mentions = re.compile(rf"(?<![\w.+-]){re.escape(address)}(?![\w-]|\.\w)", re.IGNORECASE).search
    found = Found()
    for delivery in sweeps.deliveries(db):
        if mentions(re.sub(r"\\.", " ", json.dumps(delivery.payload, ensure_ascii=False))):
            found.messages.add((delivery.channel, delivery.ts))
    for each in sweeps.messages_by(db, address) + sweeps.messages_holding(db, address):
        if mentions(f"{each.author} {each.author_name} {each.text}"):
            found.messages.add((each.channel, each.ts))
    for label in sweeps.every_label(db):
        if mentions(f"{label.author} {label.text}"):
            found.labels.add(label.id)
        elif mentions(label.reason or ""):
            found.reasons.add(label.id)
    return found


def by_message(db: Database, reference: str) -> Found:
    """The customer's message, or the bot's card about it."""
    if not (parts := _MESSAGE.fullmatch(reference.strip())):
        raise TriageError(
            f"{reference!r} names no message. Give its link (in Slack: ⋮, Copy link), or a channel's ID and a "
            "timestamp, as in C0123ABC/1700000000.000100."
        )
    channel, ts = state.get(db, RENAMED, {}).get(parts[1], parts[1]), f"{parts[2]}.{parts[3]}"
    request = sweeps.request_shown_at(db, channel, ts)
    return Found(_places(db, request) if request else {(channel, ts)})


def by_label(db: Database, identifier: str) -> Found:
    """A label, by its id in an export or in the database, and the messages that it quotes."""
    if exported := exported_as(db, identifier):
        number = exported.label
    elif re.fullmatch(r"[0-9]{1,15}", identifier):
        number = int(identifier)
    else:
        raise TriageError(f"{identifier!r} is no label of this bot. Copy an id from `triage-bot labels export`.")
    label = review.label(db, number)
    return Found(_places(db, label.request), {number}) if label else Found()


def erase(config: Config, home: Path, find: Callable[[Database, str], Found], whom: str) -> Erased:
    """The search holds no lock and each message is a transaction of its own, so a running bot is never held up."""
    with open_database(home) as db:
        found = find(db, whom)
        texts = _texts(db, found)
        keys = {text_key(form) for text in texts for form in (text, mask(text))}
        copies = {each.id for each in sweeps.every_label(db) if not each.request and text_key(each.text) in keys}
        models = Registry(home).learned_from([*texts, *map(mask, texts)])
        with transaction(db):  # before the messages, through which a repeat of the command would find these
            removed = _erase_labels(db, found.labels | copies, found.reasons)
        counts = []
        for place in sorted(found.messages):
            with transaction(db):
                counts.append(_erase_message(db, config, *place))
        scrubbed = scrub(db)
    return Erased(sum(n for n, _ in counts), removed + sum(n for _, n in counts), len(found.reasons), models, scrubbed)


def _places(db: Database, request: int | None) -> set[Place]:
    return {(each.channel, each.ts) for each in messages.of_request(db, request)} if request else set()


def _texts(db: Database, found: Found) -> set[str]:
    """Every form in which a model may have met them."""
    texts = {label.text for number in found.labels if (label := review.label(db, number))}
    for place in found.messages:
        if (known := messages.get(db, *place)) and known.request:
            texts |= {known.text or "", cases.text_of(messages.of_request(db, known.request))}
            texts |= {label.text for label in labels.given_since(db, known.request, known.received)}
    return texts - {""}


def _erase_labels(db: Database, whole: set[int], reasons: set[int]) -> int:
    state.put(db, state.UNSCRUBBED, True)
    for number in reasons - whole:
        labels.change(db, number, "reason erased", WHO, reason=None)
    present = [label for number in whole if (label := review.label(db, number))]
    for label in present:
        labels.remove(db, label.id, "erased", WHO)
        if label.request:
            outbox.touch(db, label.request)
    return len(present)


def _erase_message(db: Database, config: Config, channel: str, ts: str) -> tuple[int, int]:
    """How many messages and labels went. One that is not here yet is kept from arriving."""
    known = messages.get(db, channel, ts)
    stored = ts in inbox.waiting_in(db, channel) or bool(known and known.kind != Kind.DELETED)
    quoting = labels.given_since(db, known.request, known.received) if known and known.request else []
    sweeps.drop_deliveries(db, channel, ts)
    filing.delete_message(db, config, channel, ts)
    return stored, len(quoting)
