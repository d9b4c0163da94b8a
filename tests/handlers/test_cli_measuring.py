"""`classify`, `evaluate`, `qualify` and `report`, with the real model."""

import json
import os
import pty
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from triage_bot.classifier.bank import QUESTIONS, bank_rows
from triage_bot.classifier.tables import write_records
from triage_bot.handlers.cli import app, classifying
from triage_bot.handlers.cli.common import load_classifier

COMMAND = [sys.executable, "-m", "triage_bot"]
REFUND = "I was charged twice for March. Please refund the second payment."


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAGE_BOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TRIAGE_BOT_CONFIG", "")


@pytest.fixture
def labelled(tmp_path):
    write_records((row.record(QUESTIONS) for row in bank_rows("english", "holdout")[:30]), tmp_path / "rows.xlsx")
    return tmp_path / "rows.xlsx"


def run(*arguments, input=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=input)


def test_an_argument_and_standard_input_give_the_same_answer():
    answer = json.loads(run("classify", REFUND, "--json").stdout)
    assert answer["answers"]["department"]["choice"] == "billing"
    assert json.loads(run("classify", "--json", input=f"{REFUND}\n").stdout) == answer
    assert "Billing" in run("classify", REFUND).stdout


def test_a_file_keeps_its_order_and_shows_its_bad_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(classifying, "CHUNK", 2)
    records = [{"id": 0, "text": REFUND}, {"id": "b", "text": " "}, {"text": "[/red] \x1b[2J :smile: hello"}]
    write_records(records, path := tmp_path / "rows.jsonl")
    outcome = run("classify", "--file", path, "--json")
    lines = [json.loads(line) for line in outcome.stdout.splitlines()]
    assert [(line["id"], "answers" in line) for line in lines] == [(0, True), ("b", False), (3, True)]
    assert lines[1]["error"].startswith("Row 2: The text is empty")
    assert "1 of 3 rows" in str(outcome.exception)
    table = run("classify", "--file", path).stdout
    assert "[/red]  [2J :smile: hello" in table
    assert "\x1b" not in table


def test_an_asked_question_is_marked_as_unmeasured():
    outcome = run("classify", REFUND, "--ask", "Is this about a payment?", "--json")
    assert "Unmeasured" in outcome.stderr
    assert json.loads(outcome.stdout)["answers"]["ask"]["abstained"] == "not_qualified"


@pytest.mark.parametrize(
    ("arguments", "piped", "message"),
    [
        ([" "], None, "empty"),
        (["a" * 40_001], None, "limit is 40,000"),
        ([], b"a" * 200_000, "limit is 40,000"),
        ([], b"caf\xe9", "not UTF-8"),
        (["a", "--file", "a.csv"], None, "not both"),
        (["a", "--ask", " "], None, "--ask is empty"),
    ],
    ids=range(6),
)
def test_bad_input_is_refused_before_a_model_loads(monkeypatch, arguments, piped, message):
    monkeypatch.delattr(classifying, "load_classifier")
    assert message in str(run("classify", *arguments, input=piped).exception)


def test_a_terminal_is_not_waited_on():
    terminal = pty.openpty()
    done = subprocess.run([*COMMAND, "classify"], stdin=terminal[1], capture_output=True, text=True, timeout=120)
    for end in terminal:
        os.close(end)
    assert (done.returncode, done.stderr[:27]) == (1, "Error: There is no message.")


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_is_quiet(flags):
    load_classifier().warm()
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "classify", REFUND, *flags], stdout=writing, stderr=subprocess.PIPE, timeout=300)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_evaluate_and_report_agree(labelled, tmp_path):
    evaluation = json.loads(run("evaluate", labelled, "--json").stdout)
    assert (evaluation["rows"], list(evaluation["questions"])) == (30, list(QUESTIONS))
    headline = f"Mean F1: {evaluation['mean_f1']['value']:.3f}"
    assert headline in run("evaluate", labelled).stdout
    assert run("report", labelled, "--out", tmp_path / "page.html").exit_code == 0
    assert headline in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "no model 'v9'" in str(run("evaluate", labelled, "--model", "v9").exception)
    assert "a file of its own" in str(run("report", labelled, "--out", labelled).exception)


def test_qualify_stores_its_thresholds(labelled):
    assert "between 0 and 1" in str(run("qualify", "--budget", 5).exception)
    assert "not qualified" in run("qualify", "--file", labelled).stdout
    assert not any(load_classifier().thresholds().values())
    printed = run("qualify", "--budget", 0.2).stdout
    for words in ("at most 20% wrong", "Every question abstains", "stored", "only for text like the phrase bank"):
        assert words in printed
    assert f"{load_classifier().thresholds()['department']['billing']:.4f}" in printed


def test_questions_that_the_bank_lacks_need_a_file(tmp_path):
    (config := tmp_path / "own.toml").write_text('[questions.spam]\ntype = "noul"\ninstructions = "Is this spam?"')
    assert "not qualified: no labelled rows; give some with --file" in run("qualify", "--config", config).stdout
    assert "no labels for your questions" in str(run("report", "--config", config).exception)
