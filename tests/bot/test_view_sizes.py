"""Slack refuses a view of over 250 kB, and a character outside ASCII travels as six or twelve bytes."""

import pytest

from tests.review_kit import give, new_request
from triage_bot.bot.blocks import checks, kit
from triage_bot.bot.blocks.review import Sheet
from triage_bot.bot.review.review_queue import item_of
from triage_bot.bot.store import open_database, review, transaction
from triage_bot.bot.trust.sampling import Check
from triage_bot.classifier.cleaning import MAX_CHARACTERS
from triage_bot.config.settings import load_config
from triage_bot.sandbox import text_of
from triage_bot.sandbox.blocks import checked_view

LETTERS = pytest.mark.parametrize(("letter", "whole"), [("x", True), ("請", False), ("😀", False)])


@LETTERS
def test_a_blind_check_of_the_longest_text_opens_with_its_questions(letter, whole):
    text = letter * (MAX_CHARACTERS - 7) + "the end"
    shown = text_of(checked_view(checks.form(load_config(None), Check(1, text, 1)), "modal"))
    assert letter * 2000 in shown and "Can't tell any" in shown
    assert ("the end" in shown, "too long" in shown) == (whole, not whole)


@LETTERS
def test_every_version_of_a_disputed_text_is_shown_while_there_is_room(tmp_path, letter, whole):
    with open_database(tmp_path) as db, transaction(db):
        request = new_request(db)
        for team in ("billing", "technical", "sales"):
            text = letter * (MAX_CHARACTERS - 20) + f"end of {team}"
            label = give(db, text, {"department": team}, request=request, who=team)
        item = item_of(db, review.label(db, label))
    sheet = Sheet(load_config(None), {each.who: each.who for each in item.parties})
    shown = text_of(checked_view(sheet.whole(item), "modal"))
    assert ("end of sales" in shown, "too long" in shown) == (whole, not whole)


def test_a_quote_loses_no_words_to_blank_space():
    assert (
        kit.quote("Hello," + "\n   " * 500 + "we were charged twice.")["text"]["text"]
        == "“Hello,\nwe were charged twice.”"
    )
