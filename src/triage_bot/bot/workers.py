"""The two shapes of background work. A failure is logged and tried again; it never ends the worker."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable, Iterable
from contextlib import suppress
from typing import TypeVar

from triage_bot.bot.store import Store

K = TypeVar("K", bound=Hashable)

POLL_SECONDS = 0.25  # for retries that fall due, and for what other processes write
PAUSE_AFTER_FAILURE = 1.0
GRACE_SECONDS = 3.0

log = logging.getLogger(__name__)


async def wait_for(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    event.clear()


async def repeat(work: Callable[[], Awaitable[float]], wake: asyncio.Event | None = None) -> None:
    """`work` returns the seconds until it should run again."""
    failures = 0
    while True:
        try:
            pause, failures = await work(), 0
        except Exception:
            log.exception("Background work failed; it will be tried again")
            pause, failures = min(PAUSE_AFTER_FAILURE * 2**failures, 60), min(failures + 1, 10)
        await wait_for(wake or asyncio.Event(), pause)


async def work_through(
    store: Store, find: Callable[[], Awaitable[Iterable[K]]], step: Callable[[K], Awaitable[float | None]]
) -> None:
    """Run one step at a time for each key that has work, and keys side by side. Any write wakes it.

    A step may return the seconds for which its key should rest. On shutdown, steps under way get time to finish.
    """
    wake, stopping = store.watch(), asyncio.Event()
    running: dict[K, asyncio.Task[None]] = {}

    async def run(key: K) -> None:
        try:
            rest = await step(key)
        except Exception:
            log.exception("A step failed; it will be tried again")
            rest = PAUSE_AFTER_FAILURE
        if rest:
            with suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), rest)
        del running[key]
        wake.set()

    async def dispatch() -> float:
        for key in await find():
            if key not in running:
                running[key] = asyncio.create_task(run(key))
        return POLL_SECONDS

    try:
        await repeat(dispatch, wake)
    finally:
        stopping.set()
        if running:
            _, late = await asyncio.wait(running.values(), timeout=GRACE_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)
