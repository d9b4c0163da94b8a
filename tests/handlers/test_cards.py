"""A message becomes a card, and a click becomes a candidate row."""

import json
from copy import deepcopy

from tests.data_kit import teams
from tests.kit import BUG, REFUND, SWAHILI, THANKS, both_transports, cards
from tests.review_kit import open_home
from triage_bot.classifier.engine import Classifier
from triage_bot.sandbox import labels_of, text_of

MORE = ["Edit labels", "Details", "Not a request", "Route without teaching"]


@both_transports
async def test_a_message_becomes_a_card_and_a_click_a_confirmation(slack, bot):
    said, card = await bot.card_for(REFUND)
    shown = text_of(card)
    assert "Billing?" in shown and "Asks for refund" in shown and REFUND in shown and "Acme customer" in shown
    assert f"/archives/{said.channel}/p{said.ts.replace('.', '')}|Open>" in shown
    assert "cancel" not in shown.splitlines()[0].lower()
    assert labels_of(card) == ["✓ Billing", "Technical", "Sales", "Other", *MORE]
    assert "charged" not in card["text"]

    await bot.click("agent_a", card, "Billing", shows="Agent A")
    assert labels_of(card) == ["Change"]
    [row] = bot.labels()
    assert row["labels"] == {"department": "billing"}
    assert (row["text"], row["author"], row["who"]) == (REFUND, slack.user("acme").id, slack.user("agent_a").id)
    assert (row["status"], row["kind"], row["rubric"]) == ("candidate", "confirmation", 1)
    assert row["model"] == bot.desk.answering.classifier.hash
    assert json.loads(row["prediction"])["department"]["choice"] == "billing"


async def test_a_correction_costs_one_click_and_a_later_one_updates_the_same_row(slack, bot):
    _, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Technical", shows="✎ Technical (was Billing)")
    assert [row["kind"] for row in bot.labels()] == ["correction"]
    await bot.click("agent_a", card, "Change", shows="Now Technical")
    await bot.click("agent_a", card, "Sales", shows="✎ Sales (was Billing)")
    assert [row["labels"] for row in bot.labels()] == [{"department": "sales"}]
    assert [row["action"] for row in bot.rows("SELECT action FROM label_history")] == ["given", "changed"]


async def test_change_can_be_taken_back(slack, bot):
    _, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    await bot.click("agent_b", card, "Change", shows="Leave as is")
    await bot.click("agent_b", card, "Leave as is", shows="Agent A")
    assert len(bot.labels()) == 1


@both_transports
async def test_the_form_stores_only_what_was_answered(slack, bot):
    _, card = await bot.card_for(REFUND)
    form = await bot.open_form("agent_a", card, "Edit labels")
    assert "initial_option" not in json.dumps(form)
    refused = await slack.submit("agent_a", {"Reason": "Nothing else"})
    assert list(refused.body["errors"].values()) == ["Answer at least one question."]

    await slack.submit("agent_a", {"Urgency": "Blocking", "Asks for refund": "No", "Reason": "Payroll is stuck"})
    await bot.idle()
    [row] = bot.labels()
    assert (row["labels"], row["reason"]) == ({"urgency": "2", "refund_requested": "false"}, "Payroll is stuck")
    assert card["text"] == "Billing? · Blocking"

    await bot.click("agent_a", card, "Billing", shows="Agent A")
    assert bot.labels()[0]["labels"] == {"urgency": "2", "refund_requested": "false", "department": "billing"}


async def test_details_show_every_probability_threshold_and_the_model(slack, bot):
    _, card = await bot.card_for(REFUND)
    shown = text_of(await bot.open_form("agent_a", card, "Details"))
    assert shown.count("decides from 60.0%") == 11
    assert bot.desk.answering.classifier.hash in shown


async def test_dismissing_and_routing_without_teaching_leave_no_label(slack, bot):
    _, first = await bot.card_for(REFUND)
    await bot.click("agent_a", first, "Not a request", shows="Agent A")
    _, second = await bot.card_for(BUG)
    await bot.open_form("agent_a", second, "Route without teaching")
    await slack.submit("agent_a", {"Team": "Sales"})
    await bot.idle()
    assert "Not a request" in text_of(first) and "Sales" in text_of(second)
    assert len(slack.messages("#sales")) == 1
    assert bot.labels() == []


async def test_thanks_get_one_quiet_line_that_can_still_be_changed(slack, bot):
    _, card = await bot.card_for(THANKS)
    assert len(card["blocks"]) == 1 and THANKS in text_of(card)
    await bot.click("agent_a", card, "Change", shows="Technical")
    await bot.click("agent_a", card, "Technical", shows="✎ Technical (was Other)")


async def test_an_unsupported_language_shows_no_guess(slack, bot):
    _, card = await bot.card_for(SWAHILI)
    assert "Pick a team" in text_of(card) and "%" not in text_of(card)
    assert "%" not in text_of(await bot.open_form("agent_a", card, "Details"))


async def test_many_teams_get_a_dropdown_and_an_unmeasured_guess(slack, start):
    desks = {name: f"questions about {name}" for name in ("cards", "loans", "fraud", "savings", "tax", "pensions")}
    bot = await start(load=Classifier, routes={}, questions={"desk": {"type": "choice", "criteria": desks}})
    _, card = await bot.card_for("How do I apply for a loan?")
    assert "Pick a team" in text_of(card) and "best guess, unmeasured: Loans" in text_of(card)
    assert [element["type"] for element in card["blocks"][-1]["elements"]] == ["static_select", "overflow"]
    await bot.click("agent_a", card, "Tax", shows="✓ Tax")
    assert bot.labels()[0]["labels"] == {"desk": "tax"}


async def test_home_and_the_list_show_what_fits_of_a_hundred_teams_menus(slack, start):
    bot = await start(routes={}, **teams(*(f"{'請求' * 10}{number}" for number in range(100))))
    for _ in range(10):
        await slack.integration("#support", attachments=[{"text": "😀" * 200}])
    await bot.idle()
    assert "too long" in text_of(await open_home(slack, "Waiting for a team: 10"))
    await slack.command("lead", "/triage open", "#ext-acme")
    await slack.until(lambda: "Waiting for a team: 10" in text_of(slack.modal("lead") or {}))


async def test_without_a_choice_question_a_card_is_simply_taken(slack, start):
    bot = await start(routes={}, questions={"refund_requested": {"type": "noul"}})
    _, card = await bot.card_for(REFUND)
    assert labels_of(card) == ["Take", *MORE[:3]]
    await bot.click("agent_b", card, "Take", shows="taken by Agent B")


async def test_a_card_from_before_a_config_change_refuses_a_team_that_is_gone(slack, start):
    before = await start()
    _, card = await before.card_for(REFUND)
    stale = deepcopy(card)
    await before.stop()
    after = await start(routes={}, questions={"department": {"type": "choice", "criteria": {"money": "", "rest": ""}}})
    await slack.click("agent_a", stale, "Billing")
    await slack.until(lambda: "no longer in the config" in str(slack.ephemerals("agent_a")))
    await after.open_form("agent_a", card, "Edit labels")
    await slack.submit("agent_a", {"Team": "Money"})
    await after.idle()
    assert "Money" in text_of(cards(slack)[0])
