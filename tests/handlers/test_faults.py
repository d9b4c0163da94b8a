"""Whatever goes wrong ends in exactly one card, or in no acknowledgement."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.kit import BUG, OUTAGE, QUOTE, REFUND, both_transports, cards, of_kind, whispered
from triage_bot.sandbox import text_of

pytestmark = both_transports


async def test_redeliveries_make_one_card(slack, bot):
    said = await slack.say("acme", "#ext-acme", REFUND)
    await asyncio.gather(*(slack.redeliver(said) for _ in range(3)))
    await bot.idle()
    await slack.deliver(said.payload | {"event_id": "Ev0ANOTHER"})
    await bot.idle()
    assert [text_of(card).count(REFUND) for card in cards(slack)] == [1]


@pytest.mark.parametrize(
    "fault",
    [
        lambda faults: faults.lose_reply("chat.postMessage"),
        lambda faults: faults.fail("chat.postMessage", "fatal_error", takes_effect=True),
        lambda faults: faults.fail("chat.postMessage", "internal_error", status=500),
    ],
    ids=["lost reply", "error after the post", "error before the post"],
)
async def test_a_post_with_no_clear_answer_is_looked_for_before_it_is_repeated(slack, bot, fault):
    slack.page_size = 1
    fault(slack.faults)
    await slack.say("acme", "#ext-acme", REFUND)
    await bot.card_for(BUG, "globex", "#ext-globex")
    assert len(cards(slack)) == 2


async def test_a_slow_post_is_not_taken_for_a_lost_one(slack, bot, monkeypatch):
    post = bot.desk.gate.post

    async def slowly(*arguments):
        await asyncio.sleep(1)
        return await post(*arguments)

    monkeypatch.setattr("triage_bot.bot.sending.SETTLE_SECONDS", 0)
    monkeypatch.setattr(bot.desk.gate, "post", slowly)
    _, card = await bot.card_for(REFUND)
    assert bot.rows("SELECT channel FROM outbox") == [{"channel": card["channel"]}]
    await bot.click("agent_a", card, "Other", shows="Agent A")
    assert len(cards(slack)) == 1


async def test_under_a_rate_limit_urgent_cards_go_first_and_other_channels_carry_on(slack, bot):
    _, earlier = await bot.card_for(REFUND)
    slack.faults.rate_limit("chat.postMessage", rate=1)
    for text in (QUOTE, QUOTE, OUTAGE):
        await slack.integration("#support", text)
    await bot.idle(sent=False)
    slack.faults.clear()
    slack.faults.rate_limit("chat.postMessage", retry_after=3)
    await slack.until(lambda: len([call for call in slack.calls if call.error == "ratelimited"]) >= 2)
    await bot.click("agent_a", earlier, "Billing", shows="Agent A")
    assert [OUTAGE in text_of(card) for card in cards(slack)] == [False, True, False, False]
    assert slack.messages("#billing")[0]["ts"] < cards(slack)[1]["ts"]


async def test_a_card_that_slack_refuses_blocks_no_other(slack, bot):
    slack.faults.fail("chat.postMessage", "invalid_blocks")
    await slack.say("acme", "#ext-acme", REFUND)
    await slack.until(lambda: slack.calls_to("chat.postMessage"))
    await bot.card_for(BUG, "globex", "#ext-globex")
    assert len(cards(slack)) == 2


async def test_a_locked_database_acknowledges_nothing_until_it_is_free(slack, bot):
    _, card = await bot.card_for(BUG, "globex", "#ext-globex")
    slack.delivery.ack_timeout, slack.delivery.retry_delays = 3, ()
    with closing(sqlite3.connect(bot.home / "triage.db", timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        saying = asyncio.create_task(slack.say("acme", "#ext-acme", REFUND))
        await slack.command("agent_a", "/triage open")
        await whispered(slack, "agent_a", "Waiting for a team: 1")
        await slack.click("agent_a", card, "Technical")
        await whispered(slack, "agent_a", "database is locked")
        said = await saying
    assert not said.acked
    slack.delivery.ack_timeout = 30
    assert (await slack.redeliver(said)).acked
    await bot.idle()
    assert len(cards(slack)) == 2


async def test_a_full_disk_acknowledges_nothing_until_there_is_room(slack, bot):
    slack.delivery.ack_timeout, slack.delivery.retry_delays = 1, ()
    await bot.desk.store.write(lambda db: db.execute("PRAGMA max_page_count = 1").fetchall())
    said = await slack.say("acme", "#ext-acme", REFUND * 200)
    assert not said.acked
    await bot.desk.store.write(lambda db: db.execute("PRAGMA max_page_count = 1000000").fetchall())
    slack.delivery.ack_timeout = 30
    assert (await slack.redeliver(said)).acked
    await bot.idle()
    assert len(cards(slack)) == 1


async def test_after_downtime_it_catches_up_and_says_so(slack, start):
    await slack.say("acme", "#ext-acme", "Said before the bot was ever started")
    bot = await start()
    edited, edited_card = await bot.card_for(QUOTE)
    deleted, _ = await bot.card_for(QUOTE, "globex", "#ext-globex")
    await bot.stop()

    slack.delivery.muted, slack.page_size = True, 2
    await slack.edit(edited, BUG)
    await slack.delete(deleted)
    await slack.reply("agent_b", edited, "I am on it")
    for _ in range(3):
        await slack.integration("#support", REFUND)
    slack.delivery.muted = False

    await bot.start()
    [notice] = await slack.until(lambda: of_kind(slack, "notice"))
    await bot.idle()
    assert notice["text"] == "Caught up on 4 messages missed while offline."
    assert [REFUND in text_of(card) for card in cards(slack)] == [False, True, True, True]
    assert BUG in text_of(edited_card) and "taken by Agent B" in text_of(edited_card)


async def test_kill_9_right_after_the_acknowledgement_or_the_post_leaves_one_card(slack, process):
    await process.serve()
    assert (await slack.say("acme", "#ext-acme", REFUND)).acked
    await process.kill()

    slack.faults.fail("conversations.history", "missing_scope", rate=1)  # so the card can come only from the database
    slack.faults.lose_reply("chat.postMessage")
    await process.serve()
    await slack.until(lambda: cards(slack), timeout=120)
    await process.kill()

    slack.faults.clear()
    await process.serve()
    await slack.until(lambda: slack.calls_to("chat.update"))
    assert len(slack.calls_to("chat.postMessage")) == len(cards(slack)) == 1


async def test_a_burst_of_events_is_all_acknowledged_and_all_carded(slack, bot):
    receipts = await asyncio.gather(*(slack.integration("#support", f"Ticket {n}: {BUG}") for n in range(60)))
    await bot.idle()
    assert all(receipt.acked for receipt in receipts)
    assert len({text_of(card) for card in cards(slack)}) == len(cards(slack)) == 60
