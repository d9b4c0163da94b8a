"""Slack promises no replay after a websocket drops."""

import pytest

from tests.kit import REFUND, cards


@pytest.mark.parametrize("transport", ["socket"])
@pytest.mark.parametrize("abruptly", [False, True])
async def test_what_was_said_while_the_websocket_was_down_is_read_from_history(slack, bot, abruptly):
    await slack.until(lambda: bot.rows("SELECT 1 FROM state WHERE key = 'missed_messages'"))
    slack.delivery.muted = True
    await slack.say("acme", "#ext-acme", REFUND)
    await slack.delivery.drop_socket(abruptly=abruptly)
    slack.delivery.muted = False
    await slack.until(lambda: cards(slack))
    await bot.idle()
    assert len(cards(slack)) == 1
