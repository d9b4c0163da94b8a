"""`/triage`."""

from tests.kit import REFUND, both_transports, cards, of_kind, whispered
from triage_bot.sandbox import text_of


@both_transports
async def test_a_text_is_answered_privately_and_not_stored(slack, bot):
    await slack.command("agent_a", f"/triage {REFUND}")
    await whispered(slack, "agent_a", "Billing?")
    assert slack.messages("#triage") == [] and not bot.stores(REFUND)


async def test_help_is_the_default_and_a_subcommands_name_can_begin_a_text(slack, bot):
    await slack.command("agent_a", "/triage")
    assert "/triage pause" in text_of(await whispered(slack, "agent_a", "/triage open"))
    await slack.command("agent_b", f"/triage help me. {REFUND}")
    await whispered(slack, "agent_b", "Billing?")


async def test_bad_input_is_explained(slack, bot):
    await slack.command("agent_a", "/triage ask no separator")
    await whispered(slack, "agent_a", "Give a yes-or-no question")
    await slack.command("agent_a", "/triage " + "word " * 9000)
    await whispered(slack, "agent_a", "the limit is 40,000")


async def test_a_question_of_ones_own_is_marked_unmeasured(slack, bot):
    await slack.command("agent_a", f"/triage ask Was the customer charged twice? | {REFUND}")
    [answer] = await slack.until(lambda: slack.ephemerals("agent_a"), timeout=600)
    assert "Probably yes" in text_of(answer) and "Unmeasured" in text_of(answer)


async def test_only_a_lead_pauses_and_nothing_is_lost_meanwhile(slack, bot):
    await slack.command("agent_a", "/triage pause")
    await whispered(slack, "agent_a", "Only leads")
    await slack.command("lead", "/triage pause")
    await slack.until(lambda: of_kind(slack, "notice"))
    await slack.say("acme", "#ext-acme", REFUND)
    await bot.stop()
    await bot.start()
    await bot.idle(sent=False)
    await slack.command("agent_a", "/triage open")
    assert REFUND in text_of(await whispered(slack, "agent_a", "Triage is paused"))
    assert cards(slack) == []

    await slack.command("lead", "/triage resume")
    await slack.until(lambda: cards(slack))
