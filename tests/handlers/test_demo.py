"""The demo, in a real browser."""

import json

from playwright.async_api import expect

from tests.data_kit import teams
from tests.kit import REFUND, cards, rows
from triage_bot.config.settings import load_config, parse_config
from triage_bot.handlers.demo import demo


async def test_a_customers_message_becomes_a_card_a_correction_and_a_row(desk_classifier, visit):
    async with demo(load_config(None), 0, lambda config, home: desk_classifier) as (slack, server):
        page = await visit(slack)
        feed = page.get_by_role("log", name="Team messages")
        await page.get_by_label("Write as a customer").fill(REFUND)
        await page.get_by_role("button", name="Send").click()
        await expect(feed).to_contain_text("Billing?")
        await feed.get_by_role("button", name="Technical").click()
        await expect(feed).to_contain_text("✎ Technical (was Billing)")
        await page.get_by_role("tab", name="#technical").click()
        await feed.get_by_role("button", name="Take").click()
        await expect(feed).to_contain_text("taken by Lead")

        [row] = rows(server.desk.home, "SELECT text, labels, kind, status FROM labels")
    assert json.loads(row.pop("labels")) == {"department": "technical"}
    assert row == {"text": REFUND, "kind": "correction", "status": "candidate"}
    assert not server.desk.home.exists()


async def test_every_team_gets_a_channel_whatever_its_name():
    names = ("réclamations", "請求", "support", "c++", "c#")
    async with demo(parse_config(teams(*names)), 0) as (slack, server):
        channels = [route.channel for route in server.desk.config.routes.values()]
        assert len(set(channels)) == len(names)
        await slack.say("acme", "#ext-acme", REFUND)
        [card] = await slack.until(lambda: cards(slack), timeout=120)
        await slack.click("lead", card, "Réclamations")
        await slack.until(lambda: slack.messages(channels[0]))
