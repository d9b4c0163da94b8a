"""A real `triage-bot serve`, in a process of its own, against the loopback sandbox."""

import asyncio
import http.client
import json
import secrets
import subprocess
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from benchmarks import common
from triage_bot.config.errors import TriageError
from triage_bot.config.manifest import EVENTS_PATH
from triage_bot.sandbox import Sandbox

TOML = '[slack]\nfeed = "#triage"\nwatch = ["#support", "#ext-acme", "#ext-globex"]\nleads = ["@leads"]\n'
START_SECONDS = 900  # a first run downloads and builds the model


@dataclass(frozen=True)
class Served:
    slack: Sandbox
    process: subprocess.Popen
    url: str
    token: str
    home: Path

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
async def served(toml: str = TOML) -> AsyncIterator[Served]:
    """The bot with its model loaded, taking Slack's events over signed HTTP. Nothing that it stores is kept."""
    async with Sandbox() as slack:
        with common.scratch_home() as home:
            config, log, token = home / "config.toml", home / "serve.log", secrets.token_hex()
            config.write_text(toml, encoding="utf-8")
            environment = common.environment(home) | {
                "SLACK_API_URL": slack.api_url,
                "SLACK_BOT_TOKEN": slack.bot_token,
                "SLACK_SIGNING_SECRET": slack.signing_secret,
                "TRIAGE_BOT_API_TOKEN": token,
                "TRIAGE_BOT_CONFIG": str(config),
            }
            with log.open("wb") as output:
                command = [*common.COMMAND, "serve", "--port", "0"]
                process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
            try:
                url = await _ready(process, log)
                slack.events_url = url + EVENTS_PATH
                yield Served(slack, process, url, token, home)
            finally:
                process.terminate()
                try:
                    await asyncio.to_thread(process.wait, 30)
                finally:
                    process.kill()


async def _ready(process: subprocess.Popen, log: Path) -> str:
    """The address that it logs, once it is healthy there."""
    async with asyncio.timeout(START_SECONDS), aiohttp.ClientSession() as session:
        while process.poll() is None:
            for line in log.read_text().split("\n")[:-1]:
                if '"Serving"' in line:
                    url = json.loads(line)["url"]
                    async with session.get(f"{url}/healthz") as response:
                        status = (await response.json())["status"]
                    if status == "ok":
                        return url
                    if status == "offline":
                        raise TriageError(f"`serve` could not load its model:\n{log.read_text()}")
            await asyncio.sleep(0.2)
    raise TriageError(f"`serve` stopped:\n{log.read_text()}")
