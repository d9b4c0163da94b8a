"""A team's own questions, and changes to the default ones."""

import pytest

from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.learning.registry import Registry
from triage_bot.config.questions import Choice, Noul, Score
from triage_bot.config.settings import DEFAULTS, parse_config

TEAMS = DEFAULTS["questions"]["department"]["criteria"]
REFUND = "I was charged twice for March. Please refund the second payment."
QUOTE = "Could you send a quote for 40 more seats?"


def with_teams(home, criteria, name="department"):
    return Classifier(parse_config({"questions": {name: {"type": "choice", "criteria": criteria}}}), home)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Classifier(parse_config({}), tmp_path_factory.mktemp("home"))


def test_new_questions_guess_and_abstain(engine):
    questions = {
        "product": Choice(criteria={"printer": "", "laptop": "", "phone": ""}),
        "mood": Score(instructions="How does the customer feel?", criteria=["happy", "annoyed", "furious"]),
        "paper": Noul(instructions="Is the message about paper?"),
        "dog": Noul(instructions="Does the message mention a dog?"),
    }
    answers = engine.classify("This useless thing jams on every sheet of paper I print. I am livid!", questions).answers
    assert answers["product"].choice == "printer"
    assert answers["mood"].score > 1
    assert answers["paper"].noul > 0.5 > answers["dog"].noul
    assert {answer.abstained for answer in answers.values()} == {"not_qualified"}


@pytest.mark.parametrize("name", ["department", "something_new"])
def test_the_order_of_options_changes_nothing(engine, name):
    forwards, backwards = (Choice(criteria=dict(items)) for items in (TEAMS.items(), reversed(TEAMS.items())))
    assert engine.classify(REFUND, {name: forwards}) == engine.classify(REFUND, {name: backwards})


def test_a_reversed_scale_is_not_given_the_trained_answer(engine):
    reversed_scale = {"urgency": Score(criteria=["blocking", "time-sensitive", "normal"])}
    assert engine.classify(QUOTE, reversed_scale).answers["urgency"].abstained == "not_qualified"


def test_rewording_keeps_the_model(tmp_path):
    assert with_teams(tmp_path, TEAMS).hash == with_teams(tmp_path, dict.fromkeys(TEAMS, "new words")).hash


def test_a_new_team_is_guessed_and_the_others_still_decide(tmp_path):
    grown = with_teams(
        tmp_path, TEAMS | {"onboarding": "getting started, kickoff calls and training for new customers"}
    )
    assert grown.classify(REFUND).answers["department"].decision == "billing"
    answer = grown.classify("We just signed. Can we book the kickoff call and training for our team?").answers[
        "department"
    ]
    assert (answer.choice, answer.abstained) == ("onboarding", "not_qualified")


def test_a_removed_team_is_not_confidently_replaced(tmp_path):
    shrunk = with_teams(tmp_path, {team: text for team, text in TEAMS.items() if team != "sales"})
    assert shrunk.classify(QUOTE).answers["department"].decision is None


def test_renames_and_merges_carry_the_heads_over(tmp_path):
    before = with_teams(tmp_path, TEAMS).classify(QUOTE).answers["department"].probabilities
    for old, new in [("department", "team"), ("team.sales", "team.money"), ("team.billing", "team.money")]:
        Registry(tmp_path).rename(old, new)
    after = (
        with_teams(tmp_path, dict.fromkeys(["money", "technical", "other"], ""), "team").classify(QUOTE).answers["team"]
    )
    assert after.decision == "money"
    assert after.probabilities["money"] == pytest.approx(before["sales"] + before["billing"], abs=1e-5)
