"""Clicks, modals, commands and Home against a real Bolt app, over both transports."""

import pytest
from slack_sdk.errors import SlackApiError

from tests.sandbox.kit import FORM, actions, button, menu, modal, section
from triage_bot.sandbox import labels_of, text_of


@pytest.fixture
async def card(slack, client):
    controls = actions(button("✓ Billing", "route", value="billing"), menu("overflow", "Edit labels", "Details"))
    await client.chat_postMessage(channel="#triage", text="fallback", blocks=[section("A card"), controls])
    return slack.messages("#triage")[0]


@pytest.fixture
async def form(slack, app, card):
    @app.action("overflow")
    async def open_form(ack, body, client):
        await ack()
        await client.views_open(trigger_id=body["trigger_id"], view=FORM)

    await slack.click("lead", card, "Edit labels")
    return await slack.until(lambda: slack.modal("lead"))


async def test_a_response_replaces_the_card_unless_told_not_to(slack, app, card):
    @app.action("route")
    async def route(ack, action, respond):
        await ack()
        await respond("Only for you", replace_original=False)
        await respond(f"Sent to {action['value']}")

    assert (text_of(card), labels_of(card)) == ("A card\n✓ Billing", ["✓ Billing", "Edit labels", "Details"])
    assert (await slack.click("agent_a", card, "Billing")).acked
    await slack.until(lambda: text_of(card) == "Sent to billing")
    assert [text_of(each) for each in slack.ephemerals("agent_a")] == ["Only for you"]
    assert slack.ephemerals("lead") == []


async def test_a_submission_holds_initial_values_and_overrides(slack, app, form):
    @app.view("form")
    async def save(ack):
        await ack()

    with pytest.raises(ValueError, match="Urgency"):
        await slack.submit("lead")
    receipt = await slack.submit("lead", {"Urgency": "Blocking"})
    values = receipt.payload["view"]["state"]["values"]
    assert values["team"]["static_select"]["selected_option"]["value"] == "billing"
    assert values["urgency"]["static_select"]["selected_option"]["value"] == "blocking"
    assert values["reason"]["words"]["value"] is None
    assert slack.modal("lead") is None


async def test_response_actions_are_honoured(slack, app, form):
    answers = [
        {"response_action": "errors", "errors": {"reason": "Say why."}},
        {"response_action": "update", "view": modal(section("Saved"))},
        {},
    ]

    @app.view("form")
    async def save(ack):
        await ack(**answers.pop(0))

    assert (await slack.submit("lead", {"Urgency": "Normal"})).body["errors"] == {"reason": "Say why."}
    await slack.submit("lead", {"Urgency": "Normal"})
    assert "Saved" in text_of(slack.modal("lead"))
    await slack.submit("lead")
    assert slack.modal("lead") is None


async def test_a_trigger_works_once_and_not_for_long(slack, client, card):
    trigger = (await slack.click("lead", card, "Details")).payload["trigger_id"]
    await client.views_open(trigger_id=trigger, view=FORM)
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        await client.views_open(trigger_id=trigger, view=FORM)
    slack.trigger_lifetime = 0
    late = await slack.click("lead", card, "Details")
    with pytest.raises(SlackApiError, match="expired_trigger_id"):
        await client.views_open(trigger_id=late.payload["trigger_id"], view=FORM)


async def test_a_command_answers_privately_and_its_url_wears_out(slack, app):
    @app.command("/triage")
    async def answer(ack, command, respond):
        await ack(f"You said {command['text']}")
        for _ in range(6):
            await respond("more")

    await slack.command("lead", "/triage a & b")
    await slack.until(lambda: len(slack.calls_to("response_url")) == 6)
    assert sorted(map(text_of, slack.ephemerals("lead"))) == ["You said a & b", *["more"] * 5]
    assert slack.messages("#triage") == []


async def test_home_and_the_shortcut(slack, app):
    @app.event("app_home_opened")
    async def publish(event, client):
        await client.views_publish(user_id=event["user"], view={"type": "home", "blocks": [actions(button("Go"))]})

    @app.action("Go")
    @app.shortcut("triage_message")
    async def acknowledge(ack):
        await ack()

    await slack.open_home("lead")
    assert (await slack.click("lead", await slack.until(lambda: slack.home("lead")), "Go")).acked
    assert (await slack.shortcut("lead", await slack.say("acme", "#ext-acme", "hello"))).acked


async def test_a_wrong_label_lists_the_right_ones(slack, card):
    with pytest.raises(LookupError, match="Edit labels"):
        await slack.click("lead", card, "Sales")
