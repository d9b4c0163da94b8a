"""`labels export` and `labels import`."""

import pytest

from tests.data_kit import Operator
from tests.kit import BUG, QUOTE, REFUND
from triage_bot.config.errors import TriageError

PRIVATE = "=Write to ana@example.com or call +1 415 555 0132"


@pytest.fixture
def team(team):
    team.label(PRIVATE, reason="ask bo@example.com", department="billing", urgency="0")
    team.label(BUG, "approved", department="technical", refund_requested="false", mood="calm")
    team.label(QUOTE, "blind", department="sales")
    team.label(REFUND, "rejected", department="retired")
    return team


def test_an_export_is_approved_rows_unless_asked_and_is_masked(team):
    assert team.run("labels", "export").count("\n") == 1
    [row] = team.export("candidate")
    assert (row["text"], row["reason"]) == ("=Write to [email] or call [phone]", "ask [email]")
    assert (row["department"], row["urgency"], row["churn_risk"], row["who"]) == ("billing", 0, None, "U1")


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "xlsx"])
def test_an_untouched_export_changes_nothing(team, tmp_path, suffix):
    before, file = team.rows("SELECT * FROM label_history"), tmp_path / f"all.{suffix}"
    team.run("labels", "export", "--status", "all", "--out", file)
    assert team.run("labels", "import", file, "--status", "approved") == "0 added, 0 updated, 4 unchanged.\n"
    assert team.rows("SELECT * FROM label_history") == before


def test_nor_does_one_without_its_ids_or_in_another_database(team, tmp_path):
    before, sheet, other = team.stored(), team.export(), Operator(tmp_path, "other")
    team.load([row | {"id": ""} for row in sheet])
    assert team.stored() == before
    other.label("Its own first label", department="other")
    other.load(sheet)
    assert sorted(status for _, _, status in other.stored()) == ["approved", "blind", "candidate", "candidate"]


def test_an_edit_updates_the_label_through_its_history_and_keeps_the_text(team):
    sheet = team.export()
    sheet[0] |= {"department": "Sales", "urgency": None, "status": "Approved"}
    assert team.load(sheet) == "0 added, 1 updated, 3 unchanged.\n"
    assert team.stored()[0] == (PRIVATE, {"department": "sales"}, "approved")
    assert team.rows("SELECT action FROM label_history WHERE label = 1")[-1] == {"action": "edited in a file"}
    assert team.load(sheet) == "0 added, 0 updated, 4 unchanged.\n"


def test_a_missing_column_takes_no_label_away(team):
    team.load([{name: team.export()[0][name] for name in ("id", "text")} | {"department": "other"}])
    assert team.stored()[0] == (PRIVATE, {"department": "other", "urgency": "0"}, "candidate")


def test_a_stale_sheet_never_overwrites_a_newer_decision(team):
    [row] = team.export("candidate")
    team.load([row | {"status": "rejected"}])
    assert "changed in the bot since" in team.load([row])
    with pytest.raises(TriageError, match="Row 2: It has changed since the export"):
        team.load([row | {"status": "approved"}])
    assert team.stored()[0][2] == "rejected"


@pytest.mark.parametrize(
    ("place", "edit", "cause"),
    [
        (2, {"status": "approved"}, "Row 3: Blind rows only measure"),
        (1, {"status": "aproved"}, "Row 3: The status 'aproved'"),
        (1, {"id": "7", "status": "candidate."}, "Row 3: The status"),
        (1, {"department": "legal"}, "Row 3: department 'legal' is not one of"),
        (0, {"department": "other"}, "Row 3: It contradicts row 2"),
    ],
)
def test_one_bad_row_stops_them_all(team, place, edit, cause):
    before, sheet = team.stored(), team.export()
    with pytest.raises(TriageError, match=cause):
        team.load([sheet[0] | {"status": "approved"}, sheet[place] | edit])
    assert team.stored() == before


def test_only_one_side_of_a_conflict_can_be_approved(tmp_path):
    team = Operator(tmp_path)
    team.label(BUG, request=team.label(BUG, department="billing"), who="U2", department="technical")
    with pytest.raises(TriageError, match="approves another department"):
        team.load([row | {"status": "approved"} for row in team.export()])
    assert team.export("approved") == []


def test_a_helpdesk_export_is_mapped_and_known_by_its_text(tmp_path):
    team, mapping = Operator(tmp_path), ["--column", "Body=text", "--label", "department.Finance=billing"]
    tickets = [{"id": 1, "Body": text, "Team": "Finance", "Status": "Solved"} for text in (REFUND, BUG, REFUND)]
    assert team.load(tickets, *mapping).startswith("2 added, 0 updated, 0 unchanged.\nLeft out 1 row")
    tickets[1]["Team"] = "technical"
    assert team.load(tickets, *mapping).startswith("0 added, 1 updated, 1 unchanged")
    team.load([team.export()[1] | {"status": "rejected"}])
    assert team.load(tickets, *mapping).startswith("0 added, 0 updated, 2 unchanged")
    assert team.stored() == [
        (REFUND, {"department": "billing"}, "approved"),
        (BUG, {"department": "technical"}, "rejected"),
    ]
    tickets[2]["Team"] = "sales"
    with pytest.raises(TriageError, match="Row 4: It has the text of row 2 but another department"):
        team.load(tickets, *mapping)


def test_a_sample_is_blind_and_shuffled_and_never_trains(tmp_path):
    team, other = Operator(tmp_path), Operator(tmp_path, "other")
    sample = [{"text": f"Message {number:02}", "department": "other"} for number in range(30)]
    for each in (team, team, other):
        each.load(sample, "--sample")
    texts = [text for text, _, _ in team.stored()]
    assert texts != sorted(texts) == [row["text"] for row in sample] and team.stored() == other.stored()
    assert "must never train" in team.load(sample)
    assert team.rows("SELECT DISTINCT status, request, prediction FROM labels") == [
        {"status": "blind", "request": None, "prediction": None}
    ]


def test_a_question_may_be_called_status(tmp_path):
    team = Operator(tmp_path)
    team.set_teams("open", "rejected", question="status")
    team.label(BUG, status="candidate")
    team.load([team.export()[0] | {"status": "rejected", "label_status": "approved"}])
    assert team.stored() == [(BUG, {"status": "rejected"}, "approved")]


async def test_the_views_show_a_correction(bot, tmp_path):
    _, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Sales", shows="Agent A")
    assert bot.rows("SELECT question, answer, predicted FROM label_answers") == [
        {"question": "department", "answer": "sales", "predicted": "billing"}
    ]
    assert bot.rows("SELECT outcome, text FROM request_outcomes") == [{"outcome": "changed", "text": REFUND}]
    assert Operator(tmp_path).export()[0]["prediction"]["department"]["choice"] == "billing"


def test_a_tsv_export_has_tabs(team, tmp_path):
    team.run("labels", "export", "--out", file := tmp_path / "rows.tsv")
    assert file.read_text(encoding="utf-8-sig").startswith('"id"\t"text"\t')


def test_a_number_that_also_names_a_level_is_refused_in_a_cell(tmp_path):
    team = Operator(tmp_path, "stars")
    team.config.write_text('[questions.stars]\ntype = "score"\ncriteria = ["1: angry", "2: neutral", "3: pleased"]')
    with pytest.raises(TriageError, match="'level 1' for the one named 2"):
        team.load([{"text": BUG, "stars": 2}])
    team.load([{"text": BUG, "stars": 2}], "--label", "stars.2=1")
    team.load([{"text": QUOTE, "stars": "Level 2"}, {"text": REFUND, "stars": 0}])
    assert [row["stars"] for row in team.export()] == [1, 2, 0]
    for suffix in ("jsonl", "csv", "xlsx"):
        team.run("labels", "export", "--out", file := tmp_path / f"stars.{suffix}")
        assert team.run("labels", "import", file) == "0 added, 0 updated, 3 unchanged.\n"
