"""Whatever agents and leads do, in whatever order, the queue and the approved rows stay right."""

import random
import time
from contextlib import suppress
from itertools import combinations

import pytest

from tests.review_kit import give, new_request
from triage_bot.bot.review import review_queue, reviewing, training
from triage_bot.bot.store import labels, open_database, review, transaction
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.review import Pile
from triage_bot.classifier.rows import Row
from triage_bot.config.settings import load_config

CONFIG = load_config(None)


@pytest.fixture
def db(tmp_path):
    with open_database(tmp_path) as db, transaction(db):
        yield db


def contradictions(rows):
    return [
        (a, b)
        for a, b in combinations(rows, 2)
        if a.request == b.request and any(b.labels.get(name, option) != option for name, option in a.labels.items())
    ]


@pytest.mark.parametrize("seed", range(5))
def test_approved_rows_never_contradict_and_every_candidate_is_shown_once(db, seed, monkeypatch):
    monkeypatch.setattr(review_queue, "PAGE_SIZES", dict.fromkeys(Pile, 100))
    chance, requests, seen = random.Random(seed), [new_request(db) for _ in range(3)], []

    def answers():
        both = [("department", chance.choice(["billing", "sales"])), ("urgency", chance.choice("01"))]
        return dict(chance.sample(both, chance.randint(1, 2)))

    def label():
        request, who = chance.choice(requests), chance.choice("ABCD")
        if earlier := Label.first(db, "WHERE request = ? AND who = ?", request, who):
            labels.change(db, earlier.id, "changed", who, labels=answers(), status="candidate", at=time.time())
        else:
            give(db, "text", answers(), request=request, who=who)

    def undo():
        if step := review.last_step(db, chance.choice("LM")):
            reviewing.undo(db, step.id, step.who)

    def erase():
        if row := Label.first(db, "WHERE request = ?", chance.choice(requests)):
            labels.remove(db, row.id, "erased", "L")

    verdicts = [
        lambda: reviewing.approve(db, CONFIG, chance.choice(seen[-15:]), chance.choice("LM")),
        lambda: reviewing.reject(db, CONFIG, chance.choice(seen[-15:]), chance.choice("LM")),
        lambda: reviewing.edit(db, CONFIG, chance.choice(seen[-15:]), answers(), chance.choice("LM")),
    ]
    for _ in range(200):
        with suppress(reviewing.StaleError):
            chance.choice([label, label, undo, erase, *verdicts * 2] if seen else [label])()
        items = [item for pile in Pile for item in review_queue.page(db, pile, "L").items]
        seen += [item.ticket(party) for item in items for party in item.parties]
        standing = Label.select(db, "WHERE status != 'rejected' ORDER BY id")
        approved = [row for row in standing if row.status == "approved"]
        assert not contradictions(approved)
        shown = sorted(party.id for item in items for party in item.parties if party.status == "candidate")
        assert shown == [row.id for row in standing if row.status == "candidate"]
        disputed = {party.id for item in items if item.conflict for party in item.parties}
        assert disputed == {row.id for pair in contradictions(standing) for row in pair}
        assert {int(row.id) for row in training.rows_to_learn(db, [])} == {row.id for row in approved}


def test_only_approved_rows_teach_and_none_that_a_blind_check_shares(db):
    team, checked = {"department": "sales"}, new_request(db)
    for status in ("approved", "candidate", "rejected", "blind"):
        give(db, f"{status} text", team, status=status)
    give(db, " blind\n text", team, status="approved")
    give(db, "before its edit", team, status="approved", request=checked)
    give(db, "after its edit", team, status="blind", request=checked)
    given = [Row("1", "from a file", team), Row("2", "after its edit", team)]
    assert [row.text for row in training.rows_to_learn(db, given)] == ["approved text", "from a file"]
