"""The model may be building, broken or slow; messages get cards all the same."""

import threading

import aiohttp

from tests.kit import BUG, REFUND, cards
from triage_bot.bot import answering
from triage_bot.config.errors import TriageError
from triage_bot.sandbox import labels_of, text_of


async def health(bot):
    async with aiohttp.request("GET", f"{bot.url}/healthz") as response:
        return response.status


async def test_events_are_accepted_while_the_model_is_building(slack, start, desk_classifier):
    built = threading.Event()
    bot = await start(load=lambda config, home: built.wait(60) and desk_classifier, wait=False)
    assert (await slack.say("acme", "#ext-acme", REFUND)).acked
    assert await health(bot) == 503
    built.set()
    await bot.idle()
    assert await health(bot) == 200 and "Billing?" in text_of(cards(slack)[0])


async def test_an_offline_model_gives_manual_cards_says_why_once_and_recovers(
    slack, start, desk_classifier, monkeypatch, caplog
):
    monkeypatch.setattr(answering, "RETRY_SECONDS", 0.05)
    attempts, reachable = [], threading.Event()

    def load(config, home):
        attempts.append(home)
        if not reachable.is_set():
            raise TriageError("Cannot reach the hub.")
        return desk_classifier

    bot = await start(load=load)
    _, card = await bot.card_for(REFUND)
    assert "Model offline" in text_of(card) and labels_of(card)[:2] == ["Billing", "Technical"]
    assert await health(bot) == 503
    await slack.until(lambda: len(attempts) > 2)
    assert [record.why for record in caplog.records if hasattr(record, "why")] == ["Cannot reach the hub."]
    reachable.set()
    await slack.until(lambda: "Billing?" in text_of(card))


async def test_a_failure_on_one_message_spoils_only_its_card(slack, bot, desk_classifier, monkeypatch):
    classify = desk_classifier.classify
    monkeypatch.setattr(
        desk_classifier, "classify", lambda text, asked: 1 / 0 if text == BUG else classify(text, asked)
    )
    _, failed = await bot.card_for(BUG, "globex", "#ext-globex")
    _, answered = await bot.card_for(REFUND)
    assert "Model offline" in text_of(failed) and "Billing?" in text_of(answered)
    await bot.click("agent_a", failed, "Technical", shows="Agent A")
    assert [(row["text"], row["prediction"]) for row in bot.labels()] == [(BUG, None)]


async def test_messages_that_wait_for_an_encoder_hold_up_no_other(slack, bot, desk_classifier, monkeypatch):
    built, classify = threading.Event(), desk_classifier.classify
    monkeypatch.setattr(desk_classifier, "is_ready", lambda text, asked: text != BUG)
    monkeypatch.setattr(
        desk_classifier, "classify", lambda text, asked: (text != BUG or built.wait(60)) and classify(text)
    )
    for text in [BUG] * 6 + [REFUND]:
        await slack.integration("#support", text)
    [first] = await slack.until(lambda: cards(slack))
    built.set()
    await bot.idle()
    assert REFUND in text_of(first) and len(cards(slack)) == 7
