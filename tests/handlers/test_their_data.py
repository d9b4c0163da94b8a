"""Backups, expiry and erasure."""

import asyncio
import time
import zipfile

import pytest

from tests.data_kit import Operator
from tests.kit import BUG, QUOTE, REFUND, cards, rows
from triage_bot.bot import intake
from triage_bot.bot.data import expiring
from triage_bot.bot.store import open_database, transaction
from triage_bot.classifier.bank import bank_rows
from triage_bot.classifier.learning.registry import Registry
from triage_bot.config.errors import TriageError
from triage_bot.sandbox import text_of


async def test_a_backup_of_a_running_bot_restores_its_labels_and_models(bot, team, tmp_path):
    await bot.card_for(REFUND)
    taught = [row for row in bank_rows("english", "validation") if "department" in row.labels][:40]
    team.load([{"text": row.text, "department": row.labels["department"]} for row in taught])
    await asyncio.to_thread(team.run, "train")
    Registry(team.home).use("v1", force=True)
    Registry(team.home).rename("urgency", "priority")
    file, copy = tmp_path / "backup.zip", Operator(tmp_path, "copy")
    team.run("backup", file)
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(TriageError, match="already exists"):
        team.run("backup", file)
    with pytest.raises(TriageError, match="Stop it"):
        team.run("restore", file, "--force")

    copy.label("Soon to be replaced", department="other")
    with pytest.raises(TriageError, match="--force"):
        copy.run("restore", file)
    copy.run("restore", file, "--force")
    assert copy.export() == team.export() and copy.rows("SELECT text FROM messages") == [{"text": REFUND}]
    before, after = Registry(team.home), Registry(copy.home)
    assert (after.active(), after.renames(), after.models()) == ("v1", before.renames(), before.models())
    assert after.heads_path("v1").read_bytes() == before.heads_path("v1").read_bytes()
    assert copy.label("A card posted after the backup keeps its number", department="other") > 1000
    assert "Models that learned from it: v1." in copy.run("erase", "--label", copy.export()[0]["id"])


def test_a_bad_archive_replaces_nothing(team, tmp_path):
    team.label(BUG, department="technical")
    team.run("backup", tmp_path / "good.zip")
    whole = (tmp_path / "good.zip").read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[:-100])
    (tmp_path / "flipped.zip").write_bytes(whole[:200] + b"damage" + whole[206:])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("triage.db", "not a database " * 100)
    for name in ("cut", "flipped", "other", "missing"):
        with pytest.raises(TriageError, match="Nothing was changed"):
            team.run("restore", tmp_path / f"{name}.zip", "--force")
    assert len(team.stored()) == 1 and not list(team.home.glob(".restore*"))


@pytest.mark.parametrize("command", ["backup b.zip", "erase --user U1", "labels export --out l.csv", "train"])
def test_a_mistaken_home_is_named_and_not_made(team, monkeypatch, command):
    monkeypatch.chdir(team.folder)
    with pytest.raises(TriageError, match="TRIAGE_BOT_HOME"):
        team.run(*command.split())
    assert list(team.folder.iterdir()) == [team.config]


def test_a_new_install_exports_nothing_and_makes_nothing(team):
    assert team.export() == [] and not team.home.exists()


async def test_text_expires_but_for_approved_rows_and_stays_gone(slack, bot, team):
    said, card = await bot.card_for(QUOTE)
    for text, user in ((REFUND, "acme"), (BUG, "globex")):
        await bot.click("agent_a", cards(slack)[-1], "Sales", shows="Agent A")
        _, last = await bot.card_for(text, user, f"#ext-{user}")
    team.load([team.export()[1] | {"status": "approved"}])
    assert not await bot.desk.store.write(expiring.expire, time.time() - 3600)
    await bot.stop()
    with open_database(bot.home) as db, transaction(db):
        db.execute("UPDATE messages SET received = received - 91 * 24 * 3600")
    await bot.start()
    await slack.until(lambda: not bot.stores(QUOTE) and not bot.stores(BUG))
    assert [(text, status) for text, _, status in team.stored()] == [("", "expired"), (REFUND, "approved")]
    assert bot.rows("SELECT DISTINCT text, author_name FROM messages") == [{"text": None, "author_name": None}]

    await slack.edit(said, f"{QUOTE} Thanks!")
    await bot.idle()
    await bot.click("agent_a", card, "Change", shows="Its text has expired")
    await bot.open_form("agent_a", card, "Details")
    await bot.click("agent_b", last, "Technical", shows="Agent B")
    assert len(team.stored()) == 2 and len(team.export()) == 1
    assert bot.rows("SELECT DISTINCT text FROM messages") == [{"text": None}]


@pytest.mark.parametrize("way", ["user", "link", "place", "card", "label"])
async def test_erasing_beside_a_running_bot_leaves_no_byte_and_no_card(slack, bot, team, way):
    _, kept = await bot.card_for(BUG, "globex", "#ext-globex")
    said, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Billing", shows="Agent A")
    team.load([{"text": REFUND, "department": "billing"}])
    [message] = bot.rows("SELECT * FROM messages WHERE text = ?", REFUND)
    [posted] = bot.rows("SELECT channel, ts FROM outbox WHERE ts = ? AND kind = 'card'", card["ts"])
    arguments = {
        "user": ("--user", message["author"]),
        "link": ("--message", bot.desk.api.permalink(message["channel"], message["ts"])),
        "place": ("--message", f"{message['channel']}/{message['ts']}"),
        "card": ("--message", bot.desk.api.permalink(**posted)),
        "label": ("--label", team.export()[0]["id"]),
    }[way]
    printed = await asyncio.to_thread(team.run, "erase", *arguments)
    assert "Erased 1 message and 2 labels" in printed and "backups" in printed
    assert not bot.stores(REFUND) and bot.stores(BUG)
    await slack.redeliver(said)
    await bot.idle()
    assert cards(slack) == [kept] and BUG in text_of(kept) and slack.messages("#billing") == []


def test_erasing_an_address_reaches_imports_reasons_and_the_inbox(team):
    team.load([{"text": f"I am {name}@example.com.", "department": "other"} for name in ("Ana", "diana")])
    team.label(BUG, reason="From ana@example.com", department="technical")
    with open_database(team.home) as db, transaction(db):
        intake.enqueue(db, "C1", {"message": {"ts": "1.000001", "text": "Hi\nana@example.com"}, "version": 1})
    assert "Erased 1 message and 1 label." in team.run("erase", "--email", "ana@example.com")
    assert [text for text, _, _ in team.stored()] == ["I am diana@example.com.", BUG]
    assert (team.home / "triage.db").read_bytes().lower().count(b"ana@example.com") == 1
    assert rows(team.home, "SELECT * FROM inbox") == []
    assert "Nothing stored matches" in team.run("erase", "--email", "ana@example.com")
