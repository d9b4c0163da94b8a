"""The bot as tests drive it, and messages that any working model reads the same way."""

import asyncio
import json
import os
import re
import sqlite3
import sys
from contextlib import AsyncExitStack, closing
from subprocess import PIPE, STDOUT

import pytest

from triage_bot.config.settings import DEFAULTS, Environment, parse_config
from triage_bot.handlers.app import serving
from triage_bot.sandbox import text_of

both_transports = pytest.mark.parametrize("transport", ["http", "socket"])

REFUND = "I was charged twice on my last invoice. Please refund the duplicate payment."
BUG = "The export button gives an error when I click it in the dashboard."
QUOTE = "Could you send us a price quote for 50 seats on the enterprise plan?"
THANKS = "Thanks so much, have a great weekend!"
OUTAGE = "Production is down and nobody can log in. We are completely blocked."
THREAT = "If this is not fixed we will cancel our subscription and move to a competitor."
SWAHILI = "Tafadhali nisaidie, siwezi kuingia kwenye akaunti yangu tangu jana asubuhi."

SLACK = {"feed": "#triage", "leads": ["@leads"]}
ROUTES = {team: {"channel": f"#{team}"} for team in ("billing", "technical", "sales")}
RULES = {name: rule | {"level": 0.5} for name, rule in DEFAULTS["alerts"]["when"].items()}  # only the unmistakable
PENDING = """SELECT (SELECT count(*) FROM inbox) + (SELECT count(*) FROM requests WHERE revision > classified)
    + (SELECT count(*) FROM messages WHERE unread)"""


def variables(slack, transport, home):
    """The environment of a bot that talks to the sandbox."""
    secret = {"http": {"SLACK_SIGNING_SECRET": slack.signing_secret}, "socket": {"SLACK_APP_TOKEN": slack.app_token}}
    common = {"SLACK_BOT_TOKEN": slack.bot_token, "SLACK_API_URL": slack.api_url, "TRIAGE_BOT_HOME": str(home)}
    return {"SLACK_SIGNING_SECRET": "", "SLACK_APP_TOKEN": "", **common, **secret[transport]}


def environment(slack, transport, home, **changed):
    """The same, for a bot in the test's own process."""
    given = {name.lower(): value or None for name, value in variables(slack, transport, home).items()}
    return Environment(**given | changed)


def rows(home, sql, *values):
    """Rows of the bot's database as dicts, read as any other program would."""
    with closing(sqlite3.connect(home / "triage.db", timeout=30)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


def of_kind(slack, kind, channel="#triage"):
    """The bot's cards, handoffs, reminders, pings or notices in a channel."""
    return [
        each for each in slack.messages(channel) if each.get("blocks", [{}])[0].get("block_id", "").startswith(kind)
    ]


def cards(slack, channel="#triage"):
    return of_kind(slack, "card", channel)


async def whispered(slack, user, words):
    """Wait for an ephemeral with these words, and return it."""
    return await slack.until(lambda: next((each for each in slack.ephemerals(user) if words in text_of(each)), None))


class Bot:
    def __init__(self, slack, transport, home, load, tables):
        self.slack, self.transport, self.home, self.load = slack, transport, home, load
        given = {"routes": ROUTES, **tables, "slack": SLACK | tables.get("slack", {})}
        if "questions" not in tables:
            given["alerts"] = {"when": RULES} | tables.get("alerts", {})
        self.config = parse_config(given)
        self._running = AsyncExitStack()

    async def start(self, wait=True):
        given = environment(self.slack, self.transport, self.home)
        server = await self._running.enter_async_context(serving(self.config, given, "127.0.0.1", 0, self.load))
        self.desk, self.url = server.desk, server.url
        if self.transport == "http":
            self.slack.events_url = f"{server.url}/slack/events"
        else:
            await self.slack.until(lambda: self.slack.delivery.connected)
        if wait:
            await self.desk.answering.settled.wait()

    async def stop(self):
        await self._running.aclose()

    def rows(self, sql, *values):
        return rows(self.home, sql, *values)

    def labels(self):
        return [row | {"labels": json.loads(row["labels"])} for row in self.rows("SELECT * FROM labels ORDER BY id")]

    def stores(self, text):
        """Whether the text is anywhere in the database's files."""
        return any(text.encode() in path.read_bytes() for path in self.home.glob("triage.db*"))

    async def idle(self, sent=True):
        """Wait until every stored event has had all its effects, so that what is missing will not come."""
        sql = PENDING + (" + (SELECT count(*) FROM outbox WHERE revision > sent)" if sent else "")
        await self.slack.until(lambda: self.rows(f"{sql} AS pending")[0]["pending"] == 0)

    async def card_for(self, text, user="acme", channel="#ext-acme"):
        """Say something; return the receipt and the newest card."""
        said = await self.slack.say(user, channel, text)
        await self.idle()
        return said, cards(self.slack)[-1]

    async def click(self, user, surface, label, shows):
        """Click, and wait until the surface shows these words and everything else has followed."""
        await self.slack.click(user, surface, label)
        await self.slack.until(lambda: shows in text_of(surface))
        await self.idle()

    async def open_form(self, user, surface, label):
        await self.slack.click(user, surface, label)
        return await self.slack.until(lambda: self.slack.modal(user))


class Process:
    """The real command, in a process of its own."""

    def __init__(self, slack, transport, folder, config='[slack]\nfeed = "#triage"\n'):
        self.slack, self.home, self.log = slack, folder / "home", folder / "serve.log"
        (folder / "config.toml").write_text(config)
        self.variables = os.environ | variables(slack, transport, self.home)
        self.variables["TRIAGE_BOT_CONFIG"] = str(folder / "config.toml")
        self.server = None

    async def run(self, *arguments, **changed):
        """Run a command to its end; return its exit status and all it printed."""
        process = await self._spawn(arguments, changed, PIPE)
        printed, _ = await asyncio.wait_for(process.communicate(), 120)
        return process.returncode, printed.decode()

    async def serve(self):
        with self.log.open("wb") as log:
            self.server = await self._spawn(["serve", "--port", "0"], {}, log)
        line = await self.slack.until(lambda: re.search(r'"url": "(.*?)"', self.log.read_text()), timeout=120)
        self.url = line[1]
        self.slack.events_url = f"{self.url}/slack/events"

    async def kill(self):
        if self.server and self.server.returncode is None:
            self.server.kill()
            await self.server.wait()

    async def _spawn(self, arguments, changed, output):
        command = [sys.executable, "-m", "triage_bot", *arguments]
        return await asyncio.create_subprocess_exec(
            *command, env=self.variables | changed, stdout=output, stderr=STDOUT
        )
