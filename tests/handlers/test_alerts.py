"""Alerts wait for no click, and only they ping."""

import json
import re

import pytest

from tests.kit import OUTAGE, QUOTE, THANKS, THREAT, cards, of_kind
from triage_bot.sandbox import text_of

PING = re.compile(r"<(@|!subteam|!here|!channel|!everyone)")


@pytest.fixture
async def bot(start):
    return await start(alerts={"group": "@oncall"})


@pytest.mark.parametrize(("text", "words"), [(OUTAGE, "Possibly blocking"), (THREAT, "May be threatening to cancel")])
async def test_an_alert_pings_the_group_without_a_click(slack, bot, text, words):
    await bot.card_for(text)
    [ping] = of_kind(slack, "ping")
    assert ping["text"].startswith(f"<!subteam^{slack.group('oncall').id}>") and words in ping["text"]
    assert text not in json.dumps(ping)


async def test_a_threat_in_the_sixth_reply_pings_and_shows_on_the_card(slack, bot):
    said, card = await bot.card_for(THANKS)
    for _ in range(5):
        await slack.reply("acme", said, THANKS)
    await bot.idle()
    assert of_kind(slack, "ping") == []
    threat = await slack.reply("acme", said, THREAT)
    await bot.idle()
    [ping] = of_kind(slack, "ping")
    assert threat.ts.replace(".", "") in text_of(ping)
    assert cards(slack) == [card] and "May be threatening to cancel (in a reply)" in text_of(card)
    assert bot.rows("SELECT text FROM messages WHERE thread_ts AND text IS NOT NULL") == []


async def test_an_alert_in_a_thread_without_a_card_gets_one(slack, bot):
    announcement = await slack.say("agent_a", "#ext-acme", "Version 2 is out")
    await slack.reply("acme", announcement, OUTAGE)
    await bot.idle()
    assert [OUTAGE in text_of(card) for card in cards(slack)] == [True]
    assert len(of_kind(slack, "ping")) == 1


async def test_a_flood_is_one_ping_that_counts(slack, bot):
    for _ in range(12):
        await slack.integration("#support", OUTAGE)
    await bot.idle()
    [ping] = of_kind(slack, "ping")
    assert "12 requests" in ping["text"] and "and 2 more" in text_of(ping)
    assert len(cards(slack)) == 12


async def test_after_the_flood_window_a_new_alert_pings_but_an_edit_does_not(slack, start):
    bot = await start(alerts={"group": "@oncall", "flood_minutes": 0})
    said, _ = await bot.card_for(OUTAGE)
    await slack.edit(said, OUTAGE.replace("Production", "The service"))
    await bot.card_for(OUTAGE, "globex", "#ext-globex")
    assert len(of_kind(slack, "ping")) == 2


async def test_nothing_else_pings(slack, start):
    bot = await start(alerts={"group": "@oncall"}, timing={"remind_minutes": 0.001})
    _, card = await bot.card_for(QUOTE)
    await bot.click("agent_a", card, "Sales", shows="Agent A")
    await slack.until(lambda: of_kind(slack, "reminder", "#sales"))
    assert not PING.search(json.dumps([call.args for call in slack.calls]))
