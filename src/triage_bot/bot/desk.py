"""Everything that the running bot's parts share."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from triage_bot.bot.answering import Answering
from triage_bot.bot.metrics import Metrics
from triage_bot.bot.review.trainer import Trainer
from triage_bot.bot.rush import Rush
from triage_bot.bot.slack.api import SlackApi
from triage_bot.bot.slack.directory import Directory
from triage_bot.bot.slack.gate import Gate
from triage_bot.bot.store import Store
from triage_bot.config.settings import Config


@dataclass(frozen=True)
class Desk:
    config: Config
    home: Path
    store: Store
    api: SlackApi
    directory: Directory
    gate: Gate
    answering: Answering
    metrics: Metrics = field(default_factory=Metrics)
    rush: Rush = field(default_factory=Rush)
    trainer: Trainer = field(default_factory=Trainer)
    homes: defaultdict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    """By user: held while their App Home is built and sent, so that an older view cannot land last."""
    reconnected: asyncio.Event = field(default_factory=asyncio.Event)
    """Set it when events may have been missed, and the bot catches up from history."""
