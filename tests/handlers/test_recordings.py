"""Payloads recorded from real Slack, in the folder that TRIAGE_BOT_RECORDINGS names."""

import json
import logging
import os
from pathlib import Path

import pytest

from tests.kit import both_transports, cards
from triage_bot.sandbox import text_of

FOLDER = Path(os.environ.get("TRIAGE_BOT_RECORDINGS") or Path(__file__).parents[3] / "shared" / "slack-payloads")
KINDS = ("event_callback", "block_actions", "view_submission", "view_closed", "message_action")


def payloads(node):
    """A file holds one payload, or several by name."""
    if isinstance(node, dict) and (node.get("type") in KINDS or "command" in node):
        yield node
    elif isinstance(node, dict):
        for child in node.values():
            yield from payloads(child)


@both_transports
@pytest.mark.skipif(not FOLDER.is_dir(), reason="no recordings")
async def test_every_recording_is_acknowledged_without_an_error(slack, bot, caplog):
    recorded = [each for path in sorted(FOLDER.rglob("*.json")) for each in payloads(json.loads(path.read_bytes()))]
    for payload in recorded:
        local = {"response_url": f"{slack.url}/response/expired"} if "response_url" in payload else {}
        assert (await slack.deliver(payload | local)).acked
    await bot.idle()
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []
    shown = "\n".join(map(text_of, cards(slack)))
    files = [file for payload in recorded for file in payload.get("event", {}).get("files", [])]
    assert shown and all(file["subject"] in shown for file in files if file.get("filetype") == "email")
