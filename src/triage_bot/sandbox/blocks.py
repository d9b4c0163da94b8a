"""Slack's limits, for the parts of Block Kit that the bot uses. One violation rejects a whole message or view."""

import json
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from triage_bot.sandbox.surfaces import elements_of
from triage_bot.sandbox.wire import Json, SlackError, new_id, only

BLOCK_TYPES = {"section", "header", "context", "actions", "divider", "input"}
VIEW_BYTES = 250_000  # counted as the SDK sends them, with all but ASCII escaped

# The longest each field may be, by the type of the object that has it. A field that is present may not be empty.
LIMITS = {
    "section": {"text": 3000},
    "header": {"text": 150},
    "context": {"elements": 10},
    "actions": {"elements": 25},
    "input": {"label": 2000},
    "button": {"text": 75, "value": 2000},
    "overflow": {"options": 5},
    "static_select": {"options": 100},
    "option": {"text": 75, "value": 150},
    "modal": {"title": 24, "submit": 24, "close": 24},
    "mrkdwn": {"text": 3000},
    "plain_text": {"text": 3000},
}
COMMON_LIMITS = {"block_id": 255, "action_id": 255, "placeholder": 150}
REQUIRED = {
    "section": ["text"],
    "header": ["text"],
    "context": ["elements"],
    "actions": ["elements"],
    "input": ["label", "element"],
    "button": ["text"],
    "overflow": ["options"],
    "static_select": ["options"],
    "option": ["text", "value"],
    "modal": ["title"],
    "mrkdwn": ["text"],
    "plain_text": ["text"],
}
PLAIN_ONLY = {"header", "button", "input", "modal", "overflow", "static_select", "plain_text_input"}


def checked_blocks(blocks: Any, limit: int = 50) -> list[Json]:
    """A copy of valid blocks, with the IDs that Slack fills in."""
    try:
        _reject(list(_block_problems(blocks, limit)))
    except (TypeError, KeyError, AttributeError) as error:
        _reject([f"malformed blocks: {error!r}"])
    blocks = deepcopy(blocks)
    for block in blocks:
        block.setdefault("block_id", new_id("b"))
        for element in elements_of(block):
            element.setdefault("action_id", new_id("a"))
    return blocks


def checked_view(view: Any, kind: str) -> Json:
    if not isinstance(view, dict) or view.get("type") != kind:
        raise SlackError("invalid_arguments", response_metadata={"messages": [f"view must have type {kind}"]})
    if len(json.dumps(view)) > VIEW_BYTES:
        raise SlackError("view_too_large")
    blocks = checked_blocks(view.get("blocks"), 100)
    problems = list(_problems({"type": kind, **only(view, "title", "submit", "close")}, "view"))
    for name, limit in (("private_metadata", 3000), ("callback_id", 255)):
        if len(view.get(name, "")) > limit:
            problems.append(f"view/{name} is longer than {limit}")
    if kind == "modal" and "submit" not in view and any(block["type"] == "input" for block in blocks):
        problems.append("a modal with input blocks needs submit")
    _reject(problems)
    return {"private_metadata": "", "callback_id": "", **view, "blocks": blocks}


def _reject(problems: list[str]) -> None:
    if problems:
        raise SlackError("invalid_blocks", response_metadata={"messages": problems})


def _block_problems(blocks: Any, limit: int) -> Iterator[str]:
    if not isinstance(blocks, list):
        raise TypeError("not a list")
    if len(blocks) > limit:
        yield f"more than {limit} blocks"
    yield from _duplicates(blocks, "block_id")
    for index, block in enumerate(blocks):
        path = f"blocks/{index}"
        if block["type"] not in BLOCK_TYPES:
            yield f"{path} has an unknown type"
        yield from _duplicates(elements_of(block), "action_id")
        yield from _problems(block, path)


def _duplicates(items: list[Json], name: str) -> Iterator[str]:
    ids = [item[name] for item in items if name in item]
    yield from (f"duplicate {name} {each}" for each in set(ids) if ids.count(each) > 1)


def _problems(node: Json, path: str, kind: str = "") -> Iterator[str]:
    kind = node.get("type", kind)
    yield from (f"{path} needs {name}" for name in REQUIRED.get(kind, []) if name not in node)
    for name, limit in (COMMON_LIMITS | LIMITS.get(kind, {})).items():
        if name in node:
            value = node[name].get("text", "") if isinstance(node[name], dict) else node[name]
            if value is None or not 1 <= len(value) <= limit:
                yield f"{path}/{name} must have a length of 1 to {limit}"
    if kind in PLAIN_ONLY:
        captions = [*only(node, "text", "label", "placeholder", "title", "submit", "close").values()]
        captions += [option["text"] for option in node.get("options", [])]
        if any(not isinstance(caption, dict) or caption.get("type") != "plain_text" for caption in captions):
            yield f"{path} takes only plain_text"
    if kind == "button" and node.get("style", "primary") not in ("primary", "danger"):
        yield f"{path}/style must be primary or danger"
    if "initial_option" in node and node["initial_option"] not in node["options"]:
        yield f"{path} has an initial option that is not among its options"
    for name, value in node.items():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, dict):
                yield from _problems(child, f"{path}/{name}", "option" if name == "options" else "")
