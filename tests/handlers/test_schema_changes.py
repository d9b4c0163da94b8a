"""Adding, renaming, merging and retiring options and questions."""

import json

import pytest

from tests.data_kit import teams
from tests.kit import QUOTE, REFUND, whispered
from triage_bot.bot.data.agreement import disagreements_in
from triage_bot.bot.store import alerts, open_database, transaction
from triage_bot.classifier.learning.registry import Registry
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import parse_config
from triage_bot.sandbox import text_of

USUAL = ("billing", "technical", "sales", "other")
RENAMED = ("billing", "technical", "revenue", "other")


async def test_a_new_team_gets_a_button_on_old_and_new_cards(slack, bot, start):
    _, old = await bot.card_for(REFUND)
    await bot.stop()
    bot = await start(**teams(*USUAL, "onboarding"))
    _, new = await bot.card_for(QUOTE, "globex", "#ext-globex")
    for card in (old, new):
        await bot.click("agent_a", card, "Onboarding", shows="Agent A")
    assert [row["labels"] for row in bot.labels()] == [{"department": "onboarding"}] * 2


async def test_a_removed_team_is_refused_until_retired_and_its_old_cards_still_work(slack, bot, start, team):
    _, card = await bot.card_for(QUOTE)
    await bot.click("agent_a", card, "Sales", shows="Agent A")
    await bot.click("agent_a", card, "Change", shows="Now Sales")
    stale = json.loads(json.dumps(card))
    await bot.stop()
    without = teams("billing", "technical", "other") | {"routes": {}}
    with pytest.raises(TriageError, match=r"labels rename department.sales department.NEW.*retired"):
        await start(**without)

    bot = await start(**without, labels={"retired": ["department.sales"]})
    await slack.click("agent_b", stale, "Sales")
    await whispered(slack, "agent_b", "no longer in the config")
    await bot.click("agent_b", card, "Billing", shows="Agent B")
    team.set_teams("billing", "technical", "other")
    assert [row["department"] for row in team.export()] == [None, "billing"]
    team.set_teams(*USUAL)
    assert [row["department"] for row in team.export()] == ["sales", "billing"]


@pytest.mark.parametrize(("new", "now"), [("revenue", RENAMED), ("billing", ("billing", "technical", "other"))])
async def test_a_rename_or_a_merge_carries_everything_over(bot, start, team, new, now):
    _, card = await bot.card_for(QUOTE)
    await bot.click("agent_a", card, "Sales", shows="Agent A")
    team.set_teams(*now)
    command = ("labels", "rename", "department.sales", f"department.{new}")
    with pytest.raises(TriageError, match="Stop it"):
        team.run(*command)
    await bot.stop()
    assert "in 1 label " in team.run(*command) and "in 0 labels" in team.run(*command)
    assert Registry(team.home).renames().root == [command[2:]]
    [row] = team.export()
    assert row["department"] == row["prediction"]["department"]["decision"] == new
    assert bot.rows("SELECT action FROM label_history")[-1] == {"action": "renamed"}
    assert "sales" not in str(bot.rows("SELECT * FROM requests") + bot.rows("SELECT place FROM outbox"))

    bot = await start(**teams(*now), routes={})
    await bot.click("agent_a", card, "Change", shows=f"Now {new.title()}")
    await bot.click("agent_a", card, "Technical", shows=f"(was {new.title()})")
    assert "Sales" not in text_of(card)


def test_a_question_is_renamed_with_its_alerts(team):
    request = team.label(QUOTE, department="sales")
    with open_database(team.home) as db, transaction(db):
        alerts.add(db, request, "department", "", 1)
    team.set_teams(*USUAL, question="team")
    config = parse_config(teams(*USUAL, question="team"))
    assert "labels rename department NEW" in disagreements_in(team.home, config)[0]
    team.run("labels", "rename", "department", "team")
    assert disagreements_in(team.home, config) == [] and team.export()[0]["team"] == "sales"
    assert team.rows("SELECT question FROM alerts") == [{"question": "team"}]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("department.sales", "department.income", "not in the config"),
        ("department.billing", "department.revenue", "still in the config"),
        ("department.slaes", "department.revenue", "Check its spelling"),
        ("urgency", "department", "was a score"),
        ("urgency", "department.revenue", "two questions"),
    ],
)
def test_a_mistaken_rename_is_refused(team, old, new, cause):
    team.set_teams(*RENAMED)
    with pytest.raises(TriageError, match=cause):
        team.run("labels", "rename", old, new)
    assert Registry(team.home).renames().root == []
