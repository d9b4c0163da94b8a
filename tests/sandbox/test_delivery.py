"""What people write reaches a real Bolt app, over both transports."""

import pytest


async def heard(slack, app, count):
    await slack.until(lambda: len(app.heard) >= count)
    return [request.body["event"] for request in app.heard]


async def test_a_customers_message_names_their_team(slack, app):
    sent = await slack.say("acme", "#ext-acme", "¿Dónde está mi factura?")
    [event] = await heard(slack, app, 1)
    assert sent.acked
    assert (event["text"], event["ts"], event["channel"]) == ("¿Dónde está mi factura?", sent.ts, sent.channel)
    assert event["user_team"] != slack.team_id
    assert app.heard[0].body["is_ext_shared_channel"]


async def test_edits_deletions_and_tombstones(slack, app):
    root = await slack.say("acme", "#ext-acme", "first")
    reply = await slack.reply("agent_a", root, "on it")
    await slack.edit(root, "second")
    await slack.delete(root)
    await slack.delete(reply)
    edit, tombstone, deletion = (await heard(slack, app, 5))[2:]
    assert (edit["previous_message"]["text"], edit["message"]["text"]) == ("first", "second")
    assert edit["message"]["ts"] == root.ts != edit["ts"]
    assert tombstone["message"]["subtype"] == "tombstone"
    assert deletion["deleted_ts"] == reply.ts
    assert slack.messages("#ext-acme") == []


async def test_files_are_stubs_only_in_slack_connect(slack, app, client):
    await slack.screenshot("acme", "#ext-acme")
    await slack.email("#support", "Invoice", "Please resend it.")
    stub, email = [event["files"][0] for event in await heard(slack, app, 2)]
    assert stub["file_access"] == "check_file_info"
    assert (await client.files_info(file=stub["id"]))["file"]["filetype"] == "png"
    assert (email["subject"], email["plain_text"]) == ("Invoice", "Please resend it.")


async def test_the_bot_hears_its_own_post(slack, app, client):
    await client.chat_postMessage(channel="#triage", text="card")
    [event] = await heard(slack, app, 1)
    assert event["user"] == slack.bot_user_id


async def test_a_redelivery_is_the_same_event_marked_as_a_retry(slack, app):
    await slack.redeliver(await slack.say("acme", "#ext-acme", "hello"))
    await heard(slack, app, 2)
    first, second = app.heard
    assert first.body == second.body
    assert second.headers["x-slack-retry-num"] == ["1"]


async def test_an_unacknowledged_event_is_retried(slack, app):
    failures = [RuntimeError("disk full")]

    @app.use
    async def fail_once(next):
        if failures:
            raise failures.pop()
        await next()

    slack.delivery.ack_timeout, slack.delivery.retry_delays = 1, [0] * 10
    sent = await slack.say("acme", "#ext-acme", "hello")
    assert not sent.acked
    await slack.until(lambda: sent.acked and app.heard)
    assert "x-slack-retry-num" in app.heard[0].headers


async def test_nothing_arrives_in_downtime_or_from_a_channel_without_the_bot(slack, app):
    slack.delivery.muted = True
    await slack.say("acme", "#ext-acme", "missed")
    slack.delivery.muted = slack.channel("#sales").has_bot = False
    await slack.say("lead", "#sales", "unheard")
    await slack.say("acme", "#ext-acme", "heard")
    assert [event["text"] for event in await heard(slack, app, 1)] == ["heard"]
    assert len(slack.messages("#ext-acme")) == 2


@pytest.mark.parametrize("app", ["socket"], indirect=True)
@pytest.mark.parametrize("abruptly", [False, True])
async def test_the_client_reconnects_after_a_dropped_socket(slack, app, abruptly):
    await slack.delivery.drop_socket(abruptly=abruptly)
    await slack.until(lambda: slack.delivery.connected)
    assert (await slack.say("acme", "#ext-acme", "hello")).acked


@pytest.mark.parametrize("app", ["http"], indirect=True)
async def test_bolt_really_checks_the_signature(slack, app):
    slack.delivery.signing_secret = "another"
    assert (await slack.say("acme", "#ext-acme", "hello")).status == 401
