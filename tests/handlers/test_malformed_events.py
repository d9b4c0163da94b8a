"""An event of any shape is acknowledged, and leaves nothing behind that blocks the next."""

import random

from tests.kit import REFUND, cards
from triage_bot.sandbox import text_of

ROUNDS = 150
ODD = [None, True, 7, 1e400, "", "x", "nan", "\ud800", "1.5\n", "٣.٣", [], [None], [{}], ["x"], {}, {"ts": "x"}]


def shapes(ts):
    text = {"type": "mrkdwn", "text": "Help"}
    inline = {"type": "rich_text_section", "elements": [{"type": "link", "url": "https://a.example", "text": "a"}]}
    blocks = [{"type": "section", "text": text, "fields": [text]}, {"type": "rich_text", "elements": [inline]}]
    share = {"is_share": True, "fields": [{"title": "a"}], "message_blocks": [{"message": {"blocks": blocks}}]}
    mail = {"filetype": "email", "subject": "a", "plain_text": "b\nc", "from": [{"name": "d", "address": "e"}]}
    said = {"ts": ts, "user": "U0ACMEXXX", "text": "Help", "edited": {"ts": ts}, "attachments": [share]}
    where = {"type": "message", "channel": "C0EXTACME", "event_ts": ts}
    return [
        where | said,
        where | said | {"thread_ts": "1.5"},
        where | said | {"bot_id": "B1", "bot_profile": {"name": "a"}, "blocks": blocks},
        where | said | {"files": [mail, {"id": "F1", "file_access": "check_file_info"}]},
        where | {"subtype": "message_changed", "message": said, "previous_message": {"ts": ts, "text": "Hi"}},
        where | {"subtype": "message_deleted", "deleted_ts": ts, "previous_message": said},
        {"type": "channel_unshared", "channel": "C0OTHER"},
        {"type": "channel_id_changed", "old_channel_id": "C0OLD", "new_channel_id": "C0NEW"},
    ]


def spoiled(node, draw):
    """A copy with one value, at any depth, replaced or missing."""
    if not isinstance(node, dict | list) or draw.random() < 0.15:
        return draw.choice(ODD)
    if isinstance(node, list):
        return [spoiled(node[0], draw), *node[1:]]
    key = draw.choice(list(node))
    rest = {name: value for name, value in node.items() if name != key}
    return rest if draw.random() < 0.15 else rest | {key: spoiled(node[key], draw)}


async def test_a_message_whose_text_is_no_text_gets_a_manual_card(slack, bot):
    await slack.say("acme", "#ext-acme", ["Help"])
    await bot.idle()
    assert ["No words to read" in text_of(card) for card in cards(slack)] == [True]


async def test_malformed_events_are_acknowledged_and_block_nothing(slack, bot):
    draw, slack.delivery.retry_delays = random.Random(0), ()
    refused = []
    for _ in range(ROUNDS):
        event = spoiled(draw.choice(shapes(slack.next_ts())), draw)
        receipt = await slack.deliver(slack.envelope({}) | {"event": event})
        if receipt.status >= 500 and isinstance(event, dict) and isinstance(event.get("type"), str):
            refused.append(event)
    await slack.say("globex", "#ext-globex", REFUND)
    await slack.until(lambda: any(REFUND in text_of(card) for card in cards(slack)), timeout=120)
    assert refused == []
    await bot.idle()
