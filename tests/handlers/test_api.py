"""`/v1/systemone`, through TypeSafe's own client and through plain HTTP."""

import asyncio
import threading

import aiohttp
import pytest
from typesafe_sdk import AsyncTypeSafeClient, TypeSafeAuthenticationError, TypeSafeUnprocessableEntityError

from tests.kit import BUG, REFUND
from triage_bot.handlers.api import MAX_BODY, MAX_WAITING

TOKEN = "a-token-for-tests"
TEAMS = dict.fromkeys(["other", "sales", "technical", "billing"])


@pytest.fixture
async def bot(start, monkeypatch):
    monkeypatch.setenv("TRIAGE_BOT_API_TOKEN", TOKEN)
    return await start()


async def post(bot, token=TOKEN, **body):
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}) as session:
        response = await session.post(f"{bot.url}/v1/systemone", **body)
        return response.status, await response.json()


async def test_the_official_client_works_unchanged(bot, desk_classifier):
    questions = {
        "department": {"type": "choice", "criteria": TEAMS},
        "about an invoice?": {"type": "noul", "instructions": "Does the message mention an invoice?"},
        "mood": {"type": "score", "instructions": {"task": "How cross?"}, "criteria": ["calm", "furious"]},
    }
    async with AsyncTypeSafeClient(api_key=TOKEN, base_url=bot.url, timeout=300) as client:
        answers = (await client.system_one(state={"message": REFUND}, questions=questions)).answers
        with pytest.raises(TypeSafeUnprocessableEntityError, match="the text is empty"):
            await client.system_one(state=" ", questions=questions)
    assert answers["department"].probabilities == desk_classifier.classify(REFUND).answers["department"].probabilities
    assert answers["about an invoice?"].noul > 0.5
    assert 0 <= answers["mood"].score <= 1

    async with AsyncTypeSafeClient(api_key="wrong", base_url=bot.url) as client:
        with pytest.raises(TypeSafeAuthenticationError, match="TRIAGE_BOT_API_TOKEN"):
            await client.system_one(state=REFUND, questions=questions)


async def test_without_questions_it_answers_the_configured_ones_and_stores_nothing(bot, desk_classifier):
    status, body = await post(bot, json={"state": REFUND})
    assert (status, body) == (200, desk_classifier.classify(REFUND).model_dump(exclude={"id"}))
    assert not bot.stores(REFUND)


async def test_it_is_off_without_a_token(start):
    status, body = await post(await start(), token="", json={"state": REFUND})
    assert (status, "TRIAGE_BOT_API_TOKEN" in body["error"]["message"]) == (404, True)


async def test_bad_requests_are_refused_with_their_cause(bot):
    def asking(count, **question):
        return {f"q{number}": question for number in range(count)}

    def choice(count):
        return {"type": "choice", "criteria": dict.fromkeys(map(str, range(count)))}

    for request, status, cause in [
        ({"data": b"{"}, 422, "Invalid JSON"),
        ({"data": b"[" * 100_000}, 422, "Invalid JSON"),
        ({"data": b" " * (MAX_BODY + 1)}, 413, "512 KB"),
        ({"json": {}}, 422, "state: Field required"),
        ({"json": {"state": "\u200b"}}, 422, "empty"),
        ({"json": {"state": "a" * 40_001}}, 413, "40,000"),
        ({"json": {"state": BUG, "questions": {}}}, 422, "at least 1"),
        ({"json": {"state": BUG, "questions": asking(1, type="box")}}, 422, "'choice', 'score', 'noul'"),
        ({"json": {"state": BUG, "questions": asking(21, type="noul")}}, 422, "at most 20"),
        ({"json": {"state": BUG, "questions": asking(1, **choice(101))}}, 422, "at most 100"),
        ({"json": {"state": BUG, "questions": asking(3, **choice(100))}}, 422, "200 options"),
        ({"json": {"state": "a " * 20_000, "questions": asking(3, type="noul")}}, 413, "Split the request"),
        ({"json": {"state": BUG, "assets": {"image": {}}}}, 422, "assets"),
    ]:
        got, body = await post(bot, **request)
        assert (got, cause in body["error"]["message"]) == (status, True), body


async def test_overload_is_refused_and_slack_is_still_served(bot, desk_classifier, monkeypatch):
    release, classify = threading.Event(), desk_classifier.classify

    def held(text, questions=None):
        if text == BUG:
            release.wait(60)
        return classify(text, questions)

    monkeypatch.setattr(desk_classifier, "classify", held)
    flood = [asyncio.create_task(post(bot, json={"state": BUG})) for _ in range(MAX_WAITING + 4)]
    await bot.slack.until(lambda: sum(task.done() for task in flood) == 4)
    _, card = await bot.card_for(REFUND)
    assert "Billing" in str(card)
    release.set()
    assert sorted(status for status, _ in await asyncio.gather(*flood)) == [200] * MAX_WAITING + [503] * 4
