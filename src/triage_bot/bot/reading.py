"""The words of a Slack message, wherever its shape keeps them, as plain text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from triage_bot.bot.slack.api import Json
from triage_bot.bot.store.messages import Kind
from triage_bot.classifier.cleaning import MAX_CHARACTERS, own_words

WRITTEN = (None, "bot_message", "file_share", "thread_broadcast", "me_message")  # the rest are joins, topics and such

_TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_LINK = re.compile(r"[a-z][a-z0-9+.-]*:")
_HEADINGS = ("pretext", "title", "text")


@dataclass(frozen=True)
class Content:
    kind: Kind
    author: str | None
    author_name: str | None
    text: str
    """Cut just past the classifier's limit, so that it is still seen to be too long."""


def is_written(message: Json) -> bool:
    return message.get("subtype") in WRITTEN


def part(node: Json, name: str) -> Json:
    """An object within another; empty if it is missing or is anything else."""
    return node[name] if isinstance(node.get(name), dict) else {}


def root_of(message: Json) -> str | None:
    """The thread that a reply is in; None for a top-level message."""
    return message.get("thread_ts") if message.get("thread_ts") != message["ts"] else None


def read(message: Json) -> Content:
    blocks, attachments = list(_words(message.get("blocks"))), _objects(message.get("attachments"))
    written = plain(message.get("text") or "")
    if email := next((file for file in _objects(message.get("files")) if file.get("filetype") == "email"), None):
        sender = next(iter(_objects(email.get("from"))), {})
        body = email.get("plain_text") or email.get("preview_plain_text") or ""
        subject = email.get("subject") or ""
        parts = [written, subject, own_words(body[: 10 * MAX_CHARACTERS], subject)]
        name = sender.get("name") or sender.get("address") or "E-mail"
        return Content(Kind.EMAIL, sender.get("address"), name, _joined(parts))
    shares = [attachment for attachment in attachments if attachment.get("is_share")]
    if message.get("bot_id") or message.get("subtype") == "bot_message":
        # Beside laid-out blocks, `text` is only the notification's wording; beside rich text, it says the same.
        laid_out = any(block.get("type") != "rich_text" for block in _objects(message.get("blocks")))
        body = blocks if blocks and (laid_out or not written) else [written]
        attached = [
            each for each in attachments if each in shares or not (each.get("from_url") or each.get("original_url"))
        ]
        name = message.get("username") or part(message, "bot_profile").get("name") or "Integration"
        return Content(Kind.INTEGRATION, message.get("bot_id"), name, _joined([*body, *map(_attached, attached)]))
    parts = [written or _joined(blocks), *map(_attached, shares)]
    return Content(Kind.FORWARD if shares else Kind.PERSON, message.get("user"), None, _joined(parts))


def plain(text: str) -> str:
    """Slack's wire text as a person reads it. A link keeps its true address beside its label."""
    return _TOKEN.sub(_token, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _token(match: re.Match[str]) -> str:
    target, label = match.groups()
    if target.startswith("@"):
        return f"@{label or 'someone'}"
    if target.startswith("#"):
        return f"#{label or 'channel'}"
    if target.startswith("!"):
        return label or f"@{target[1:].partition('^')[0]}"
    if not _LINK.match(target):
        return match[0]
    if not label:
        return target.removeprefix("mailto:")
    return label if label == _LINK.sub("", target, count=1).strip("/") or label == target else f"{label} {target}"


def _attached(attachment: Json) -> str:
    parts = [plain(str(attachment.get(name) or "")) for name in _HEADINGS]
    for field in _objects(attachment.get("fields")):
        parts.append(plain(": ".join(str(field[name]) for name in ("title", "value") if field.get(name))))
    parts += _words(attachment.get("blocks"))
    if not attachment.get("text"):
        for shared in _objects(attachment.get("message_blocks")):
            parts += _words(part(shared, "message").get("blocks"))
    return _joined(parts) or plain(str(attachment.get("fallback") or ""))


def _words(nodes: Any) -> Iterator[str]:
    """The lines of some blocks, without their buttons and pictures."""
    for node in _objects(nodes):
        match node.get("type"):
            case "mrkdwn" | "plain_text":
                yield plain(node.get("text") or "")
            case "markdown":
                yield node.get("text") or ""
            case "section" | "header":
                yield from _words([node.get("text"), *_objects(node.get("fields"))])
            case "context" | "rich_text" | "rich_text_list":
                yield from _words(node.get("elements"))
            case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
                yield "".join(map(_inline, _objects(node.get("elements"))))


def _inline(element: Json) -> str:
    match element.get("type"):
        case "link":
            return " ".join(filter(None, (element.get("text"), element.get("url"))))
        case "emoji":
            return f":{element.get('name')}:"
        case "user" | "usergroup" | "broadcast":
            return "@someone"
    return element.get("text") or ""


def _objects(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _joined(parts: Iterable[str]) -> str:
    text = "\n".join(dict.fromkeys(part.strip() for part in parts if part.strip()))
    return text[: MAX_CHARACTERS + 1].encode(errors="replace").decode()  # JSON can carry half a surrogate pair
