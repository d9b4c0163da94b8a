"""A real `triage-bot serve`, in a process of its own, against the loopback sandbox."""

import asyncio
import http.client
import json
import secrets
import subprocess
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp

from benchmarks import common
from triage_bot.config.errors import TriageError
from triage_bot.config.manifest import EVENTS_PATH
from triage_bot.sandbox import Sandbox

TOML = '[slack]\nfeed = "#triage"\nwatch = ["#support", "#ext-acme", "#ext-globex"]\nleads = ["@leads"]\n'
TRANSPORTS = ("http", "socket")
START_SECONDS = 900  # a first run downloads and builds the model


@dataclass
class Served:
    slack: Sandbox
    token: str
    home: Path
    environment: dict[str, str]
    process: subprocess.Popen = field(init=False)
    url: str = field(init=False)

    async def start(self) -> None:
        """Start it, or start it again, and wait for its model. Events reach it as soon as it listens."""
        log = self.home / "serve.log"
        with log.open("wb") as output:
            command = [*common.COMMAND, "serve", "--port", "0"]
            self.process = subprocess.Popen(command, env=self.environment, stdout=output, stderr=output)
        self.url = await _ready(self.process, log, self.slack)

    @contextmanager
    def client(self) -> Iterator[Callable[[str], object]]:
        """Asks `/v1/systemone` over one keep-alive connection. It blocks, so call it off the sandbox's loop."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=300)) as connection:

            def ask(text: str) -> object:
                connection.request("POST", "/v1/systemone", json.dumps({"state": text}).encode(), headers)
                response = connection.getresponse()
                body = response.read()
                if response.status != 200:
                    raise TriageError(f"/v1/systemone answered {response.status}: {body.decode()}")
                return json.loads(body)

            yield ask


@asynccontextmanager
async def served(toml: str = TOML, transport: str = "http") -> AsyncIterator[Served]:
    """The bot with its model loaded, on signed HTTP or in Socket Mode. Nothing that it stores is kept."""
    async with Sandbox() as slack:
        with common.scratch_home() as home:
            config, token = home / "config.toml", secrets.token_hex()
            config.write_text(toml, encoding="utf-8")
            environment = common.environment(home) | {
                "SLACK_API_URL": slack.api_url,
                "SLACK_BOT_TOKEN": slack.bot_token,
                "SLACK_SIGNING_SECRET": slack.signing_secret,
                "SLACK_APP_TOKEN": slack.app_token if transport == "socket" else "",
                "TRIAGE_BOT_API_TOKEN": token,
                "TRIAGE_BOT_CONFIG": str(config),
            }
            bot = Served(slack, token, home, environment)
            try:
                await bot.start()
                yield bot
            finally:
                bot.process.terminate()
                try:
                    await asyncio.to_thread(bot.process.wait, 30)
                finally:
                    bot.process.kill()


async def _ready(process: subprocess.Popen, log: Path, slack: Sandbox) -> str:
    """The address that it logs, once it is healthy there."""
    async with asyncio.timeout(START_SECONDS), aiohttp.ClientSession() as session:
        while process.poll() is None:
            for line in log.read_text().split("\n")[:-1]:
                if '"Serving"' in line:
                    serving = json.loads(line)
                    url = serving["url"]
                    slack.events_url = url + EVENTS_PATH if serving["transport"] == "http" else None
                    async with session.get(f"{url}/healthz") as response:
                        status = (await response.json())["status"]
                    if status == "ok":
                        return url
                    if status == "offline":
                        raise TriageError(f"`serve` could not load its model:\n{log.read_text()}")
            await asyncio.sleep(0.2)
    raise TriageError(f"`serve` stopped:\n{log.read_text()}")
