"""What the encoder reads of a message. This file is part of the model's hash."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from triage_bot.config.errors import TriageError

MAX_CHARACTERS = 40_000
SIGNATURE_WORDS = 6  # names, titles and addresses are short lines; a longer one, such as a postscript, is a message
PARSED_LINES, PARSED_WIDTH = 150, 160  # the e-mail parser's patterns are slow on more, so more is simply kept
NORMALISED_AT_ONCE = 1000  # sorting a run of accents takes quadratic time

_LABELLED_LINK = re.compile(r"<(?:https?://|mailto:|tel:)[^<>|]*\|([^<>]*)>")
_MARKUP = re.compile(
    r"<(?:[@#!]|https?://|mailto:)[^<>]*>|https?://\S+|(?<![\w.])@\w+|`+|(?<!\w)[*~]+|(?<![*~])[*~]+(?!\w)"
)
_EMOJI_NAME = re.compile(r"(?<!\w):[a-z+][a-z0-9_+-]{1,40}:(?!\w)")
_OVERLONG_ENTITY = re.compile(r"&(?=#\d{10})")  # `html.unescape` raises on a number of thousands of digits
_SENTENCE_END = re.compile(r"[.!?…。！？]$")
_WORD = re.compile(r"[(\"'¿¡]?[^\W\d_]+(?:['’，、-][^\W\d_]+)*\W{0,3}")
_FIELD = re.compile(r"[>* ]*\w+ ?:")
_SUBJECT = re.compile(r"[>* ]*(?:Subject|Betreff|Asunto|Objet) ?:", re.IGNORECASE)
_REPLY_SUBJECT = re.compile(rf"{_SUBJECT.pattern}[* ]*(?:re|aw) ?:", re.IGNORECASE)
_FORWARD = re.compile(
    r"^(?:fwd?|wg|rv|tr) ?:|forwarded message|weitergeleitete|mensaje reenviado|message (?:transféré|réexpédié)",
    re.IGNORECASE,
)
_STAMP = re.compile(r"@|\d{4}|\d:\d\d|^-{5}")  # a true header has an address, a year, a time or a rule
_SECRECY = re.compile(r"confiden|vertraulich|disclaimer", re.IGNORECASE)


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
    cleaned = _one_line(html.unescape(_OVERLONG_ENTITY.sub("&amp;", plain))) or _one_line(text)
    if not cleaned:
        raise UnreadableTextError("The text is empty. Give the message to classify.")
    return cleaned


def own_words(text: str, subject: str = "") -> str:
    """An e-mail without its signature, legal footer and quoted history. What it forwards is kept."""
    if "\n" not in text:
        return text
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    kept: list[str] = []
    forward = bool(_FORWARD.search(subject))
    for header, body in _parts(lines):
        fields = bool(header and _FIELD.match(header[0]))
        answered = not fields or (len(kept) > 1 and any(_REPLY_SUBJECT.match(line) for line in header))
        if not kept or forward or not answered:
            kept += [line for line in header if fields and (_SUBJECT.match(line) or _is_prose(line))]
            kept += _unsigned([line.lstrip("> ") for line in body] if header else body)
        elif any(line.startswith(">") for line in body):  # answers may stand between or below the quotes
            kept += _unsigned([line for line in body if not line.startswith(">")])
        else:
            break
        forward = (forward and not header) or any(_FORWARD.search(line) for line in body[-2:])
    return "\n".join(kept) or text


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """The parser finds headers, sign-offs and disclaimers. Left to cut them out, it takes sentences with them."""
    from mailparser_reply.parser import EmailMessage

    parser = EmailMessage("", ["en", "de", "es", "fr"], keep_hyphen_lists=True)
    return parser.HEADER_REGEX, parser.SIGNATURE_REGEX, parser.DISCLAIMERS_REGEX


def _parts(lines: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The header and body of each message in an e-mail, newest first. The first has no header."""
    outline = "".join(f"{line[:PARSED_WIDTH]}\n" for line in lines[:PARSED_LINES])
    header: list[str] = []
    done = 0
    for found in _patterns()[0].finditer(outline):
        first = outline.count("\n", 0, found.start() + 1)
        end = outline.count("\n", 0, found.end()) + 1
        if _FIELD.match(lines[first]):
            end -= 1  # the pattern takes in the line after the last field
        if not _STAMP.search("\n".join(lines[first:end])):
            continue  # "On Monday your colleague wrote:" is the customer speaking
        yield header, lines[done:first]
        header, done = lines[first:end], end
    yield header, lines[done:]


def _unsigned(lines: list[str]) -> list[str]:
    """The lines less the sign-off, the names and addresses after it, and a confidentiality footer."""
    _, sign_off, disclaimer = _patterns()
    kept, signed, in_footer = lines[:1], False, False
    for line in lines[1:PARSED_LINES]:
        start = line[:PARSED_WIDTH]
        if in_footer or (disclaimer.match(start) and (_SECRECY.search if signed else _SECRECY.match)(line)):
            in_footer = not _SENTENCE_END.search(line)
            continue
        signs = bool(sign_off.search(f"\n{start}\n"))
        signed |= signs
        if not signed or _is_prose(line, signs):
            kept.append(line)
    return kept + lines[PARSED_LINES:]


def _is_prose(line: str, signs_off: bool = False) -> bool:
    """Whether a line says more than a name, an address or "Kind regards". When in doubt it is kept."""
    words = [word for word in line.split() if _WORD.fullmatch(word)]
    lower = sum(word == word.lower() for word in words)
    if len(words) > SIGNATURE_WORDS or _SENTENCE_END.search(line) or (len(words) > 1 and line.isupper()):
        return True
    return lower * 2 > len(words) if signs_off else lower * 2 >= len(words) > 0


def _one_line(text: str) -> str:
    pieces = (text[start : start + NORMALISED_AT_ONCE] for start in range(0, len(text), NORMALISED_AT_ONCE))
    normal = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces)
    visible = (c for c in normal if c.isspace() or unicodedata.category(c)[0] != "C")
    return " ".join("".join(visible).split())
