"""Slack's documented refusals and rate limits, and a channel whose ID changes."""

import pytest

from tests.kit import BUG, REFUND, both_transports, cards, of_kind
from triage_bot.bot import sending
from triage_bot.bot.rendering import RENDERERS
from triage_bot.bot.slack.api import RateLimitedError
from triage_bot.bot.store.outbox import Lane
from triage_bot.sandbox import text_of


async def test_a_colleagues_request_gets_its_card_though_its_channel_cannot_be_looked_up(slack, bot):
    slack.faults.rate_limit("conversations.info", rate=1, retry_after=0)
    await slack.say("agent_a", "#support", BUG)
    await bot.idle(sent=False)
    assert cards(slack) == []
    slack.faults.clear()
    await bot.idle()
    assert len(cards(slack)) == 1


async def test_a_limit_on_posts_does_not_use_up_the_limit_on_checks(slack, bot, monkeypatch):
    monkeypatch.setattr("triage_bot.bot.slack.gate.FRESH", 60)
    slack.faults.rate_limit("chat.postMessage", 5, retry_after=0)
    await bot.card_for(REFUND)
    checked = [call.args["channel"] for call in slack.calls_to("conversations.info")]
    assert checked.count(slack.channel("#triage").id) == 1


async def test_both_spellings_of_a_rate_limit_are_one(slack, bot):
    slack.faults.fail("chat.postMessage", "rate_limited")
    with pytest.raises(RateLimitedError):
        await bot.desk.api.call("chat.postMessage", channel="#triage", text="Hello")


async def test_a_closed_channel_is_checked_less_and_less_often(slack, bot):
    slack.channel("#triage").archived = True
    await slack.say("acme", "#ext-acme", REFUND)
    await bot.idle(sent=False)
    sender = sending.Sender(bot.desk, RENDERERS)
    assert [await sender._step(Lane("feed", "absent")) for _ in range(6)] == [3, 6, 12, 24, 30, 30]


@pytest.mark.parametrize("code", ["restricted_action_thread_locked", "cannot_reply_to_message"])
async def test_a_card_that_its_thread_refuses_goes_to_the_feed(slack, start, code):
    bot = await start(slack={"thread_cards": ["#support"]})
    slack.faults.fail("chat.postMessage", code)
    await bot.card_for(BUG, "agent_a", "#support")
    assert len(cards(slack)) == 1 and cards(slack, "#support") == []


async def test_a_read_only_team_channel_is_reported_in_the_feed(slack, bot):
    _, card = await bot.card_for(REFUND)
    slack.faults.fail("chat.postMessage", "restricted_action_read_only_channel")
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    assert "#billing does not let the bot post" in of_kind(slack, "notice")[0]["text"]
    assert len(slack.messages("#billing")) == 1


async def test_a_card_that_can_no_longer_be_edited_is_not_tried_for_ever(slack, bot):
    said, _ = await bot.card_for(REFUND)
    slack.faults.fail("chat.update", "edit_window_closed", rate=1)
    await slack.edit(said, BUG)
    await bot.idle()
    assert len(cards(slack)) == 1 and slack.calls_to("chat.update")


@both_transports
async def test_a_channel_is_followed_to_its_new_id_even_after_a_restart(slack, start):
    channel = slack.channel("#ext-acme")
    old, new = channel.id, "C0RENAMED"
    bot = await start(slack={"watch": [old]})
    said, card = await bot.card_for(REFUND)

    channel.id = said.message["channel"] = new
    slack.channels[new] = slack.channels.pop(old)
    await slack.deliver(slack.envelope({"type": "channel_id_changed", "old_channel_id": old, "new_channel_id": new}))
    await slack.redeliver(said)  # it still names the old ID
    await slack.edit(said, BUG)
    await bot.idle()
    assert cards(slack) == [card] and BUG in text_of(card) and f"/archives/{new}/" in text_of(card)

    await bot.stop()
    await bot.start()
    await slack.integration(new, REFUND)
    await bot.idle()
    assert len(cards(slack)) == 2
