"""What an export hides, and what it leaves."""

import pytest

from triage_bot.bot.data.masking import mask

HIDDEN = {
    "[email]": ["ana.o'neil+x@mail.example.co.uk", "josé@correo.example", "ana%40example.com"],
    "[card]": ["4111 1111 1111 1111", "5500-0000-0000-0004", "4111111111111111", "3782 822463 10005"],
    "[phone]": [
        *("+1 (415) 555-0132", "(415) 555-0132", "415-555-0132", "415.555.0132", "1-800-555-0199", "+14155550132"),
        *("+44 (0)20 7946 0958", "020 7946 0958", "07700 900123", "06 39 98 12 34", "06.39.98.12.34", "030/23125123"),
        *("(11) 91234-5678", "+55 11 91234-5678", "0049 30 23125123"),
    ],
}


@pytest.mark.parametrize(("secret", "shown"), [(each, shown) for shown, some in HIDDEN.items() for each in some])
def test_it_is_masked(secret, shown):
    assert mask(f"Use {secret}, or else {secret}.") == f"Use {shown}, or else {shown}."


def test_the_words_around_a_number_say_what_it_is():
    assert mask("Call me on 4155550132 about order 4155550132") == "Call me on [phone] about order 4155550132"
    assert mask("card 4111111111111112, or 4111 1111 1111 1111 12/27") == "card [card], or [card] 12/27"


@pytest.mark.parametrize(
    "text",
    [
        "order #4111111111111111, invoice no. 415-555-0132, INV-2024-000123, 112-1234567-1234567, #48213377",
        "2024-03-01 10:42:07, 01.02.2024 10:30, 03/04/2024 1200, 01-02-2024, call 2024-03-01, 10:00 +0100",
        "$1,234,567.89, 1.234.567,89 €, 12 345 678.90, +1234567.89, 1299.00",
        "v10.15.7, 120.0.6099.109, react@18.2.0, 192.168.100.200, 1700000000.000100",
    ],
)
def test_other_numbers_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize("unit", ["a", "a.", "a@", "a'", "1", "1 ", "0 ", "+1", "01-", "(1"])
def test_a_long_near_miss_ends(unit):
    assert "[email]" not in mask(unit * 50_000)
