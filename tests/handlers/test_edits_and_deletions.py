"""A card follows its message."""

from tests.kit import BUG, OUTAGE, REFUND, cards, of_kind
from triage_bot.sandbox import text_of


async def test_an_edit_reclassifies_the_same_card(slack, bot):
    said, card = await bot.card_for(REFUND)
    await slack.edit(said, BUG)
    await bot.idle()
    assert cards(slack) == [card]
    assert "Technical?" in text_of(card) and REFUND not in text_of(card)


async def test_an_edit_keeps_the_routing_and_a_label_keeps_its_text(slack, bot):
    said, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    await slack.edit(said, BUG)
    await bot.idle()
    [row], [handoff] = bot.labels(), slack.messages("#billing")
    assert (row["text"], row["labels"]) == (REFUND, {"department": "billing"})
    assert BUG in text_of(handoff)


async def test_an_unfurl_changes_nothing(slack, bot):
    said, _ = await bot.card_for(REFUND)
    await slack.edit(said, attachments=[{"from_url": "https://example.com", "text": BUG}])
    await bot.idle()
    assert bot.rows("SELECT revision FROM requests") == [{"revision": 1}]
    assert slack.calls_to("chat.update") == []


async def test_a_deletion_removes_every_message_and_every_copy_of_the_text(slack, start):
    bot = await start(alerts={"group": "@oncall"})
    said, card = await bot.card_for(OUTAGE)
    await bot.click("agent_a", card, "Technical", shows="Agent A")
    assert bot.stores(OUTAGE) and of_kind(slack, "ping")
    await slack.delete(said)
    await bot.idle()
    assert slack.messages("#triage") == slack.messages("#technical") == bot.labels() == []
    await slack.until(lambda: not bot.stores(OUTAGE))

    await slack.redeliver(said)
    await bot.idle()
    assert cards(slack) == []


async def test_a_tombstone_is_a_deletion(slack, bot):
    said, _ = await bot.card_for(REFUND)
    await slack.reply("agent_a", said, "Looking")
    await slack.delete(said)
    await bot.idle()
    assert said.message["subtype"] == "tombstone" and cards(slack) == []


async def test_deleting_part_of_a_burst_keeps_the_rest(slack, bot):
    first, card = await bot.card_for(REFUND)
    await bot.card_for(BUG)
    await slack.delete(first)
    await bot.idle()
    assert cards(slack) == [card]
    assert "Technical?" in text_of(card) and REFUND not in text_of(card)


async def test_an_edit_or_a_deletion_may_overtake_its_message(slack, bot):
    slack.delivery.muted = True
    edited, deleted = await slack.say("acme", "#ext-acme", REFUND), await slack.say("globex", "#ext-globex", REFUND)
    slack.delivery.muted = False
    await slack.edit(edited, BUG)
    await slack.delete(deleted)
    await bot.idle()
    await slack.redeliver(edited)
    await slack.redeliver(deleted)
    await bot.idle()
    [shown] = map(text_of, cards(slack))
    assert BUG in shown and REFUND not in shown
