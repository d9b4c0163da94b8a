"""Kill the bot again and again while Slack misbehaves, then count the cards that are lost, doubled or leaked."""

import asyncio
import random
import sys
import time
from collections import Counter
from contextlib import suppress

from benchmarks import common, traffic
from benchmarks.serving import TRANSPORTS, Served, served
from triage_bot.sandbox import Receipt, Sandbox, text_of

TOML = traffic.TOML + 'thread_cards = ["#ext-acme"]\n'  # asks for cards in a shared channel, which must be refused
FAULTY = ("chat.postMessage", "chat.update", "chat.delete", "conversations.info", "conversations.history")
RATE_LIMITED, LOST_REPLIES = 0.005, 0.02
EDITS, DELETIONS, REDELIVERIES = 0.05, 0.03, 0.05
RECENT = 100  # how far back a message is edited, deleted or delivered again
RETRY_DELAYS = (0, 1, 5)  # Slack's own are 0, 60 and 300 seconds; what misses all three is left to the catch-up
PATIENCE = 60  # seconds without a post, after which what is missing counts as lost
FAILURES = ("lost", "doubled", "stale", "writes to a shared channel")


class Trial:
    def __init__(self, bot: Served, seed: int) -> None:
        self.bot, self.slack, self.traffic = bot, bot.slack, traffic.Traffic(bot.slack, seed)
        self.script, self.moments = random.Random(f"script {seed}"), random.Random(f"kills {seed}")
        self.live: list[Receipt] = []
        self.counts: Counter[str] = Counter()
        self.slack.delivery.retry_delays = RETRY_DELAYS
        self.slack.faults.random.seed(seed)
        for method in FAULTY:
            self.slack.faults.rate_limit(method, rate=RATE_LIMITED)
            self.slack.faults.lose_reply(method, rate=LOST_REPLIES)

    async def run(self, messages: int, kills: int) -> dict[str, int]:
        for life in range(kills):
            share = len(range(life, messages, kills))
            async with asyncio.TaskGroup() as group:
                group.create_task(self._write(share, drop_socket=life % 3 == 1))
                group.create_task(self._kill(share))
        await self._settle()
        calls = self.slack.calls
        faults = {"429s": sum(c.error == "ratelimited" for c in calls), "lost replies": sum(c.lost for c in calls)}
        return {**self.counts, **faults, **self._judge()}

    async def _write(self, messages: int, drop_socket: bool) -> None:
        """Customers go on writing while the bot is down."""
        script, slack = self.script, self.slack
        drop_at = script.randrange(messages // 4 + 1)
        for number in range(messages):
            self.live.append(await self.traffic.send())
            self.counts["messages"] += 1
            if drop_socket and number == drop_at and slack.delivery.connected:
                await slack.delivery.drop_socket(abruptly=script.random() < 0.5)
                self.counts["dropped websockets"] += 1
            earlier, draw = -script.randint(1, min(RECENT, len(self.live))), script.random()
            if draw < EDITS:
                await slack.edit(self.live[earlier], f"Edit{self.counts['edits']}: {self.traffic.text()}")
                self.counts["edits"] += 1
            elif draw < EDITS + DELETIONS:
                await slack.delete(self.live.pop(earlier))
                self.counts["deletions"] += 1
            elif draw < EDITS + DELETIONS + REDELIVERIES:
                await slack.redeliver(self.live[earlier])
                self.counts["redeliveries"] += 1
            await asyncio.sleep(0.01)

    async def _kill(self, messages: int) -> None:
        """After a seeded number of further posts, so that there is work under way."""
        target = _posts(self.slack) + self.moments.randint(1, messages // 2 + 1)
        with suppress(TimeoutError):
            await self.slack.until(lambda: _posts(self.slack) >= target, PATIENCE)
        self.bot.process.kill()
        self.slack.events_url = None  # its port is free for any program to take
        await asyncio.to_thread(self.bot.process.wait)
        self.counts["kills"] += 1
        self.counts["kills with work in flight"] += bool(traffic.pending(self.bot.home))
        await self.bot.start()

    async def _settle(self) -> None:
        await asyncio.sleep(sum(RETRY_DELAYS))
        posts, since = 0, time.monotonic()
        while traffic.pending(self.bot.home) or any(self._judge().values()):
            if posts != _posts(self.slack):
                posts, since = _posts(self.slack), time.monotonic()
            if time.monotonic() > since + PATIENCE:
                return
            await asyncio.sleep(1)

    def _judge(self) -> dict[str, int]:
        """A card is stale if its message was deleted, or edited and the card does not show it."""
        cards, live = traffic.cards_by_source(self.slack), {sent.ts: sent.message for sent in self.live}
        lost = len(live.keys() - cards.keys())
        doubled = sum(len(found) - 1 for found in cards.values())
        stale = sum(
            ts not in live or ("edited" in live[ts] and live[ts]["text"].split()[0] not in text_of(found[0]))
            for ts, found in cards.items()
        )
        shared = {channel.id for channel in self.slack.channels.values() if channel.shared_with}
        writes = [call for call in self.slack.calls if call.method.startswith(("chat.post", "chat.update"))]
        leaks = sum(call.args["channel"] in shared for call in writes)
        return dict(zip(FAILURES, (lost, doubled, stale, leaks), strict=True))


def _posts(slack: Sandbox) -> int:
    return len(slack.channel("#triage").messages)


async def _trial(transport: str, messages: int, kills: int, seed: int) -> dict[str, int]:
    began = time.monotonic()
    async with served(TOML, transport) as bot:
        return await Trial(bot, seed).run(messages, kills) | {"seconds": round(time.monotonic() - began)}


def main() -> None:
    parser = common.arguments(__doc__, "messages in all (default: 2,000)", 2000)
    parser.add_argument("--kills", type=common.positive, default=20, metavar="N", help="kills in all (default: 20)")
    parser.add_argument("--transport", choices=TRANSPORTS, help="default: half over each")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    transports = [given.transport] if given.transport else TRANSPORTS
    messages, kills = (-(-total // len(transports)) for total in (given.limit, given.kills))
    common.begin("Faults")
    results = [asyncio.run(_trial(each, messages, kills, given.seed + n)) for n, each in enumerate(transports)]
    common.table(f"Seed {given.seed}. The outcome is read from the sandbox's channels and calls.", "", *transports)
    names = {name for result in results for name in result} - set(FAILURES)
    for name in (*sorted(names), *FAILURES):
        common.line(name, *(result.get(name, 0) for result in results))
    if any(result[name] for result in results for name in FAILURES):
        sys.exit("Failed: a card is lost, doubled or stale, or a shared channel was written to.")


if __name__ == "__main__":
    common.run(main)
