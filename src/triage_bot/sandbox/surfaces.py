"""Reading a surface (a message, an ephemeral, a modal or Home) as a person sees it."""

from collections.abc import Iterator
from typing import Any, TypeVar

from triage_bot.sandbox.wire import Json, only, without

T = TypeVar("T")

STATE_FIELDS = {
    "plain_text_input": ("value", "initial_value"),
    "static_select": ("selected_option", "initial_option"),
}
CONTROLS = {"button", "overflow", *STATE_FIELDS}
WORDS = {"text", "title", "pretext", "initial_value"}
UNSEEN = {"metadata", "state", "root", "options"}  # a menu is closed


def elements_of(block: Json) -> list[Json]:
    """The controls in one block."""
    found = [*block.get("elements", []), *only(block, "accessory", "element").values()]
    return [element for element in found if element["type"] in CONTROLS]


def controls_of(surface: Json) -> list[tuple[Json, Json]]:
    return [(block, element) for block in surface.get("blocks", []) for element in elements_of(block)]


def choices_of(surface: Json) -> list[tuple[str, tuple[Json, Json, Json | None]]]:
    """Each label that can be clicked, with its block, element and option."""
    choices: list[tuple[str, tuple[Json, Json, Json | None]]] = []
    for block, element in controls_of(surface):
        if element["type"] == "button":
            choices.append((element["text"]["text"], (block, element, None)))
        elif block["type"] != "input":
            choices += [(option["text"]["text"], (block, element, option)) for option in element["options"]]
    return choices


def labels_of(surface: Json) -> list[str]:
    """The labels of the buttons and menu options, in order."""
    return [label for label, _ in choices_of(surface)]


def text_of(surface: Json, *, controls: bool = True) -> str:
    """All visible text, a line for each piece, with markup as sent. Blocks hide a message's fallback text."""
    return "\n".join(_words(without(surface, "text") if surface.get("blocks") else surface, controls))


def _words(node: Any, controls: bool) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _words(child, controls)
    elif isinstance(node, dict) and (controls or node.get("type") not in CONTROLS):
        for key, child in node.items():
            if isinstance(child, str):
                if child and (key in WORDS or (key == "value" and "title" in node)):
                    yield child
            elif key not in UNSEEN:
                yield from _words(child, controls)


def by_label(labelled: list[tuple[str, T]], wanted: str) -> T:
    """The thing with this label, or else with a label that contains it: "Billing" finds "✓ Billing"."""
    found = [thing for label, thing in labelled if label == wanted]
    found = found or [thing for label, thing in labelled if wanted.casefold() in label.casefold()]
    if not found:
        raise LookupError(f"Nothing is labelled {wanted!r}. The labels are {[label for label, _ in labelled]}.")
    return found[0]


def state_of(surface: Json, values: Json) -> Json:
    """The `state` Slack would send: initial values, overridden by `values` (keys: labels or "block_id/action_id")."""
    state: Json = {}
    fields = []
    for block, element in controls_of(surface):
        if element["type"] in STATE_FIELDS:
            name, initial = STATE_FIELDS[element["type"]]
            entry = {"type": element["type"], name: element.get(initial)}
            state.setdefault(block["block_id"], {})[element["action_id"]] = entry
            caption = block.get("label") or block.get("text") or element.get("placeholder") or {"text": ""}
            for label in (caption["text"], f"{block['block_id']}/{element['action_id']}"):
                fields.append((label, (element, entry, name)))
    for label, value in values.items():
        element, entry, name = by_label(fields, label)
        if element["type"] == "plain_text_input" or not value:
            entry[name] = value or None
        else:
            entry[name] = by_label([(option["text"]["text"], option) for option in element["options"]], value)
    return {"values": state}


def check_filled(view: Json, state: Json) -> None:
    """Slack's client does not send a form with a required input empty or a text too long."""
    for block, element in controls_of(view):
        if block["type"] != "input":
            continue
        value = state["values"][block["block_id"]][element["action_id"]][STATE_FIELDS[element["type"]][0]]
        if not value and not block.get("optional"):
            raise ValueError(f"Fill in {block['label']['text']!r}: it is required.")
        if isinstance(value, str) and len(value) > element.get("max_length", 3000):
            raise ValueError(f"Shorten {block['label']['text']!r}: it is too long.")
