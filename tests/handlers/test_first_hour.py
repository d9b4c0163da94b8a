"""`manifest`, `check` and `backfill`."""

import json
import time

from tests.kit import BUG, OUTAGE, REFUND, THREAT, Process


async def test_the_manifest_is_for_socket_mode_unless_given_an_address(slack, process):
    socket = json.loads((await process.run("manifest"))[1])
    assert socket["settings"]["socket_mode_enabled"] and set(socket["oauth_config"]["scopes"]["bot"]) == slack.scopes
    printed = (await process.run("manifest", "--url", "https://triage.example/"))[1]
    assert not json.loads(printed)["settings"]["socket_mode_enabled"]
    assert printed.count('"https://triage.example/slack/events"') == 3
    status, printed = await process.run("manifest", "--url", "triage.example")
    assert status == 1 and "HTTPS" in printed


async def test_check_names_each_problem_with_its_fix(slack, tmp_path):
    config = """
        slack = { feed = "#ext-acme", watch = ["#support", "#typo"], leads = ["@nobody", "U0GUESTXX"] }
        routes.billing.channel = "#billing"
        routes.sales.channel = "#sales"
        alerts.group = "@oncal"
    """
    slack.scopes.remove("files:read")
    slack.channel("#billing").has_bot = False
    status, printed = await Process(slack, "socket", tmp_path, config).run("check")
    problems = [line for line in printed.splitlines() if line.startswith("FIX")]
    named = ["files:read", "#ext-acme is shared", "#billing", "#typo", "@nobody", "U0GUESTXX", "@oncal"]
    assert status == 1 and all(name in line for name, line in zip(named, problems, strict=True))
    assert "/invite" in problems[2] and "#sales is internal" in printed
    assert slack.calls_to("chat.postMessage") == []


async def test_backfill_reports_and_neither_posts_nor_stores(slack, process):
    slack.delivery.muted = True
    await slack.say("acme", "#ext-acme", "Too old to count", ts=f"{time.time() - 8 * 24 * 3600:.6f}")
    await slack.say("acme", "#ext-acme", "Hello")
    await slack.say("acme", "#ext-acme", REFUND)
    await slack.say("agent_a", "#ext-acme", "Our own answer")
    await slack.reply("globex", await slack.say("globex", "#ext-globex", BUG), THREAT)
    await slack.email("#support", "Help", OUTAGE)
    await slack.screenshot("guest", "#support")
    status, printed = await process.run("backfill", "--days", "7")
    assert status == 0 and "4 cards" in printed
    assert f"Hello {REFUND}" in printed and "cancel (in a reply)" in printed and "Manual card" in printed
    assert "Too old" not in printed and "Our own" not in printed
    assert not process.home.exists() and not [call for call in slack.calls if call.method.startswith("chat.")]


async def test_check_warns_of_guests_who_can_read_cards(slack, tmp_path):
    config = 'slack.feed = "#triage"\nroutes.billing.channel = "#billing"\nroutes.sales.channel = "#sales"'
    slack.page_size = 2
    slack.channel("#billing").visitors.add(slack.add_user("temp", "Contractor", guest=True).id)
    status, printed = await Process(slack, "http", tmp_path, config).run("check")
    feed, billing = [line for line in printed.splitlines() if line.startswith("WARN")]
    assert status == 0 and "#triage has guests" in feed and "#billing" in billing and "Contractor" in billing
