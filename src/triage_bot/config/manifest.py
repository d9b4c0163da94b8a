"""The Slack app's manifest."""

import json
import re
from pathlib import Path
from typing import Any

from triage_bot.config.errors import TriageError

EVENTS_PATH = "/slack/events"


def manifest(url: str | None = None) -> dict[str, Any]:
    """For Socket Mode or, given the bot's public address, for HTTP."""
    app = json.loads(Path(__file__).with_name("manifest.json").read_bytes())
    if url is None:
        return app
    if not re.fullmatch(r"https://\w[^\s?#]*", url):
        raise TriageError("--url must be the bot's public HTTPS address, such as https://triage.example.com.")
    events = url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH
    settings = app["settings"]
    settings["socket_mode_enabled"] = False
    settings["event_subscriptions"]["request_url"] = settings["interactivity"]["request_url"] = events
    for command in app["features"]["slash_commands"]:
        command["url"] = events
    return app


SCOPES: list[str] = manifest()["oauth_config"]["scopes"]["bot"]
