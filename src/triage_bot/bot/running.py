"""Opening the desk, with its workers, and closing it cleanly."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from triage_bot.bot import catching_up, intake, routing, triaging
from triage_bot.bot.answering import Answering
from triage_bot.bot.data import agreement, expiring
from triage_bot.bot.data.home import alone_in
from triage_bot.bot.desk import Desk
from triage_bot.bot.rendering import RENDERERS
from triage_bot.bot.sending import Sender
from triage_bot.bot.slack.api import connect
from triage_bot.bot.slack.directory import Directory
from triage_bot.bot.slack.gate import Gate
from triage_bot.bot.store import Store, requests, state
from triage_bot.bot.trust import certifying, schedule
from triage_bot.bot.workers import repeat
from triage_bot.classifier.engine import Classifier
from triage_bot.config.settings import Config, Environment


def _workers(desk: Desk) -> list[Coroutine[Any, Any, None]]:
    return [
        repeat(partial(triaging.keep_model, desk)),
        intake.run(desk),
        triaging.run(desk),
        Sender(desk, RENDERERS).run(),
        repeat(partial(catching_up.catch_up, desk), desk.reconnected),
        repeat(partial(_remind, desk)),
        repeat(partial(_scrub, desk)),
        repeat(partial(expiring.keep_up, desk)),
        repeat(partial(schedule.keep_up, desk)),
        repeat(partial(certifying.keep_up, desk)),
    ]


async def _remind(desk: Desk) -> float:
    if await desk.store.read(requests.due_reminders):
        await desk.store.write(routing.remind)
    return 1


async def _scrub(desk: Desk) -> float:
    if await desk.store.read(state.get, state.UNSCRUBBED):
        await desk.store.write(state.put, state.UNSCRUBBED, False)
        if not await desk.store.scrub():
            await desk.store.write(state.put, state.UNSCRUBBED, True)
            return 60
    return 1


@asynccontextmanager
async def open_desk(
    config: Config, environment: Environment, load: Callable[[Config, Path], Classifier] = Classifier
) -> AsyncIterator[Desk]:
    """A desk that can accept events. Nothing is processed until `at_work`."""
    home = environment.triage_bot_home
    async with AsyncExitStack() as stack:
        taken = f"Another `triage-bot serve` is already running on {home}. Stop it, or set another TRIAGE_BOT_HOME."
        stack.enter_context(alone_in(home, taken))
        api = await stack.enter_async_context(connect(environment))
        store, answering, directory = Store(home), Answering(partial(load, config, home)), Directory(api, config)
        stack.push_async_callback(store.close)
        stack.callback(answering.close)
        directory.renamed = await store.read(state.get, intake.RENAMED, {})
        desk = Desk(config, home, store, api, directory, Gate(api, directory), answering)
        stack.push_async_callback(desk.trainer.close)
        await store.write(agreement.begin, config)
        await catching_up.begin(desk)
        yield desk


@asynccontextmanager
async def at_work(desk: Desk) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(worker) for worker in _workers(desk)]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
