"""Block Kit's pieces, each within Slack's limits. Other people's words go in `quote`, `plain` or through `escape`."""

import html
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate

from triage_bot.bot.slack.api import Json

TEXT_LIMIT = 3000
LABEL_LIMIT = 75
TITLE_LIMIT = 24
VIEW_BLOCKS = 100
VIEW_BYTES = 240_000  # of Slack's 250 kB; the rest is for the view's own fields


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def escape(text: str, limit: int = TEXT_LIMIT) -> str:
    """One line that can neither mention nor link inside `mrkdwn`."""
    return html.escape(shorten(" ".join(text.split()), limit), quote=False)


def plain(text: str, limit: int = TEXT_LIMIT) -> Json:
    return {"type": "plain_text", "text": shorten(text, limit) or " ", "emoji": True}


def mrkdwn(text: str) -> Json:
    """`verbatim` keeps a bare @here or address from turning into a mention or a link."""
    return {"type": "mrkdwn", "text": shorten(text, TEXT_LIMIT), "verbatim": True}


def section(text: str, accessory: Json | None = None) -> Json:
    return {"type": "section", "text": mrkdwn(text)} | ({"accessory": accessory} if accessory else {})


def quote(text: str, limit: int = 700, lines: int = 8) -> Json:
    """Somebody's words as they wrote them, inert."""
    kept = [line for line in map(str.strip, text.splitlines()) if line]
    shown = shorten("\n".join(kept[:lines]) + (" …" if kept[lines:] else ""), limit)
    return {"type": "section", "text": plain(f"“{shown}”")}


def in_full(text: str) -> list[Json]:
    """All of somebody's words, inert."""
    parts = (text[start : start + TEXT_LIMIT] for start in range(0, len(text), TEXT_LIMIT))
    return [{"type": "section", "text": plain(part)} for part in parts if part.strip()]


def context(text: str) -> Json:
    return {"type": "context", "elements": [mrkdwn(text)]}


def header(text: str) -> Json:
    return {"type": "header", "text": plain(text, 150)}


def actions(block_id: str, elements: list[Json]) -> Json:
    return {"type": "actions", "block_id": block_id, "elements": elements}


def button(label: str, action_id: str, value: str, *, primary: bool = False) -> Json:
    style = {"style": "primary"} if primary else {}
    return {"type": "button", "text": plain(label, LABEL_LIMIT), "action_id": action_id, "value": value, **style}


def option(label: str, value: str) -> Json:
    return {"text": plain(label, LABEL_LIMIT), "value": value}


def select(placeholder: str, action_id: str, options: list[Json], initial: str | None = None) -> Json:
    chosen = next(({"initial_option": each} for each in options if each["value"] == initial), {})
    menu = {"type": "static_select", "action_id": action_id, "placeholder": plain(placeholder, 150)}
    return {**menu, "options": options, **chosen}


def field(block_id: str, label: str, element: Json, *, optional: bool = True) -> Json:
    return {"type": "input", "block_id": block_id, "label": plain(label), "element": element, "optional": optional}


def fitted(blocks: list[Json], beside: Sequence[Json] = ()) -> list[Json]:
    """The first blocks, as many as a view has room for. A character outside ASCII is sent as six or twelve bytes."""
    room = VIEW_BYTES - len(json.dumps(beside))
    fitting = sum(size <= room for size in accumulate(len(json.dumps(block)) for block in blocks))
    kept = blocks[: min(fitting, VIEW_BLOCKS - 1 - len(beside))]
    return blocks if kept == blocks else [*kept, context("The rest is too long for Slack to show here.")]


def home(blocks: list[Json]) -> Json:
    return {"type": "home", "blocks": fitted(blocks)}


def modal(title: str, blocks: list[Json]) -> Json:
    return {"type": "modal", "title": plain(title, TITLE_LIMIT), "blocks": fitted(blocks), "close": plain("Close")}


def form(title: str, blocks: list[Json], callback_id: str, submit: str, metadata: str) -> Json:
    view = {"type": "modal", "title": plain(title, TITLE_LIMIT), "blocks": blocks, "close": plain("Cancel")}
    return view | {"submit": plain(submit, TITLE_LIMIT), "callback_id": callback_id, "private_metadata": metadata}


def link(url: str, label: str) -> str:
    return f"<{escape(url)}|{label}>"


def when(seconds: float, form: str = "{time}") -> str:
    """In each reader's own time zone."""
    return f"<!date^{int(seconds)}^{form}|{datetime.fromtimestamp(seconds, UTC):%H:%M} UTC>"


def percent(probability: float) -> str:
    """Never 100%, which would promise more than a model can."""
    return f"{min(probability, 0.99):.0%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))
