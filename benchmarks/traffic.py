"""Customers' messages for a served bot, and the cards that the sandbox holds for them."""

import itertools
import random
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from html import escape
from pathlib import Path

from triage_bot.bot.store.connection import FILE_NAME
from triage_bot.classifier.bank import bank_rows
from triage_bot.sandbox import Receipt, Sandbox, text_of
from triage_bot.sandbox.wire import Json

SHARED_CHANNELS = 25
INTERNAL_SHARE = 4  # every fourth message is a colleague's, in the internal channel
TOML = '[slack]\nfeed = "#triage"\n'
PENDING = """SELECT (SELECT count(*) FROM inbox) + (SELECT count(*) FROM requests WHERE revision > classified)
    + (SELECT count(*) FROM outbox WHERE revision > sent)"""

_SOURCE = re.compile(r"/archives/\w+/p(\d+)(\d{6})")


class Traffic:
    """Each message has a sender of its own, so none is merged into another's card. The bank repeats if it runs out."""

    def __init__(self, slack: Sandbox, seed: int = 0) -> None:
        rows = bank_rows("english", "train")
        random.Random(seed).shuffle(rows)
        self.slack = slack
        self._texts = itertools.cycle(escape(row.text, quote=False) for row in rows)
        self._numbers = itertools.count()
        self._shared = [channel for channel in slack.channels.values() if channel.shared_with]
        for number in range(len(self._shared), SHARED_CHANNELS):
            self._shared.append(slack.add_channel(f"ext-{number}", shared_with=f"T0COMPANY{number}"))

    def text(self) -> str:
        return next(self._texts)

    async def send(self) -> Receipt:
        number = next(self._numbers)
        channel = self._shared[number % SHARED_CHANNELS] if number % INTERNAL_SHARE else self.slack.channel("#support")
        sender = self.slack.add_user(f"sender{number}", team_id=channel.shared_with or self.slack.team_id)
        return await self.slack.say(sender.id, channel.id, self.text())


def cards_by_source(slack: Sandbox) -> dict[str, list[Json]]:
    """The cards in the feed, by the `ts` of the message that each links to."""
    cards = defaultdict(list)
    for message in slack.messages("#triage"):
        if message["blocks"][0]["block_id"].startswith("card") and (source := _SOURCE.search(text_of(message))):
            cards[".".join(source.groups())].append(message)
    return cards


def pending(home: Path) -> int:
    """The work that the bot has stored and not finished. It says when to look, never what the result is."""
    with closing(sqlite3.connect(f"{(home / FILE_NAME).as_uri()}?mode=ro", uri=True, timeout=30)) as db:
        return db.execute(PENDING).fetchone()[0]
