"""Starting, watching and stopping the server."""

import json
import logging
from urllib.parse import urlsplit

import aiohttp
import pytest

from tests.kit import REFUND, both_transports, cards
from triage_bot.handlers.logs import JsonFormatter


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"SLACK_BOT_TOKEN": ""}, "SLACK_BOT_TOKEN is not set"),
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, "Slack rejected SLACK_BOT_TOKEN"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, "Slack rejected SLACK_APP_TOKEN"),
        ({"SLACK_SIGNING_SECRET": ""}, "Set SLACK_APP_TOKEN"),
        ({"TRIAGE_BOT_CONFIG": ""}, "No feed is set"),
    ],
)
async def test_a_bad_start_gets_one_clear_line(process, changed, said):
    status, printed = await process.run("serve", "--port", "0", **changed)
    assert status == 1 and said in printed and len(printed.splitlines()) == 1


async def test_a_port_in_use_is_named(slack, process):
    status, printed = await process.run("serve", "--port", str(urlsplit(slack.url).port))
    assert status == 1 and "already in use" in printed and len(printed.splitlines()) == 1


@both_transports
async def test_it_runs_alone_logs_no_text_and_stops_cleanly(slack, process):
    await process.serve()
    await slack.say("acme", "#ext-acme", REFUND)
    await slack.deliver(slack.envelope({"type": "pin_added", "user": slack.user("lead").id, "text": REFUND}))
    status, printed = await process.run("serve", "--port", "0")
    assert status == 1 and "already running" in printed
    assert (await process.run("check"))[0] == 0
    await slack.until(lambda: cards(slack), timeout=120)

    process.server.terminate()
    assert await process.server.wait() == 0
    logged = process.log.read_text()
    assert [json.loads(line)["message"] for line in logged.splitlines()] == ["Serving", "Posted", "Stopping"]
    assert not any(secret in logged for secret in ("charged", slack.bot_token, slack.app_token))


@both_transports
async def test_metrics_count_the_work(slack, bot):
    await bot.card_for(REFUND)
    async with aiohttp.request("GET", f"{bot.url}/metrics") as response:
        lines = (await response.text()).splitlines()
    expected = [
        'triage_posted_total{kind="card"} 1.0',
        'triage_open_requests{state="unrouted"} 1.0',
        "triage_model_ready 1.0",
    ]
    assert set(expected) <= set(lines)


async def test_slack_can_verify_the_address(slack, bot):
    receipt = await slack.deliver({"type": "url_verification", "challenge": "abc"})
    assert receipt.body == {"challenge": "abc"}


async def test_a_bad_signature_is_refused_with_one_line_naming_the_fix(slack, bot, caplog):
    slack.delivery.signing_secret, slack.delivery.retry_delays = "another secret", ()
    assert (await slack.say("acme", "#ext-acme", REFUND)).status == 401
    [record] = [record for record in caplog.records if record.levelno >= logging.WARNING]
    assert "SLACK_SIGNING_SECRET" in record.getMessage()


def test_logs_hold_neither_a_librarys_message_nor_an_exceptions():
    error = ValueError(REFUND)
    record = logging.makeLogRecord(
        {"name": "slack_bolt", "levelname": "ERROR", "msg": REFUND, "exc_info": (ValueError, error, None)}
    )
    line = JsonFormatter().format(record)
    assert json.loads(line)["error"] == "ValueError" and "charged" not in line
