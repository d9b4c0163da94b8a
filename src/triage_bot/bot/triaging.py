"""Having the model read stored requests and replies."""

import logging
from dataclasses import replace

from triage_bot.bot import alerting, cases, filing, routing
from triage_bot.bot.desk import Desk
from triage_bot.bot.store import Database, messages, requests
from triage_bot.bot.store.messages import Message
from triage_bot.bot.store.requests import Problem, Request
from triage_bot.bot.trust import automating
from triage_bot.bot.workers import work_through
from triage_bot.classifier.answers import Result
from triage_bot.classifier.cleaning import MAX_CHARACTERS, UnreadableTextError
from triage_bot.classifier.policy import decide
from triage_bot.config.settings import Config

AT_ONCE = 4  # enough to keep the model busy while results are committed

log = logging.getLogger(__name__)


async def run(desk: Desk) -> None:
    """Requests wait while the model is first built. While it is offline they get manual cards, and replies wait."""

    async def find() -> list[int | tuple[str, str]]:
        limit = AT_ONCE + desk.answering.detoured
        replies = await desk.store.read(messages.unread, limit) if desk.answering.classifier else []
        return [*await desk.store.read(requests.unclassified, limit), *replies]

    async def step(key: int | tuple[str, str]) -> None:
        await (_read_request(desk, key) if isinstance(key, int) else _read_reply(desk, *key))

    await desk.answering.settled.wait()
    await work_through(desk.store, find, step)


async def keep_model(desk: Desk) -> float:
    """Follow the active model. When it comes back, open cards that say "Model offline" get their answers."""
    offline = not desk.answering.classifier
    pause = await desk.answering.refresh()
    if offline and desk.answering.classifier:
        await desk.store.write(requests.retry_offline)
    return pause


async def _classify(desk: Desk, text: str) -> Result | Problem:
    outcome: Result | Problem = Problem.OFFLINE
    if len(text) > MAX_CHARACTERS:
        outcome = Problem.TOO_LONG
    elif not text:
        outcome = Problem.NO_WORDS
    elif desk.answering.classifier:
        try:
            with desk.metrics.classify_seconds.time():
                outcome = await desk.answering.classify(text)
        except UnreadableTextError:
            outcome = Problem.NO_WORDS
        except Exception:
            log.exception("The model failed on a message")
    desk.metrics.classified.labels(outcome if isinstance(outcome, Problem) else "answered").inc()
    return outcome


async def _read_request(desk: Desk, request: int) -> None:
    row, parts = await desk.store.read(lambda db: (requests.get(db, request), messages.of_request(db, request)))
    if row and row.revision > row.classified:
        frozen = desk.answering.frozen
        outcome = await _classify(desk, cases.text_of(parts))
        await desk.store.write(_record, desk.config, request, row.revision, outcome, frozen)


def _record(db: Database, config: Config, request: int, revision: int, outcome: Result | Problem, frozen: str) -> None:
    Request.update(db, request, classified=revision)
    if not messages.of_request(db, request):
        return
    if isinstance(outcome, Problem):
        Request.update(db, request, prediction=None, model=None, suggested=None, problem=outcome)
    else:
        verdict, prediction = decide(outcome.answers, config), outcome.model_dump(mode="json")["answers"]
        Request.update(db, request, prediction=prediction, model=outcome.model, suggested=verdict.team, problem=None)
        alerting.raise_alerts(db, config, request, verdict.alerts)
        automating.route_if_trusted(db, config, request, frozen)
    routing.settle(db, config, request)


async def _read_reply(desk: Desk, channel: str, ts: str) -> None:
    reply = await desk.store.read(messages.get, channel, ts)
    if reply and reply.unread:
        await desk.store.write(_record_reply, desk.config, reply, await _classify(desk, reply.text or ""))


def _record_reply(db: Database, config: Config, reply: Message, outcome: Result | Problem) -> None:
    """Its text is not kept, unless it raises an alert in a thread that has no card: then it gets its own."""
    if messages.get(db, reply.channel, reply.ts) != reply:
        return  # edited or deleted meanwhile
    raised = decide(outcome.answers, config).alerts if isinstance(outcome, Result) else []
    request = requests.in_thread(db, reply.channel, reply.thread_ts or reply.ts)
    if raised and not request:
        filing.open_request(db, config, reply)
        return
    messages.save(db, replace(reply, unread=False, text=None))
    if raised and request:
        alerting.raise_alerts(db, config, request.id, raised, reply.ts)
        routing.settle(db, config, request.id)
