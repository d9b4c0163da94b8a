"""The Web API, through Slack's own client."""

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError

from tests.sandbox.kit import FORM, actions, button, menu, modal, option, plain, section
from triage_bot.sandbox.blocks import checked_blocks, checked_view
from triage_bot.sandbox.wire import SlackError


async def refusal(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response


@pytest.mark.parametrize("page_size", [1, 2, 3, 100])
async def test_history_pages_newest_first_without_replies(slack, client, page_size):
    slack.page_size = page_size
    sent = [await slack.say("acme", "#ext-acme", str(number)) for number in range(6)]
    reply = await slack.reply("lead", sent[1], "on it")
    pages = await client.conversations_history(channel=reply.channel, oldest=sent[0].ts, latest=sent[5].ts)
    messages = [message async for page in pages for message in page["messages"]]
    assert [message["text"] for message in messages] == ["4", "3", "2", "1"]
    assert (messages[-1]["reply_count"], messages[-1]["latest_reply"]) == (1, reply.ts)
    pages = await client.conversations_replies(channel=reply.channel, ts=sent[1].ts)
    assert [message["text"] async for page in pages for message in page["messages"]] == ["1", "on it"]


async def test_a_lost_reply_still_posts_and_metadata_finds_the_post(slack, client):
    slack.faults.lose_reply("chat.postMessage")
    feed, metadata = slack.channel("#triage").id, {"event_type": "card", "event_payload": {"key": "k"}}
    with pytest.raises(aiohttp.ClientError):
        await client.chat_postMessage(channel=feed, text="card", metadata=metadata)
    [bare] = (await client.conversations_history(channel=feed))["messages"]
    [full] = (await client.conversations_history(channel=feed, include_all_metadata=True))["messages"]
    assert (bare["metadata"], full["metadata"]) == ({"event_type": "card"}, metadata)
    assert slack.calls_to("chat.postMessage")[0].lost


async def test_a_rate_limited_call_has_no_effect(slack, client):
    slack.faults.rate_limit("chat.postMessage", retry_after=7)
    response = await refusal(client.chat_postMessage(channel="#triage", text="first"))
    await client.chat_postMessage(channel="#triage", text="second")
    assert (response.status_code, response.headers["Retry-After"]) == (429, "7")
    assert [message["text"] for message in slack.messages("#triage")] == ["second"]


def test_faults_at_a_rate_repeat_with_the_seed(slack):
    slack.faults.fail("*", "fatal_error", rate=0.3)
    runs = []
    for _ in range(2):
        slack.faults.random.seed(5)
        runs.append([bool(slack.faults.draw("auth.test")) for _ in range(200)])
    assert runs[0] == runs[1]
    assert 40 < sum(runs[0]) < 80


async def test_refusals_are_named_as_slack_names_them(slack, client):
    theirs = await slack.say("acme", "#ext-acme", "hello")
    slack.channel("#sales").has_bot = False
    slack.scopes.remove("users:read")
    feed, customer = slack.channel("#triage").id, slack.user("acme").id
    calls = {
        "invalid_auth": client.auth_test(token="wrong"),
        "not_allowed_token_type": client.apps_connections_open(app_token=slack.bot_token),
        "not_in_channel": client.chat_postMessage(channel="#sales", text="x"),
        "channel_not_found": client.conversations_info(channel="C0NOWHERE"),
        "message_not_found": client.chat_update(channel=feed, ts="1.000000", text="x"),
        "cant_delete_message": client.chat_delete(channel=theirs.channel, ts=theirs.ts),
        "invalid_blocks": client.chat_postMessage(channel=feed, text="x", blocks=[section("")]),
    }
    assert [(await refusal(call))["error"] for call in calls.values()] == list(calls)
    response = await refusal(client.users_info(user=customer))
    assert response["needed"] == "users:read"
    assert "users:read" not in response.headers["x-oauth-scopes"]


async def test_a_reply_to_a_deleted_parent_lands_top_level(slack, client):
    parent = await slack.say("lead", "#support", "gone soon")
    await slack.delete(parent)
    assert (
        "thread_ts" not in (await client.chat_postMessage(channel="#support", thread_ts=parent.ts, text="x"))["message"]
    )


async def test_the_directory_tells_outsiders_and_shared_channels(slack, client):
    await slack.share("#billing")
    shared = {each["name"] for each in (await client.users_conversations())["channels"] if each["is_ext_shared"]}
    assert shared == {"billing", "ext-acme", "ext-globex"}
    assert (await client.users_info(user=slack.user("acme").id))["user"]["team_id"] != slack.team_id
    assert (await client.users_info(user=slack.user("guest").id))["user"]["is_restricted"]
    assert (await client.usergroups_users_list(usergroup=slack.group("leads").id))["users"] == [slack.user("lead").id]


SIZED = {
    "blocks": (50, lambda n: [{"type": "divider"}] * n),
    "section": (3000, lambda n: [section("x" * n)]),
    "header": (150, lambda n: [{"type": "header", "text": plain("x" * n)}]),
    "context": (10, lambda n: [{"type": "context", "elements": [plain("x")] * n}]),
    "actions": (25, lambda n: [actions(*(button(str(each)) for each in range(n)))]),
    "button": (75, lambda n: [actions(button("x" * n))]),
    "value": (2000, lambda n: [actions(button("x", value="x" * n))]),
    "options": (100, lambda n: [actions(menu("static_select", *map(str, range(n))))]),
    "option": (75, lambda n: [actions(menu("static_select", "x" * n))]),
    "overflow": (5, lambda n: [actions(menu("overflow", *map(str, range(n))))]),
    "block_id": (255, lambda n: [section("x", block_id="x" * n)]),
    "same block_id": (1, lambda n: [section("x", block_id="same")] * n),
    "same action_id": (1, lambda n: [actions(*[button("x")] * n)]),
    "initial option": (1, lambda n: [actions(menu("static_select", "1", initial_option=option(str(n))))]),
}


@pytest.mark.parametrize("name", SIZED)
def test_blocks_pass_at_each_limit_and_fail_past_it(name):
    limit, build = SIZED[name]
    assert checked_blocks(build(limit))
    with pytest.raises(SlackError, match="invalid_blocks"):
        checked_blocks(build(limit + 1))


@pytest.mark.parametrize(
    "view",
    [
        modal(title=plain("x" * 25)),
        modal(private_metadata="x" * 3001),
        modal(*[{"type": "divider"}] * 101),
        modal("not a block"),
        {name: value for name, value in FORM.items() if name != "submit"},
    ],
)
def test_bad_views_are_refused(view):
    with pytest.raises(SlackError, match="invalid_blocks"):
        checked_view(view, "modal")
