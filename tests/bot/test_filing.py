"""Slack promises neither order nor a single delivery."""

from hypothesis import given, settings
from hypothesis import strategies as st
from sqlite_utils import Database

from triage_bot.bot import filing
from triage_bot.bot.store.messages import Kind, Message
from triage_bot.bot.store.schema import migrations
from triage_bot.config.settings import load_config

CONFIG = load_config(None)
DELETION = 4


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, DELETION)), max_size=25))
def test_any_order_and_any_repeats_leave_the_latest_text_on_one_card(events):
    db = Database(memory=True)
    migrations.apply(db)
    latest = {}
    for number, version in events:
        ts = f"{1_800_000_000 + 50 * number}.000000"
        latest[ts] = max(version, latest.get(ts, 0))
        if version == DELETION:
            filing.delete_message(db, CONFIG, "C1", ts)
        else:
            filing.file_message(
                db, CONFIG, Message("C1", ts, Kind.PERSON, author="U1", version=version, text=str(version))
            )

    on_cards = db.execute("SELECT ts, text FROM messages JOIN requests ON id = request WHERE state != 'deleted'")
    assert dict(on_cards) == {ts: str(version) for ts, version in latest.items() if version != DELETION}
    live = db.execute("SELECT id FROM requests WHERE state != 'deleted'")
    assert set(live) == set(db.execute("SELECT request FROM messages WHERE text IS NOT NULL"))
