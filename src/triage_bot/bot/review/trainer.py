"""Both ends of a training that the bot starts. It has a process of its own, so that the bot keeps answering."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from triage_bot.bot.slack.api import SlackError
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config

NICENESS = 10
WITHHELD = ("SLACK_", "TRIAGE_BOT_")

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self) -> None:
        self.running = False
        self.failure: str | None = None
        """Why the last training gave no model."""
        self.watchers: set[str] = set()
        """The people who were shown that it is running."""
        self.switching = asyncio.Lock()
        """Held while a click changes the active model."""
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, config: Config, home: Path, refresh: Callable[[str], Awaitable[None]]) -> None:
        """When it ends, `refresh` is called for each watcher."""
        if self.running:
            raise TriageError("A model is already being trained. Its result will appear in App Home.")
        self.running, self.failure = True, None
        self._tasks.add(task := asyncio.create_task(self._run(config, home, refresh)))
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _run(self, config: Config, home: Path, refresh: Callable[[str], Awaitable[None]]) -> None:
        try:
            await _train_apart(config, home)
        except (TriageError, OSError) as error:
            self.failure = str(error)
            log.warning("Training failed", extra={"why": self.failure})
        finally:
            self.running = False
        watchers, self.watchers = self.watchers, set()
        for user in watchers:
            with suppress(SlackError):  # Home is built again when they next open it
                await refresh(user)


async def _train_apart(config: Config, home: Path) -> None:
    variables = {name: value for name, value in os.environ.items() if not name.upper().startswith(WITHHELD)}
    command = [sys.executable, "-m", "triage_bot", "train", "--for-bot"]
    process = await asyncio.create_subprocess_exec(
        *command, env=variables | {"TRIAGE_BOT_HOME": str(home)}, stdin=PIPE, stdout=DEVNULL, stderr=PIPE
    )
    assert process.stdin and process.stderr
    try:
        process.stdin.write(config.model_dump_json().encode() + b"\n")
        printed = (await process.stderr.read()).decode(errors="replace")
        await process.wait()
    finally:
        process.stdin.close()
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        explained = f"\n{printed}".partition("\nError: ")[2].strip()
        raise TriageError(
            explained or f"It stopped with status {process.returncode}. Run `triage-bot train` to see why."
        )


def follow_bot() -> Config:
    """In the training process: give way to the bot, take its config, and end when it does, even if it is killed."""

    def end_with_bot() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    os.nice(NICENESS)
    config = Config.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=end_with_bot, daemon=True).start()
    return config
