import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage_bot.classifier.answers import make_answer
from triage_bot.classifier.policy import decide
from triage_bot.config.settings import parse_config

CONFIG = parse_config({})
DEPARTMENT, URGENCY, REFUND, _ = CONFIG.questions.values()


def answer(question, *probabilities, abstained=None):
    return make_answer(question, dict(zip(question.options, probabilities, strict=True)), abstained)


def test_each_type_has_the_documented_fields():
    shared = {"abstained": None, "certified": False}
    assert answer(DEPARTMENT, 0.945, 0.04, 0.005, 0.01).model_dump() == shared | {
        "type": "choice",
        "choice": "billing",
        "decision": "billing",
        "confidence": pytest.approx(0.816, abs=1e-3),
        "probabilities": {"billing": 0.945, "technical": 0.04, "sales": 0.005, "other": 0.01},
    }
    assert answer(REFUND, 0.03, 0.97).model_dump() == shared | {
        "type": "noul",
        "noul": 0.97,
        "confidence": 0.97,
        "decision": True,
    }
    score = answer(URGENCY, 0.1, 0.3, 0.6, abstained="below_threshold")
    assert (score.score, round(score.confidence, 2), score.decision, score.legend["2"]) == (1.5, 0.18, None, "blocking")


@pytest.mark.parametrize("bad", [(0.5, 0.2, 0.1), (math.nan, 0.5, 0.5), (1.2, -0.1, -0.1), (math.inf, 0, 0)])
def test_impossible_probabilities_never_become_an_answer(bad):
    with pytest.raises(ValueError, match=r"probabilities"):
        answer(URGENCY, *bad)


def test_an_undeclared_option_never_becomes_an_answer():
    with pytest.raises(ValueError, match="declared options"):
        make_answer(DEPARTMENT, {"billing": 0.5, "legal": 0.5}, None)


@st.composite
def answers(draw):
    drawn = {}
    for name, question in CONFIG.questions.items():
        weights = [draw(st.sampled_from([1, 2, 30, 900])) for _ in question.options]
        abstained = draw(st.sampled_from([None, None, "below_threshold", "not_qualified"]))
        drawn[name] = answer(question, *(weight / sum(weights) for weight in weights), abstained=abstained)
    return drawn


@settings(derandomize=True, deadline=None)
@given(answers())
def test_the_policy_acts_only_on_decisions_but_alerts_on_probabilities(given_answers):
    verdict = decide(given_answers, CONFIG)
    assert verdict.team == given_answers["department"].decision
    assert all(given_answers[name].decision for name in verdict.flags)
    assert ("churn_risk" in verdict.alerts) == (
        given_answers["churn_risk"].noul >= CONFIG.alerts.when["churn_risk"].level
    )
    if verdict.quiet:
        assert [a.decision for a in given_answers.values()] == ["other", 0, False, False]
