"""Nothing is written where an outsider could see it, and no customer's words do anything."""

import json

import pytest

from tests.kit import BUG, REFUND, both_transports, cards, of_kind
from triage_bot.sandbox import text_of


def writes_to(slack, channel):
    writes = ("chat.postMessage", "chat.update", "chat.postEphemeral")
    return [call for call in slack.calls if call.method in writes and call.args["channel"] == slack.channel(channel).id]


async def refused(slack, bot):
    """Wait until the gate has turned a write away."""
    failures = bot.desk.metrics.registry.get_sample_value
    await slack.until(lambda: failures("triage_send_failures_total", {"cause": "ClosedError"}))


async def test_cards_wait_while_the_feed_is_shared_even_if_no_event_said_so(slack, bot):
    await bot.card_for(BUG, "globex", "#ext-globex")
    slack.channel("#triage").shared_with = "T0PARTNER"
    before = len(writes_to(slack, "#triage"))
    await slack.say("acme", "#ext-acme", REFUND)
    await refused(slack, bot)
    await slack.until(lambda: not cards(slack))
    assert len(writes_to(slack, "#triage")) == before

    await slack.unshare("#triage")
    await bot.idle()
    assert len(cards(slack)) == 2


@both_transports
async def test_sharing_a_channel_takes_the_bots_messages_out_of_it(slack, bot):
    _, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    await slack.share("#billing")
    await slack.until(lambda: not slack.messages("#billing"))
    [notice] = await slack.until(lambda: of_kind(slack, "notice"))
    assert "#billing is shared with another organisation" in notice["text"]
    assert len(writes_to(slack, "#billing")) == 1


async def test_cards_leave_a_channel_whose_new_id_is_announced_after_its_sharing(slack, bot):
    _, card = await bot.card_for(REFUND)
    feed = slack.channel("#triage")
    old, new = feed.id, "C0RENAMED"
    feed.id = card["channel"] = new
    slack.channels[new] = slack.channels.pop(old)
    await slack.share("#triage")
    await slack.deliver(slack.envelope({"type": "channel_id_changed", "old_channel_id": old, "new_channel_id": new}))
    await slack.until(lambda: not cards(slack), timeout=10)


async def test_a_feed_that_cannot_be_checked_counts_as_shared(slack, bot):
    slack.faults.fail("conversations.info", "missing_scope", rate=1)
    await slack.say("acme", "#ext-acme", REFUND)
    await refused(slack, bot)
    assert cards(slack) == []
    slack.faults.clear()
    await bot.idle()
    assert len(cards(slack)) == 1


async def test_a_pending_invitation_counts_as_shared(slack, bot):
    slack.channel("#triage").invited = True
    await slack.say("acme", "#ext-acme", REFUND)
    await refused(slack, bot)
    assert cards(slack) == []


async def test_thread_cards_are_only_for_named_internal_channels(slack, start):
    bot = await start(slack={"thread_cards": ["#support", "#ext-acme"]})
    inside = await slack.say("agent_a", "#support", BUG)
    await bot.card_for(REFUND)
    assert [card["thread_ts"] for card in cards(slack, "#support")] == [inside.ts]
    assert writes_to(slack, "#ext-acme") == [] and len(cards(slack)) == 1

    await slack.share("#support")
    await bot.idle()
    assert cards(slack, "#support") == [] and len(cards(slack)) == 2


@pytest.mark.parametrize(
    "fields",
    [{}, {"bot_id": "B0NOTES"}, {"subtype": "file_share", "files": [{"filetype": "email", "plain_text": BUG}]}],
    ids=["typed", "through an app", "with an e-mail"],
)
async def test_a_guests_card_never_goes_in_their_own_thread(slack, start, fields):
    bot = await start(slack={"thread_cards": ["#support"]})
    await slack.say("guest", "#support", REFUND, **fields)
    await bot.idle()
    assert writes_to(slack, "#support") == [] and len(cards(slack)) == 1


async def test_an_integration_and_a_mailed_in_email_get_their_cards_in_the_thread(slack, start):
    bot = await start(slack={"thread_cards": ["#support"]})
    await slack.integration("#support", BUG)
    await slack.email("#support", "Double charge", REFUND)
    await bot.idle()
    assert len(cards(slack, "#support")) == 2


async def test_guests_and_outsiders_can_press_and_see_nothing(slack, bot):
    said, card = await bot.card_for(REFUND)
    for user in ("guest", "acme"):
        for label in ("Billing", "Edit labels", "Not a request"):
            assert (await slack.click(user, card, label)).acked
        await slack.command(user, "/triage open")
        await slack.shortcut(user, said)
        await slack.open_home(user)
    await bot.click("agent_a", card, "Sales", shows="Agent A")
    assert [row["who"] for row in bot.labels()] == [slack.user("agent_a").id]
    assert not any(slack.modal(user) or slack.home(user) or slack.ephemerals(user) for user in ("guest", "acme"))


async def test_a_command_in_a_shared_channel_is_answered_in_a_modal(slack, bot):
    await slack.command("agent_a", f"/triage {REFUND}", "#ext-acme")
    await slack.until(lambda: "Billing?" in text_of(slack.modal("agent_a") or {}))
    assert slack.ephemerals("agent_a") == slack.messages("#ext-acme") == []


async def test_a_customers_words_and_name_cannot_ping_link_or_unfurl(slack, bot):
    slack.user("acme").name = "<!here> <https://evil.example|Acme>"
    _, card = await bot.card_for(f"<!channel> <@U0LEADXXX> <https://evil.example|bank.example> {REFUND}")
    assert "bank.example https://evil.example" in text_of(card)
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    for call in slack.calls_to("chat.postMessage"):
        assert call.args["unfurl_links"] is call.args["unfurl_media"] is False
        assert "example" not in call.args["text"]
    sent = json.dumps([call.args for call in slack.calls if call.method.startswith("chat.")])
    assert not any(markup in sent for markup in ("<!channel", "<!here", "<@", "<https://evil"))
    assert sent.count('"mrkdwn"') == sent.count('"verbatim": true')
