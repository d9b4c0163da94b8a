"""The page, in a real browser."""

import aiohttp
import pytest
from playwright.async_api import expect

from tests.sandbox.kit import FORM, actions, button, menu, section

over_http = pytest.mark.parametrize("app", ["http"], indirect=True)
MARKUP = '<img src=x onerror="document.title=1"> & <!channel>'


@pytest.fixture
async def page(slack, visit):
    return await visit(slack)


@over_http
async def test_a_visitor_writes_as_a_customer(slack, app, page):
    log = page.get_by_role("log", name="Customer messages")
    await page.get_by_label("Write as a customer").fill(MARKUP)
    await page.get_by_role("button", name="Send").click()
    await expect(log).to_contain_text(MARKUP)
    assert await log.locator("img, .mention").count() == 0

    for tool, text in (("Edit", "Second try"), ("Reply as staff", "On it")):
        await log.get_by_role("button", name=tool).click()
        await page.get_by_role("dialog").get_by_label("Message").fill(text)
        await page.get_by_role("dialog").get_by_role("button", name="Send").click()
        await expect(log).to_contain_text(text)
    await log.get_by_role("button", name="Delete").first.click()
    await expect(log).to_contain_text("This message was deleted.")

    samples = await page.get_by_role("group", name="Sample messages").get_by_role("button").all()
    for sample in samples:
        await sample.click()
    await slack.until(lambda: len(app.heard) == 4 + len(samples))


@over_http
async def test_menus_and_forms_survive_refreshes_and_reach_the_bot(slack, app, client, page):
    picked = []

    @app.action("overflow")
    async def open_form(ack, body, client):
        await ack()
        await client.views_open(trigger_id=body["trigger_id"], view=FORM)

    @app.action("Erase")
    async def erase(ack, body):
        picked.append(body["user"]["username"])
        await ack()

    @app.view("form")
    async def save(ack, view):
        picked.append(view["state"]["values"])
        await ack()

    controls = actions(button("Erase"), menu("overflow", "Edit labels")) | {"block_id": "controls"}
    card = await client.chat_postMessage(channel="#triage", text="x", blocks=[section("*Before*"), controls])
    await page.get_by_label("You are").select_option("Agent B")
    await page.get_by_role("button", name="Erase").click()
    assert await slack.until(lambda: picked) == ["agent_b"]

    await page.get_by_role("button", name="More options").click()
    await client.chat_update(channel=card["channel"], ts=card["ts"], text="x", blocks=[section("After"), controls])
    await expect(page.get_by_text("After")).to_be_visible()
    await page.get_by_role("menuitem", name="Edit labels").click()

    await page.get_by_label("Reason").fill("It is down")
    await page.get_by_label("Urgency").select_option("Blocking")
    longer = {**FORM, "blocks": [section("Loaded"), *FORM["blocks"]]}
    await client.views_update(view_id=slack.modal("agent_b")["id"], view=longer)
    await expect(page.get_by_text("Loaded")).to_be_visible()
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("dialog")).to_be_hidden()
    assert picked[1]["reason"]["words"]["value"] == "It is down"
    assert picked[1]["urgency"]["static_select"]["selected_option"]["value"] == "blocking"

    await page.get_by_role("button", name="Make Slack misbehave").click()
    await page.get_by_role("menuitem", name="Share #triage").click()
    await expect(page.get_by_role("tab", name="#triage · shared")).to_be_visible()


@pytest.mark.parametrize(
    ("status", "request_options"),
    [
        (415, {"data": '{"user": "lead", "channel": "#support", "text": "x"}'}),
        (403, {"json": {"user": "lead", "channel": "#support", "text": "x"}, "headers": {"Host": "other.example"}}),
        (400, {"json": {"user": "lead", "channel": "#support", "text": " "}}),
        (400, {"json": []}),
    ],
)
async def test_the_page_takes_only_sound_json_for_loopback(slack, status, request_options):
    async with aiohttp.request("POST", f"{slack.url}/page/say", **request_options) as reply:
        assert reply.status == status
    assert slack.messages("#support") == []
