"""What the encoder reads of a message. This file is part of the model's hash."""

import html
import re
import unicodedata

from triage_bot.config.errors import TriageError

MAX_CHARACTERS = 40_000
SIGNATURE_WORDS = 6  # names, titles and addresses are short lines; a longer one, such as a postscript, is a message

_LABELLED_LINK = re.compile(r"<(?:https?://|mailto:|tel:)[^<>|]*\|([^<>]*)>")
_MARKUP = re.compile(
    r"<(?:[@#!]|https?://|mailto:)[^<>]*>|https?://\S+|(?<![\w.])@\w+|`+|(?<!\w)[*~]+|(?<![*~])[*~]+(?!\w)"
)
_EMOJI_NAME = re.compile(r"(?<!\w):[a-z+][a-z0-9_+-]{1,40}:(?!\w)")
_SENTENCE_END = re.compile(r"[.!?]\s*$")


class UnreadableTextError(TriageError):
    """The text is at fault, not the model."""


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise UnreadableTextError(
            f"The text has {len(text):,} characters and the limit is {MAX_CHARACTERS:,}. Send a shorter part."
        )


def clean(text: str) -> str:
    """The text without chat markup, mentions, links, signature or quoted history; as it came, if it is only those."""
    check_length(text)
    plain = _LABELLED_LINK.sub(r"\1", own_words(text))
    plain = _EMOJI_NAME.sub(" ", _MARKUP.sub(" ", plain))
    cleaned = _one_line(html.unescape(plain)) or _one_line(text)
    if not cleaned:
        raise UnreadableTextError("The text is empty. Give the message to classify.")
    return cleaned


def own_words(text: str) -> str:
    """An e-mail's newest part without its signature. With nothing above the history, as in a forward, the history."""
    if "\n" not in text:
        return text
    from mailparser_reply import EmailReplyParser

    # The parser's patterns take quadratic time on runs of blank lines and on very long lines, so it sees an outline.
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    outline = [line if len(line) <= 160 else f"line{number}." for number, line in enumerate(lines)]
    hidden = {short: line for short, line in zip(outline, lines, strict=True) if short != line}
    for reply in EmailReplyParser(languages=["en", "de", "es", "fr"]).read("\n".join(outline)).replies:
        signature = [hidden.get(line, line) for line in (reply.signatures or "").splitlines()]
        body = [hidden.get(line, line) for line in reply.body.splitlines()]
        if kept := body + [line for line in signature if _is_prose(line)]:
            return "\n".join(kept)
    return text


def _is_prose(line: str) -> bool:
    """Whether a line after a sign-off still says something. When in doubt it is kept."""
    words = [word for word in line.split() if word[0].isalpha()]
    if line.startswith(">"):
        return False
    lower = sum(word.islower() for word in words)
    return len(words) > SIGNATURE_WORDS or (
        len(words) > 1 and (lower * 2 > len(words) or bool(_SENTENCE_END.search(line)))
    )


def _one_line(text: str) -> str:
    visible = (c for c in unicodedata.normalize("NFKC", text) if c.isspace() or unicodedata.category(c)[0] != "C")
    return " ".join("".join(visible).split())
