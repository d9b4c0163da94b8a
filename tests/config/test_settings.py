import pytest

from triage_bot.config.errors import TriageError
from triage_bot.config.settings import load_config, parse_config

TEAMS = '[questions.team]\ntype = "choice"\ncriteria = { hr = "", legal = "" }\n'


def load(tmp_path, text):
    (path := tmp_path / "bot.toml").write_text(text, encoding="utf-8")
    return load_config(path)


def test_defaults():
    config = load_config(None)
    assert list(config.questions) == ["department", "urgency", "refund_requested", "churn_risk"]
    assert config.teams == ["billing", "technical", "sales", "other"]
    assert set(config.alerts.when) == {"urgency", "churn_risk"}


def test_own_questions_replace_the_list_and_the_defaults_that_name_them(tmp_path):
    config = load(tmp_path, "\ufeff" + TEAMS)
    assert (config.teams, config.policy.quiet, config.alerts.when) == (["hr", "legal"], None, {})


def test_a_default_question_written_out_again_keeps_its_words_and_alert(tmp_path):
    config = load(tmp_path, '[questions.churn_risk]\ntype = "noul"\n[alerts]\ngroup = "S1"')
    assert config.title("churn_risk") == "Threatens to cancel"
    assert (list(config.alerts.when), config.teams) == (["churn_risk"], [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[slack\n", "not valid UTF-8 TOML"),
        ('[slack]\nfed = "#triage"', "slack.fed: unknown key"),
        ('[routes.biling]\nchannel = "#b"', "'biling' is not a team"),
        (TEAMS + '[routes.billing]\nchannel = "#b"', r"'billing' is not a team \(hr, legal\)"),
        ('[questions.a]\ntype = "choice"\ncriteria = { only = "" }', "at least 2"),
        ('[questions.a]\ntype = "choice"\ncriteria = { Hr = "", hr = "" }', "differ only in letter case"),
        ('[questions.a]\ntype = "essay"', "'choice', 'score', 'noul'"),
        ('[questions.text]\ntype = "noul"', "choose another name"),
        ('[policy]\nroute_by = "urgency"', "not a choice question"),
        ('[alerts.when.mood]\nlevel = 0.2\nwords = "Cross"', "no such question"),
        ("policy = 3", "policy: "),
        ("[model]\nbudget = 5", "model.budget"),
    ],
)
def test_a_broken_config_names_the_cause(tmp_path, text, cause):
    with pytest.raises(TriageError, match=cause):
        load(tmp_path, text)


def test_a_missing_config_names_the_file(tmp_path):
    with pytest.raises(TriageError, match=r"absent\.toml"):
        load_config(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    ("question", "written", "option"),
    [
        ("department", " BILLING ", "billing"),
        ("urgency", 2, "2"),
        ("urgency", "Time sensitive", "1"),
        ("refund_requested", True, "true"),
        ("refund_requested", "No", "false"),
    ],
)
def test_labels_as_people_write_them(question, written, option):
    assert parse_config({}).questions[question].option(written) == option


@pytest.mark.parametrize(
    ("question", "written"), [("department", "legal"), ("urgency", -1), ("urgency", " -1"), ("urgency", True)]
)
def test_an_unknown_label_is_refused(question, written):
    with pytest.raises(ValueError, match="is not one of"):
        parse_config({}).questions[question].option(written)


def test_a_level_called_level_one_is_found_by_its_name():
    scale = {"type": "score", "criteria": ["Level 3: minor", "Level 2: major", "Level 1: outage"]}
    severity = parse_config({"questions": {"severity": scale}}).questions["severity"]
    assert [severity.option(f"level {number}") for number in (3, 2, 1)] == ["0", "1", "2"]
