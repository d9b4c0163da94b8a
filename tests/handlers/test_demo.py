"""The demo, in a real browser."""

import json
import shutil

from playwright.async_api import async_playwright, expect

from tests.kit import REFUND, rows
from triage_bot.config.settings import load_config
from triage_bot.handlers.demo import demo


async def test_a_customers_message_becomes_a_card_a_correction_and_a_row(desk_classifier):
    expect.set_options(timeout=30_000)
    async with (
        demo(load_config(None), 0, lambda config, home: desk_classifier) as (slack, server),
        async_playwright() as playwright,
    ):
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page()
        await page.goto(slack.url)
        feed = page.get_by_role("log", name="Team messages")
        await expect(page.get_by_role("button", name="Refund")).to_be_visible()

        await page.get_by_label("Write as a customer").fill(REFUND)
        await page.get_by_role("button", name="Send").click()
        await expect(feed).to_contain_text("Billing?")
        await feed.get_by_role("button", name="Technical").click()
        await expect(feed).to_contain_text("✎ Technical (was Billing)")
        await page.get_by_role("tab", name="#technical").click()
        await feed.get_by_role("button", name="Take").click()
        await expect(feed).to_contain_text("taken by Lead")
        await browser.close()

        [row] = rows(server.desk.home, "SELECT text, labels, kind, status FROM labels")
    assert json.loads(row.pop("labels")) == {"department": "technical"}
    assert row == {"text": REFUND, "kind": "correction", "status": "candidate"}
    assert not server.desk.home.exists()
