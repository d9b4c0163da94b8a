"""Which messages get a card, and what is read of them."""

import time

import pytest

from tests.kit import BUG, QUOTE, REFUND, cards, whispered
from triage_bot.sandbox import labels_of, text_of


def paragraph(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


async def test_an_email_is_read_without_its_signature_and_history(slack, bot):
    history = "On Mon, 4 Jan 2027 at 09:00, Help <help@example.com> wrote:\n> Old words"
    body = f"{REFUND}\n\nBest regards,\nPat Doe\n\n{history}"
    await slack.email("#support", "Double charge", body)
    await bot.idle()
    [shown] = map(text_of, cards(slack))
    assert "Billing?" in shown and "Initech" in shown and "Double charge" in shown and REFUND in shown
    assert "Pat Doe" not in shown and "Old words" not in shown


async def test_an_email_in_a_shared_channel_is_fetched(slack, bot):
    await slack.email("#ext-acme", "Double charge", REFUND)
    await bot.idle()
    assert REFUND in text_of(cards(slack)[0])


@pytest.mark.parametrize(
    "fields",
    [
        {"text": BUG},
        {"text": "New ticket", "blocks": [paragraph(BUG)], "subtype": None},
        {"attachments": [{"title": "Ticket 7", "fields": [{"title": "Body", "value": BUG}]}]},
        {"attachments": [{"blocks": [paragraph(BUG)]}]},
        {"attachments": [{"fallback": BUG}]},
    ],
)
async def test_an_integration_is_read_wherever_it_puts_its_words(slack, bot, fields):
    await slack.integration("#support", **fields)
    await bot.idle()
    [shown] = map(text_of, cards(slack))
    assert BUG in shown and "Helpdesk" in shown and "Technical?" in shown


async def test_forwards_and_rich_text_are_read_and_link_previews_are_not(slack, bot):
    original = await slack.say("agent_a", "#triage", REFUND)
    await slack.forward("agent_a", "#support", original)
    rich = {
        "type": "rich_text",
        "elements": [{"type": "rich_text_section", "elements": [{"type": "text", "text": BUG}]}],
    }
    await slack.say("agent_a", "#support", "", blocks=[rich], attachments=[{"from_url": "x", "text": "A preview"}])
    await bot.idle()
    forwarded, written = map(text_of, cards(slack))
    assert REFUND in forwarded and BUG in written and "A preview" not in written


async def test_what_is_not_a_request_gets_no_card_and_leaves_no_text(slack, start):
    bot = await start(slack={"ignore": ["deploy bot"]})
    await slack.join("acme", "#ext-acme")
    await slack.say("agent_a", "#ext-acme", "Our own words to a customer")
    await slack.integration("#support", "Build 12 is out", name="Deploy Bot")
    await slack.say("agent_a", "#billing", "Talk in a team's channel")
    await slack.say("agent_a", "#triage", "Talk in the feed")
    await bot.idle()
    assert cards(slack) == []
    assert bot.rows("SELECT text FROM messages WHERE text IS NOT NULL") == []


async def test_staff_count_in_an_internal_channel_and_a_guest_anywhere(slack, bot):
    await slack.say("agent_a", "#support", BUG)
    await slack.say("guest", "#ext-acme", REFUND)
    await bot.idle()
    assert len(cards(slack)) == 2


async def test_only_the_named_channels_are_watched(slack, start):
    bot = await start(slack={"watch": ["#support", slack.channel("#ext-globex").id]})
    for user, channel, text in (
        ("acme", "#ext-acme", REFUND),
        ("globex", "#ext-globex", BUG),
        ("guest", "#support", QUOTE),
    ):
        await slack.say(user, channel, text)
    await bot.idle()
    assert len(cards(slack)) == 2 and REFUND not in str(cards(slack))


async def test_a_burst_is_one_card_that_updates(slack, bot):
    now = time.time()
    for offset, text in ((0, "Hello there"), (40, REFUND), (400, BUG)):
        await slack.say("acme", "#ext-acme", text, ts=f"{now + offset:.6f}")
        await bot.idle()
    burst, later = map(text_of, cards(slack))
    assert "Hello there" in burst and REFUND in burst and "Billing?" in burst and BUG in later


async def test_other_people_emails_and_integrations_never_merge(slack, bot):
    for text in (REFUND, BUG):
        await slack.email("#support", "Help", text)
        await slack.integration("#support", text)
    await slack.say("agent_a", "#support", REFUND)
    await slack.say("agent_b", "#support", BUG)
    await bot.idle()
    assert len(cards(slack)) == 6


async def test_words_after_a_card_was_routed_get_their_own(slack, bot):
    _, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    await bot.card_for(BUG)
    assert len(cards(slack)) == 2


async def test_no_words_or_too_many_get_a_manual_card_that_routes_but_teaches_nothing(slack, bot):
    await slack.screenshot("acme", "#ext-acme")
    await bot.idle()
    await bot.card_for("word " * 9000, "globex", "#ext-globex")
    picture, essay = cards(slack)
    assert "No words to read" in text_of(picture) and "Too long to read" in text_of(essay)
    assert labels_of(picture)[:4] == ["Billing", "Technical", "Sales", "Other"]
    await bot.click("agent_a", picture, "Technical", shows="Agent A")
    assert len(slack.messages("#technical")) == 1 and bot.labels() == []


async def test_a_message_in_a_shape_nobody_foresaw_gets_a_manual_card_and_blocks_nothing(slack, bot):
    await slack.say("guest", "#support", {"not": "a string"})
    await bot.card_for(REFUND, "guest", "#support")
    assert len(cards(slack)) == 2


async def test_the_card_is_made_even_if_slack_will_not_say_who_wrote(slack, bot):
    slack.scopes.remove("users:read")
    _, card = await bot.card_for(REFUND)
    assert REFUND in text_of(card)


async def test_only_so_many_senders_are_remembered(slack, start, monkeypatch):
    monkeypatch.setattr("triage_bot.bot.slack.directory.MAX_REMEMBERED", 3)
    directory = (await start()).desk.directory
    first, *others = (slack.add_user(f"sender{number}").id for number in range(5))
    for user in (first, first, *others, first):
        await directory.person(user)
    assert [call.args["user"] for call in slack.calls_to("users.info")] == [first, *others, first]


async def test_the_shortcut_triages_anything_once(slack, bot):
    said = await slack.say("agent_a", "#billing", BUG)
    await slack.shortcut("agent_b", said)
    await whispered(slack, "agent_b", "on the way")
    await slack.shortcut("agent_b", said)
    await whispered(slack, "agent_b", "already has a card")
    await bot.idle()
    assert [BUG in text_of(card) for card in cards(slack)] == [True]
    await slack.delete(said)
    await bot.idle()
    assert cards(slack) == []


async def test_the_shortcut_brings_back_a_card_that_somebody_deleted(slack, bot):
    said, card = await bot.card_for(BUG, "agent_a", "#support")
    await slack.delete(card)
    await slack.shortcut("agent_b", said)
    await whispered(slack, "agent_b", "already has a card")
    await bot.idle()
    assert [BUG in text_of(card) for card in cards(slack)] == [True]
