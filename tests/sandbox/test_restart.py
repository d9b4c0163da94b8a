"""The sandbox outlives a bot in another process."""

import asyncio
import sys
from pathlib import Path

import pytest
from aiohttp.test_utils import unused_port

from triage_bot.sandbox import text_of


@pytest.mark.parametrize("socket_mode", [False, True])
async def test_what_is_said_while_the_bot_is_dead_reaches_the_next_one(slack, socket_mode):
    port = unused_port()
    slack.events_url = None if socket_mode else f"http://127.0.0.1:{port}/slack/events"
    slack.delivery.retry_delays = [0.1] * 600
    command = [sys.executable, Path(__file__).with_name("echo_bot.py"), slack.api_url, str(port)]
    env = {"SLACK_BOT_TOKEN": slack.bot_token, "SLACK_SIGNING_SECRET": slack.signing_secret}
    env["SLACK_APP_TOKEN"] = slack.app_token if socket_mode else ""

    for text in ("first life", "second life"):
        assert not (await slack.say("acme", "#ext-acme", text)).acked
        bot = await asyncio.create_subprocess_exec(*command, env=env)
        try:
            await slack.until(lambda text=text: text in map(text_of, slack.messages("#triage")))
        finally:
            bot.kill()
            await bot.wait()
        await slack.until(lambda: not slack.delivery.connected)
