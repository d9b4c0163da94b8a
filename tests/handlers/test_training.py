"""Training, activation and rollback: from App Home, in a real browser, and from the command line."""

import asyncio
import json
import os
import sys
from copy import deepcopy
from pathlib import Path
from subprocess import PIPE

import pytest
from filelock import FileLock
from playwright.async_api import expect
from typer.testing import CliRunner

from tests.kit import BUG, QUOTE, REFUND, rows
from tests.review_kit import home_showing, open_home, store, told
from triage_bot.classifier.learning.registry import Comparison, ModelInfo, Registry
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import load_config
from triage_bot.handlers.cli import app
from triage_bot.handlers.demo import demo
from triage_bot.sandbox import labels_of

APPROVED = {"status": "approved"}
TRAINING_SECONDS = 600


def shelve(home, fixes, breaks, p_worse):
    comparison = Comparison(against="shipped", labels=50, fixes=fixes, breaks=breaks, p_worse=p_worse)
    info = ModelInfo(created="2026-01-01T00:00Z", comparison=comparison, lessons={}, renames_seen=0, held_out={})
    Registry(home).add(info, {}, None)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAGE_BOT_HOME", str(tmp_path))
    monkeypatch.setenv("TRIAGE_BOT_CONFIG", "")
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


async def test_from_a_correction_to_a_new_model_and_back(visit):
    async with demo(load_config(None), 0) as (slack, server):
        answering = server.desk.answering
        await answering.settled.wait()
        shipped = answering.classifier.hash
        page = await visit(slack)
        team = page.get_by_role("log", name="Team messages")
        await page.get_by_role("button", name="Refund").click()
        await team.get_by_role("button", name="Technical").click()
        await expect(team.get_by_role("button", name="Change")).to_be_visible()

        await page.get_by_role("tab", name="App Home").click()
        await team.get_by_role("button", name="Approve", exact=True).click()
        await expect(team).to_contain_text("1 approved label not yet learned")
        await team.get_by_role("button", name="Train").click()
        await expect(team).to_contain_text("Training…")
        assert (await answering.classify(BUG)).model == shipped
        await expect(team).to_contain_text("Candidate: v1", timeout=TRAINING_SECONDS * 1000)
        await expect(team).to_contain_text("breaks 0 of 1")

        await team.get_by_role("button", name="Activate v1").click()
        await expect(team).to_contain_text("0 approved labels not yet learned")
        await slack.until(lambda: answering.classifier.version == "v1", 120)
        assert (await answering.classify(BUG)).model != shipped
        await team.get_by_role("button", name="Roll back to shipped").click()
        await expect(team).to_contain_text("Active model: shipped")
        await slack.until(lambda: answering.classifier.hash == shipped, 120)


async def test_training_has_the_bots_config_and_its_failure_is_shown(slack, start):
    bot = await start(routes={}, questions={"late": {"type": "noul", "instructions": "Is it late?"}}, wait=False)
    store(bot.home, (BUG, "technical", APPROVED))
    stale = deepcopy(await open_home(slack, "1 approved label"))
    await slack.click("lead", stale, "Train")
    await slack.click("lead", stale, "Train")
    await told(slack, "already being trained")
    await home_showing(slack, "*The last training failed.* There is nothing to learn from", timeout=TRAINING_SECONDS)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_training_gives_way_holds_no_token_and_ends_with_the_bot(slack, bot, monkeypatch):
    def trainings():
        children = [pid for path in Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()]
        return [int(pid) for pid in children if b"--for-bot" in Path(f"/proc/{pid}/cmdline").read_bytes()]

    monkeypatch.setenv("SLACK_BOT_TOKEN", slack.bot_token)
    store(bot.home, (BUG, "technical", APPROVED))
    await slack.click("lead", await open_home(slack, "1 approved label"), "Train")
    [pid] = await slack.until(trainings)
    assert slack.bot_token.encode() not in Path(f"/proc/{pid}/environ").read_bytes()
    await slack.until(lambda: os.getpriority(os.PRIO_PROCESS, pid) >= 10)
    await bot.stop()
    assert not trainings() and not Registry(bot.home).models()


async def test_training_ends_when_a_killed_bots_pipe_closes(run, tmp_path):
    store(tmp_path, (BUG, "technical", APPROVED))
    command = [sys.executable, "-m", "triage_bot", "train", "--for-bot"]
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stderr=PIPE)
    _, printed = await process.communicate(load_config(None).model_dump_json().encode() + b"\n")
    assert (process.returncode, printed) == (1, b"") and not Registry(tmp_path).models()


async def test_a_second_click_rolls_back_no_further_and_a_worse_model_has_no_button(slack, bot):
    for version in ("v1", "v2"):
        shelve(bot.home, 19, 6, 0.99)
        Registry(bot.home).use(version)
    shelve(bot.home, 0, 9, 0.002)
    stale = deepcopy(await open_home(slack, "Significantly worse"))
    assert "Activate v3" not in labels_of(stale)
    await slack.click("lead", stale, "Roll back to v1")
    await slack.click("lead", stale, "Roll back to v1")
    await told(slack, "already been changed to v1")
    assert Registry(bot.home).active() == "v1"


def test_train_learns_from_approved_rows_and_a_file_that_it_does_not_store(run, tmp_path):
    store(tmp_path, (BUG, "technical", APPROVED), (REFUND, "sales"))
    (tmp_path / "rows.jsonl").write_text(json.dumps({"text": QUOTE, "department": "sales"}))
    printed = run(f"train --file {tmp_path / 'rows.jsonl'} --activate")
    assert "v1, from 2 rows: fixes 0, breaks 0" in printed and "v1 is active" in printed
    assert [row["text"] for row in rows(tmp_path, "SELECT text FROM labels")] == [BUG, REFUND]
    assert "Model v1" in run("models build")


def test_one_training_at_a_time_and_none_without_rows(run, tmp_path):
    store(tmp_path, (BUG, "technical"))
    with FileLock(tmp_path / "train.lock"), pytest.raises(TriageError, match="already being trained"):
        run("train")
    with pytest.raises(TriageError, match="nothing to learn from"):
        run("train")


def test_a_worse_model_needs_force_and_is_rolled_back(run, tmp_path):
    shelve(tmp_path, 0, 9, 0.002)
    for line, why in {"use v1": "significantly worse", "use v7": "no model", "rollback": "nothing to roll"}.items():
        with pytest.raises(TriageError, match=why):
            run(f"models {line}")
    run("models use v1 --force")
    assert run("models list").splitlines()[-1].split()[:2] == ["v1", "active"]
    assert "shipped is active" in run("models rollback")
