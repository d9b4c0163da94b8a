"""Slack's wire text, in and out."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage_bot.bot.blocks import kit
from triage_bot.bot.reading import plain
from triage_bot.sandbox.blocks import checked_blocks

seeded = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("wire", "read"),
    [
        ("<@U1> in <#C1|general>, <!here>", "@someone in #general, @here"),
        ("<!subteam^S1|@oncall>", "@oncall"),
        ("<http://example.com|example.com>", "example.com"),
        ("<mailto:a@example.com|a@example.com>", "a@example.com"),
        ("<https://evil.example|bank.example>", "bank.example https://evil.example"),
        ("&amp;lt; is &lt;", "&lt; is <"),
    ],
)
def test_tokens_become_what_a_person_reads(wire, read):
    assert plain(wire) == read


@seeded
@given(st.text("<>&;@!|#ltgamp \n"))
def test_whatever_was_typed_comes_back_unchanged(typed):
    assert plain(html.escape(typed, quote=False)) == typed


@seeded
@given(st.text(min_size=1), st.integers(1, 4000))
def test_any_text_fits_slacks_limits_and_carries_no_markup(text, repeats):
    escaped = kit.escape(text * repeats)
    assert "<" not in escaped and "\n" not in escaped
    assert len(checked_blocks([kit.quote(text * repeats), kit.section(f"*{escaped}*")])) == 2
