"""How long App Home and `/triage stats` take to build on a large store.

The worst case: every message is a request. Rows are made by SQL, and the real bot serves them to the sandbox.
"""

import asyncio
import json
import statistics
import time
from collections.abc import Awaitable, Callable
from functools import partial

from benchmarks import common
from triage_bot.bot.desk import Desk
from triage_bot.bot.store import Database, open_database, state, transaction
from triage_bot.bot.trust import certifying, sampling, showing
from triage_bot.bot.trust.sampling import DAY
from triage_bot.classifier.answers import Result
from triage_bot.handlers.demo import demo
from triage_bot.handlers.slack import home

TEXT = "I was charged twice on my last invoice. Please refund the duplicate payment."
REPEATS = 20
LIMIT_MS = 200

# Prime periods keep the columns independent of each other.
FILL = """
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :size),
    made AS (SELECT n, :start + n * :gap AS at, :teams ->> (n / 10 % :count) AS guess, n % 23 > 0 AS routed
        FROM numbers)
INSERT INTO requests (id, channel, thread_ts, created, state, classified, model, suggested, team, routed_by, routed_at,
    prediction)
SELECT n, :channel, printf('%017.6f', at), at, iif(routed, iif(n % 29, 'done', 'unowned'), 'unrouted'), 1, :model,
    iif(n % 7, guess, NULL), iif(routed, iif(n % 11, guess, :teams ->> 0), NULL), iif(routed, :agent, NULL),
    iif(routed, at + abs(random() % 900), NULL), :prediction FROM made;

INSERT INTO messages (channel, ts, kind, author, author_name, version, received, request, text)
SELECT channel, thread_ts, 'person', 'U' || id % 997, 'Acme', 0, created, id, :text || ' ' || id FROM requests;

INSERT INTO alerts (request, question, reply_ts, ping, created)
SELECT id, :alert, '', created, created FROM requests WHERE id % 13 = 0;

INSERT INTO labels (request, author, labels, who, at, status, kind, model, rubric, prediction, text)
SELECT id, 'U' || id % 997, json_object(:question, coalesce(team, :teams ->> 0)), :agent, created,
    iif(id % 17, iif(id % 3, 'candidate', 'approved'), 'blind'), iif(id % 11, 'confirmation', 'correction'), model, 1,
    prediction, :text || ' ' || id FROM requests WHERE id % 10 = 0;

INSERT INTO label_history (label, action, who, at, labels, status)
SELECT id, 'given', who, at, labels, status FROM labels;

INSERT INTO blind_scores
SELECT value, at, labels.id % 19 > 0 FROM labels, json_each(:questions) WHERE status = 'blind'
"""


def fill(db: Database, desk: Desk, result: Result, size: int, days: int, **people: str) -> None:
    config, now = desk.config, time.time()
    values = people | {
        "size": size,
        "start": now - days * DAY,
        "gap": days * DAY / size,
        "teams": json.dumps(config.teams),
        "count": len(config.teams),
        "question": config.policy.route_by,
        "questions": json.dumps(list(config.questions)),
        "alert": next(iter(config.alerts.when)),
        "model": result.model,
        "prediction": json.dumps(result.model_dump(mode="json")["answers"]),
        "text": TEXT,
    }
    with transaction(db):
        for statement in FILL.split(";"):
            db.execute(statement, values)
        state.put(db, certifying.SCORED_UNTIL, size)
        state.put(db, sampling.DRAWN_UNTIL, 0)
        sampling.draw(db, config, now)


async def whole_home(desk: Desk, user: str) -> object:
    return [await section(desk, user) for section in home.SECTIONS]


async def milliseconds(build: Callable[[], Awaitable[object]]) -> float:
    began = time.perf_counter()
    await build()
    return 1000 * (time.perf_counter() - began)


async def measure(size: int, days: int) -> None:
    async with demo(common.CONFIG, 0) as (slack, server):
        desk, lead = server.desk, slack.user("lead").id
        await desk.answering.settled.wait()
        result = await desk.answering.classify(TEXT)
        with open_database(desk.home) as db:
            # Not a watched channel: catch-up would find these messages missing from Slack, and delete each one.
            fill(db, desk, result, size, days, agent=slack.user("agent_a").id, channel=slack.channel("#sales").id)
        builds = {"App Home": partial(whole_home, desk, lead), "stats": partial(showing.last_seven_days, desk)}
        for name, build in builds.items():
            first, *later = [await milliseconds(build) for _ in range(1 + REPEATS)]
            common.line(name, days, *(round(each) for each in (first, statistics.median(later), max(later))))


def main() -> None:
    size = common.arguments(__doc__, "Stored messages; a tenth are labelled.", 1_000_000).parse_args().limit
    common.begin("A large store")
    note = f"{size:,} messages and {size // 10:,} labels; a lead's view, in ms. The aim is under {LIMIT_MS}."
    common.table(note, "builds", "days of traffic", "first time", f"median of {REPEATS} more", "slowest of those")
    for days in (365, 90):
        asyncio.run(measure(size, days))


if __name__ == "__main__":
    common.run(main)
