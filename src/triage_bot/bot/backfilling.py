"""What the bot would have done with recent history. It posts nothing and stores nothing."""

import html
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from triage_bot.bot import cases, catching_up, filing, intake
from triage_bot.bot.blocks import kit, wording
from triage_bot.bot.examining import examine
from triage_bot.bot.slack.api import RefusedError, connect, patiently
from triage_bot.bot.slack.directory import Channel, Directory
from triage_bot.bot.store.messages import Kind, Message
from triage_bot.classifier.answers import Result
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.policy import decide
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config, Environment


@dataclass
class Thread:
    """What would have been one card."""

    channel: str
    messages: list[Message]
    replies: list[Message] = field(default_factory=list)


async def replay(config: Config, environment: Environment, days: float) -> list[Thread]:
    oldest = max(time.time() - days * 24 * 3600, 0)
    async with connect(environment) as api:
        directory = Directory(api, config)
        channels = [each for each in await directory.joined() if directory.watches(each.id, each.name)]
        if not channels:
            raise TriageError("The bot watches no channel. Run `triage-bot check` to see why.")
        threads = [thread for channel in channels for thread in await _threads(directory, channel, oldest)]
    return sorted(threads, key=lambda thread: thread.messages[0].ts)


async def _threads(directory: Directory, channel: Channel, oldest: float) -> list[Thread]:
    try:
        history = await catching_up.history(directory.api, channel.id, oldest, oldest)
    except RefusedError as error:
        raise TriageError(f"Cannot read #{channel.name} ({error.code}). Run `triage-bot check` for the fix.") from error
    threads: list[Thread] = []
    by_root: dict[str, Thread] = {}
    by_author: dict[str | None, Thread] = {}
    for note in filter(None, (intake.note_of(directory.api, raw) for raw in history)):
        if "deleted" in note:
            continue
        message = (await patiently(examine, directory, channel.id, note, patient=True)).message
        if message.kind in (Kind.STAFF, Kind.IGNORED):
            continue
        if message.thread_ts:
            if message.thread_ts in by_root:
                by_root[message.thread_ts].replies.append(message)
            continue
        thread = by_author.get(message.author)
        if not thread or not filing.continues(thread.messages[0], message, directory.config):
            threads.append(thread := Thread(channel.name, []))
        thread.messages.append(message)
        by_root[message.ts] = by_author[message.author] = thread
    return threads


def report(threads: list[Thread], classifier: Classifier) -> Iterator[str]:
    """A line for each card, then the totals."""
    config, outcomes, alerts = classifier.config, Counter[str](), 0
    for thread in threads:
        text = cases.text_of(thread.messages)
        result, *replies = classifier.classify_many([text, *(reply.text or "" for reply in thread.replies)])
        answers = result.answers if isinstance(result, Result) else {}
        verdict = decide(answers, config)
        in_replies = [
            name for each in replies if isinstance(each, Result) for name in decide(each.answers, config).alerts
        ]
        outcome = wording.suggestion(config, answers) or "Request"
        if not answers:
            outcome = "Manual card"
        elif verdict.quiet and not in_replies:
            outcome = "Quiet"
        outcomes[html.unescape(outcome)] += 1
        alerts += bool(verdict.alerts or in_replies)
        headline = html.unescape(kit.dotted(outcome, *wording.flags(config, answers, {}, in_replies)))
        snippet = kit.shorten(" ".join("".join(c if c.isprintable() else " " for c in text[:500]).split()), 100)
        moment = datetime.fromtimestamp(float(thread.messages[0].ts))
        yield f"{moment:%Y-%m-%d %H:%M}  #{thread.channel}  {headline}\n    {snippet}"
    yield f"\n{kit.count(len(threads), 'card')}, {alerts:,} with an alert. Nothing was posted or stored."
    for outcome, number in outcomes.most_common():
        yield f"{number:>7,}  {outcome}"
