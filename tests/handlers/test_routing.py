"""Handoffs, owners and reminders."""

from copy import deepcopy

from tests.kit import BUG, OUTAGE, QUOTE, REFUND, THANKS, of_kind, whispered
from triage_bot.sandbox import labels_of, text_of


async def routed(bot, text=REFUND, team="Billing", user="acme"):
    said, card = await bot.card_for(text, user, f"#ext-{user}")
    await bot.click("agent_a", card, team, shows="Agent A")
    return said, card, of_kind(bot.slack, "handoff", f"#{team.lower()}")[-1]


async def test_a_click_hands_off_and_the_first_to_take_it_owns_it(slack, bot):
    _, card, handoff = await routed(bot)
    assert REFUND in text_of(handoff) and labels_of(handoff) == ["Take", "Wrong team"]
    stale = deepcopy(handoff)
    await bot.click("agent_b", handoff, "Take", shows="taken by Agent B")
    await slack.click("lead", stale, "Take")
    await whispered(slack, "lead", "Agent B has already taken this")
    assert "taken by Agent B" in text_of(card)


async def test_the_first_click_wins_and_the_second_is_kept_as_a_label(slack, bot):
    _, card = await bot.card_for(REFUND)
    stale = deepcopy(card)
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    await slack.click("agent_b", stale, "Technical")
    await whispered(slack, "agent_b", "Agent A has already sent this to Billing")
    await bot.idle()
    assert len(slack.messages("#billing")) == 1 and slack.messages("#technical") == []
    assert [row["labels"]["department"] for row in bot.labels()] == ["billing", "technical"]


async def test_a_change_retracts_the_handoff_and_its_owner(slack, bot):
    _, card, handoff = await routed(bot)
    await bot.click("lead", handoff, "Take", shows="taken by Lead")
    await bot.click("agent_b", card, "Change", shows="Now Billing")
    await bot.click("agent_b", card, "Technical", shows="Agent B")
    assert slack.messages("#billing") == []
    assert labels_of(slack.messages("#technical")[0]) == ["Take", "Wrong team"]


async def test_a_dismissed_request_reaches_its_next_team_with_no_owner(slack, bot):
    _, card, handoff = await routed(bot)
    await bot.click("lead", handoff, "Take", shows="taken by Lead")
    await bot.click("agent_b", card, "Change", shows="Now Billing")
    await bot.click("agent_b", card, "Not a request", shows="Agent B")
    await bot.click("agent_b", card, "Change", shows=REFUND)
    await bot.click("agent_b", card, "Technical", shows="Agent B")
    assert labels_of(slack.messages("#technical")[0]) == ["Take", "Wrong team"]


async def test_wrong_team_moves_the_handoff_and_teaches(slack, bot):
    _, card, handoff = await routed(bot)
    await bot.open_form("agent_b", handoff, "Wrong team")
    await slack.submit("agent_b", {"Team": "Sales"})
    await bot.idle()
    assert slack.messages("#billing") == [] and len(slack.messages("#sales")) == 1
    assert "✎ Sales (was Billing)" in text_of(card)
    assert bot.labels()[1]["kind"] == "correction"


async def test_a_staff_reply_takes_it_and_the_askers_own_does_not(slack, bot):
    said, card = await bot.card_for(REFUND, "agent_a", "#support")
    await slack.reply("agent_a", said, "One more detail")
    await slack.reply("guest", said, "Same here")
    await bot.idle()
    assert "taken by" not in text_of(card)
    await slack.reply("agent_b", said, "I am on it")
    await bot.idle()
    assert "taken by Agent B" in text_of(card)


async def test_a_staff_reply_counts_even_if_it_arrives_before_the_message(slack, bot):
    slack.delivery.muted = True
    said = await slack.say("acme", "#ext-acme", REFUND)
    slack.delivery.muted = False
    await slack.reply("agent_b", said, "I am on it")
    await slack.redeliver(said)
    await bot.idle()
    assert "taken by Agent B" in text_of(slack.messages("#triage")[0])


async def test_a_blocker_is_reminded_of_first_and_once(slack, start):
    bot = await start(timing={"blocker_remind_minutes": 0.001})
    await routed(bot, QUOTE, "Sales")
    said, _, _ = await routed(bot, OUTAGE, "Technical", "globex")
    [reminder] = await slack.until(lambda: of_kind(slack, "reminder", "#technical"))
    await slack.edit(said, f"{OUTAGE} Help!")
    await bot.idle()
    [waiting] = bot.rows("SELECT team, remind_at - routed_at AS wait FROM requests WHERE remind_at")
    assert (waiting["team"], round(waiting["wait"])) == ("sales", 7200)
    assert of_kind(slack, "reminder", "#technical") == [reminder]

    await slack.click("agent_b", reminder, "Take")
    await slack.until(lambda: not of_kind(slack, "reminder", "#technical"))


async def test_without_routes_the_card_just_records_the_team(slack, start):
    bot = await start(routes={})
    _, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    assert slack.messages("#billing") == []
    assert bot.rows("SELECT team, state, remind_at FROM requests") == [
        {"team": "billing", "state": "done", "remind_at": None}
    ]


async def test_open_requests_are_listed_and_can_be_dealt_with_from_home(slack, bot):
    await routed(bot)
    await bot.card_for(BUG, "globex", "#ext-globex")
    await bot.card_for(THANKS, "guest", "#support")
    await slack.command("agent_b", "/triage open")
    await slack.open_home("agent_b")
    home = await slack.until(lambda: slack.home("agent_b"))
    for shown in map(text_of, (home, await whispered(slack, "agent_b", "Waiting"))):
        assert shown.index(BUG) < shown.index("Waiting for an owner: 1") < shown.index(REFUND)
        assert THANKS not in shown
    await bot.click("agent_b", home, "Take", shows="Waiting for an owner: none")
    await bot.click("agent_b", home, "Technical", shows="Waiting for a team: none")
