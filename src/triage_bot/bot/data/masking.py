"""Hiding e-mail addresses, phone and card numbers. Every repetition is bounded or possessive, so time is linear."""

import re

EMAIL, PHONE, CARD = MASKS = ("[email]", "[phone]", "[card]")
CONTEXT = 40  # characters before a number that may say what it is
PHONE_DIGITS = range(7, 16)

_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++(?:'[\w.+-]{1,64}+)?(?:@|%40)(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,63}")
_GAP = r"[ \u00a0\u202f.\u2010-\u2013-]"
_START, _END = r"(?<![0-9A-Za-z_$€£])(?<![0-9A-Za-z][.-])", r"(?![0-9A-Za-z_]|[.,:-]\d)"
_PHONE_END = r"(?![0-9A-WYZa-wyz_]|[.,:-]\d)"  # an x begins an extension
_GROUPED_CARD = re.compile(rf"{_START}[2-6]\d{{3}}(?:(?:{_GAP}\d{{4}}){{3}}|{_GAP}\d{{6}}{_GAP}\d{{4,5}})(?!\d)")
_PLAIN_CARD = re.compile(rf"{_START}[2-6]\d{{12,18}}{_END}")
_SHAPED_PHONE = re.compile(
    rf"""{_START}(?:
        \+[1-9]\d{{0,2}}(?:{_GAP}?\(\d{{1,4}}\))?(?:{_GAP}?\d){{6,12}}
        | \(\d{{2,5}}\){_GAP}?\d{{3,5}}{_GAP}?\d{{3,4}}
        | (?:1{_GAP})?\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{4}}
        | \d\d{_GAP}9\d{{4}}-\d{{4}}
        | (?<!\d/)00?[1-9]\d{{0,3}}(?:{_GAP}|/)(?:\d{_GAP}?){{5,11}}\d
    ){_PHONE_END}""",
    re.VERBOSE,
)
_DIGITS = re.compile(rf"{_START}\d(?:{_GAP}?\d){{6,14}}{_PHONE_END}")
_DATE_OR_AMOUNT = re.compile(r"\d\d?([./-])\d\d?\1\d\d|\d{4}([./-])\d\d?\2\d\d?\b|\+?[\d ]+\.\d\d$|\d{1,3}(\.\d{3})+$")


def _after(words: str) -> re.Pattern[str]:
    filler = "number|no|nr|id|is|me|us|back|at|on|número|numéro|é|es|est|ist"
    return re.compile(rf"\b(?:{words})(?:\W{{1,3}}(?:{filler})){{0,3}}\W{{0,4}}$", re.IGNORECASE)


_SAYS_REFERENCE = _after("order|invoice|ticket|tracking|ref|reference|version|build|pedido|commande|bestellung")
_SAYS_CARD = _after("card|visa|mastercard|amex|cartão|tarjeta|carte|karte|kreditkarte")
_SAYS_PHONE = _after(
    r"call|ring|text|reach|(?:tele)?phone|tel|mobile|cell|fax|whatsapp|my number|t[eé]l[eé](?:f|ph)on\w{0,6}"
    "|celular|móvil|handy"
)


def mask(text: str) -> str:
    text = _ADDRESS.sub(EMAIL, text)
    text = _GROUPED_CARD.sub(lambda found: found[0] if _follows(_SAYS_REFERENCE, found) else CARD, text)
    text = _PLAIN_CARD.sub(lambda found: CARD if _is_card(found) else found[0], text)
    text = _SHAPED_PHONE.sub(lambda found: PHONE if _may_be_phone(found) else found[0], text)
    return _DIGITS.sub(lambda found: PHONE if _follows(_SAYS_PHONE, found) and _may_be_phone(found) else found[0], text)


def _follows(words: re.Pattern[str], found: re.Match[str]) -> bool:
    return bool(words.search(found.string, max(found.start() - CONTEXT, 0), found.start()))


def _is_card(found: re.Match[str]) -> bool:
    """Unbroken digits are a card if the text says so, or if they pass Luhn's check."""
    total = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(found[0])))
    return _follows(_SAYS_CARD, found) or (total % 10 == 0 and not _follows(_SAYS_REFERENCE, found))


def _may_be_phone(found: re.Match[str]) -> bool:
    digits = sum(map(str.isdigit, found[0]))
    in_pairs = re.fullmatch(r"0\d(?:\D\d\d){4}", found[0])  # the French way, which begins like a date
    other = _follows(_SAYS_REFERENCE, found) or (_DATE_OR_AMOUNT.match(found[0]) and not in_pairs)
    return digits in PHONE_DIGITS and not other
