"""Slack's ceiling of 30,000 events an hour, then a burst: how fast the bot acknowledges, posts and opens a form."""

import asyncio
import gc
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import psutil

from benchmarks import common, traffic
from benchmarks.serving import TRANSPORTS, Served, served
from triage_bot.sandbox import Receipt, labels_of

PER_SECOND = 30_000 / 3600
WARM_UP = 20
WEIGH_EVERY = 1000  # events
CLICK_EVERY = 0.25
FORM = "Edit labels"
DRAIN_SECONDS = 600


@dataclass
class Phase:
    name: str
    sent: list[tuple[float, Receipt]] = field(default_factory=list)
    acks: list[float] = field(default_factory=list)
    unacknowledged: int = 0


class Load:
    def __init__(self, bot: Served) -> None:
        self.bot, self.slack, self.traffic = bot, bot.slack, traffic.Traffic(bot.slack)
        self.slack.page_size = 999  # as in Slack
        self.server = psutil.Process(bot.process.pid)
        self.memory: dict[str, float] = {}
        self.modals: list[float] = []
        self.stalls: list[float] = []

    async def steady(self, name: str, events: int) -> Phase:
        """Events leave on schedule, whether or not the earlier ones have been answered."""
        phase, began = Phase(name), time.monotonic()
        async with asyncio.TaskGroup() as group:
            for number in range(events):
                due = began + number / PER_SECOND
                await asyncio.sleep(due - time.monotonic())
                self.stalls.append(time.monotonic() - due)
                group.create_task(self._send(phase))
                if number and number % WEIGH_EVERY == 0:
                    self.weigh(f"{number / PER_SECOND / 60:.0f} minutes")
        await self._drain()
        return phase

    async def burst(self, events: int, concurrency: int) -> Phase:
        phase, numbers = Phase("burst"), iter(range(events))
        card = next(message for message in self.slack.messages("#triage") if FORM in labels_of(message))

        async def deliver() -> None:
            for _ in numbers:
                await self._send(phase)

        async def work() -> None:
            await asyncio.gather(*(deliver() for _ in range(concurrency)))
            await self._drain()

        working = asyncio.create_task(work())
        while not working.done():
            self.modals.append(await self._open_form(card))
            await asyncio.sleep(CLICK_EVERY)
        await working
        return phase

    def weigh(self, moment: str) -> None:
        self.memory[moment] = self.server.memory_info().rss / 1e6

    async def _send(self, phase: Phase) -> None:
        began = time.time()
        receipt = await self.traffic.send()
        phase.acks.append(time.time() - began)
        phase.sent.append((began, receipt))
        phase.unacknowledged += not receipt.acked

    async def _open_form(self, card: dict) -> float:
        """A form that does not open while its trigger lives takes for ever."""
        slack, seen, began = self.slack, len(self.slack.calls), time.time()
        await slack.click("agent_a", card, FORM)
        try:
            await slack.until(lambda: slack.modal("agent_a"), slack.trigger_lifetime)
        except TimeoutError:
            return np.inf
        await slack.close_modal("agent_a")
        return next(call.time for call in slack.calls[seen:] if call.method == "views.open") - began

    async def _drain(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                while await asyncio.to_thread(traffic.pending, self.bot.home):
                    await asyncio.sleep(0.25)


def _milliseconds(seconds: Sequence[float], *percentiles: int) -> list[str]:
    return [f"{1000 * each:,.0f} ms" for each in np.percentile(seconds, percentiles, method="higher")]


def _report(load: Load, phases: list[Phase]) -> bool:
    """Print the phases; True if every message has exactly one card."""
    cards, sound = traffic.cards_by_source(load.slack), True
    headings = ("ack p50", "ack p99", "card p50", "card p99", "late acks", "lost", "doubled")
    common.table("Times run from the moment that the sandbox sends an event.", "phase", "events", *headings)
    for phase in phases:
        found = [(began, cards.get(receipt.ts, [])) for began, receipt in phase.sent]
        waits = [float(each[0]["ts"]) - began if each else np.inf for began, each in found]
        lost, doubled = sum(not each for _, each in found), sum(len(each) > 1 for _, each in found)
        times = (*_milliseconds(phase.acks, 50, 99), *_milliseconds(waits, 50, 99))
        common.line(phase.name, len(found), *times, phase.unacknowledged, lost, doubled)
        sound &= not (lost or doubled)
    common.line("target", "", "", "100 ms", "", "150 ms, outside a burst", "", 0, 0)
    median, worst = _milliseconds(load.modals, 50, 100)
    print(f"\nIn the burst a modal opens in {median} (median of {len(load.modals)}), {worst} at worst (target: 1 s).")
    common.table("Resident memory (target: under 600 MB, not growing).", *load.memory)
    common.line(*(f"{size:.0f} MB" for size in load.memory.values()))
    return sound


async def _measure(transport: str, minutes: float, burst: int, concurrency: int) -> bool:
    async with served(traffic.TOML, transport) as bot:
        load = Load(bot)
        await load.steady("warm-up", WARM_UP)
        load.stalls.clear()
        load.weigh("start")
        own, its = time.process_time(), sum(load.server.cpu_times()[:2])
        phases = [await load.steady("30,000 an hour", max(1, round(minutes * 60 * PER_SECOND)))]
        load.weigh("end")
        phases.append(await load.burst(burst, concurrency))
        load.weigh("after the burst")
        own, its = time.process_time() - own, sum(load.server.cpu_times()[:2]) - its
        sound = _report(load, phases)
        print(
            f"\nOver {transport}, with no rate limits. Every event is a new request, and the bot's own posts come back "
            f"as further events. In the burst {concurrency} deliveries are open at once, each followed by the next as "
            f"soon as it is acknowledged. The sandbox used {own:.0f} s of CPU beside the bot's {its:.0f} s, and sent "
            f"99% of the steady events within {_milliseconds(load.stalls, 99)[0]} of their time."
        )
        return sound


def main() -> None:
    parser = common.arguments(__doc__, "events in the burst (default: 1,000)", 1000)
    parser.add_argument("--minutes", type=float, default=10, help="of steady load (default: 10)")
    parser.add_argument(
        "--concurrency", type=common.positive, default=20, metavar="N", help="open deliveries in a burst (default: 20)"
    )
    parser.add_argument("--transport", choices=TRANSPORTS, default="http")
    given = parser.parse_args()
    common.begin("Load")
    gc.disable()  # the sandbox keeps every call and event, and a pause to scan them would count against the bot
    if not asyncio.run(_measure(given.transport, given.minutes, given.limit, given.concurrency)):
        sys.exit("Failed: a card is lost or doubled.")


if __name__ == "__main__":
    common.run(main)
