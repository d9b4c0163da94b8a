"""Mistakes in the set-up, and a Slack that offers only the basics."""

import pytest

from tests.kit import BUG, cards, environment
from triage_bot.bot import checking
from triage_bot.config.errors import TriageError
from triage_bot.config.manifest import manifest
from triage_bot.config.settings import parse_config
from triage_bot.sandbox import text_of

ONLY_A_FEED = parse_config({"slack": {"feed": "#triage"}})


@pytest.mark.parametrize("url", ["https://[", "https://", "https://a b", "http://triage.example.com"])
def test_a_malformed_public_address_is_refused(url):
    with pytest.raises(TriageError, match="public HTTPS address"):
        manifest(url)


async def test_a_home_that_cannot_be_used_is_named_with_the_fix(process):
    process.home.write_text("a file")
    status, printed = await process.run("labels", "export")
    assert status == 1 and str(process.home) in printed and "TRIAGE_BOT_HOME" in printed
    assert len(printed.splitlines()) == 1


async def test_a_channel_that_is_listed_twice_counts_once(bot, monkeypatch):
    async def pages(*_, **__):
        return [{"id": "C1", "name": "support"}]

    monkeypatch.setattr(bot.desk.api, "pages", pages)
    assert [channel.id for channel in await bot.desk.directory.joined(since=float("inf"))] == ["C1"]


@pytest.mark.parametrize("by_id", [False, True])
async def test_a_feed_is_all_that_a_card_and_a_label_need(slack, start, by_id):
    for method in ("usergroups.list", "conversations.members", "views.push"):
        slack.faults.fail(method, "unknown_method", rate=1)
    bot = await start(slack={"feed": slack.channel("#triage").id if by_id else "triage", "leads": []}, routes={})
    _, card = await bot.card_for(BUG)
    await bot.click("agent_a", card, "Sales", shows="Agent A")
    assert len(cards(slack)) == 1 and "Sales" in text_of(card)
    assert [row["labels"] for row in bot.labels()] == [{"department": "sales"}]


async def test_check_accepts_tokens_that_end_in_a_newline_as_serve_does(slack, tmp_path):
    pasted = {"slack_bot_token": f"{slack.bot_token}\n", "slack_app_token": f"{slack.app_token}\n"}
    findings = checking.check(ONLY_A_FEED, environment(slack, "socket", tmp_path, **pasted))
    assert {finding.ok async for finding in findings} == {True}


async def test_check_calls_no_scope_missing_when_slack_lists_none(slack, tmp_path, monkeypatch):
    monkeypatch.setattr(checking.SlackApi, "scopes", property(lambda _: set(), lambda *_: None), raising=False)
    findings = [finding async for finding in checking.check(ONLY_A_FEED, environment(slack, "http", tmp_path))]
    assert all(finding.ok for finding in findings)
    assert any(finding.warning and "no scopes" in finding.text for finding in findings)
