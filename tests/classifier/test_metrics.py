import base64
import re
from datetime import date

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as reference

from triage_bot.classifier.answers import Result, Usage, make_answer
from triage_bot.classifier.measuring.metrics import evaluate
from triage_bot.classifier.measuring.report import render_report
from triage_bot.classifier.measuring.scoring import mean_f1
from triage_bot.classifier.rows import Row
from triage_bot.config.settings import parse_config

CONFIG = parse_config({})


def result(config, abstained=None, **probabilities):
    answers = {
        name: make_answer(question, dict(zip(question.options, probabilities[name], strict=True)), abstained)
        for name, question in config.questions.items()
    }
    return Result(model="m", usage=Usage(input_tokens=1), answers=answers)


def sample(config, size=200, text="Hello"):
    """A calibrated model: each label is drawn from its own probabilities. A tenth are left blank."""
    generator, rows, results = np.random.default_rng(1), [], []
    for index in range(size):
        drawn = {name: generator.dirichlet([0.3] * len(q.options)) for name, q in config.questions.items()}
        labels = {name: str(generator.choice(q.options, p=drawn[name])) for name, q in config.questions.items()}
        rows.append(Row(str(index), text, {name: label for name, label in labels.items() if generator.random() > 0.1}))
        results.append(result(config, "below_threshold" if index % 4 == 0 else None, **drawn))
    return rows, results


def test_figures_agree_with_scikit_learn():
    rows, results = sample(CONFIG)
    evaluation, f1s = evaluate(rows, results, CONFIG), []
    for name, question in CONFIG.questions.items():
        kept = [(row.labels[name], r.answers[name]) for row, r in zip(rows, results, strict=True) if name in row.labels]
        truth, guess = [label for label, _ in kept], [answer.best for _, answer in kept]
        found, options = evaluation.questions[name], sorted(question.options)
        averaging = {"pos_label": "true"} if question.type == "noul" else {"average": "macro"}
        f1s.append(reference.f1_score(truth, guess, **averaging))
        probabilities = [[answer.distribution[option] for option in options] for _, answer in kept]
        exact = binomtest(found.accuracy.count, len(kept)).proportion_ci()
        assert found.f1.value == pytest.approx(f1s[-1])
        assert found.f1.low < found.f1.value < found.f1.high
        assert found.accuracy.value == pytest.approx(reference.accuracy_score(truth, guess))
        assert (found.accuracy.low, found.accuracy.high) == pytest.approx(tuple(exact))
        if question.type == "noul":
            brier = reference.brier_score_loss(truth, [answer.noul for _, answer in kept], pos_label="true")
        else:
            brier = reference.brier_score_loss(truth, probabilities, labels=options)
        assert found.brier.value == pytest.approx(brier, abs=1e-5)
        confusion = reference.confusion_matrix(truth, guess, labels=question.options).tolist()
        assert [list(counts.values()) for counts in found.confusion.values()] == confusion
    distributions = {name: [r.answers[name].distribution for r in results] for name in CONFIG.questions}
    assert evaluation.mean_f1.value == pytest.approx(np.mean(f1s))
    assert mean_f1(rows, CONFIG.questions, distributions) == pytest.approx(np.mean(f1s))
    assert evaluate(rows, results, CONFIG) == evaluation


def test_a_case_worked_by_hand():
    rest = {"department": [1, 0, 0, 0], "refund_requested": [1, 0], "churn_risk": [1, 0]}
    cases = [
        ("2", [0, 0, 1], None),
        ("0", [0, 0.05, 0.95], None),
        ("2", [0.75, 0, 0.25], "below_threshold"),
        ("2", [0, 0.45, 0.55], "unsupported_language"),
    ]
    rows = [Row("", "a", {"urgency": label, "churn_risk": "false"}) for label, _, _ in cases]
    evaluation = evaluate(rows, [result(CONFIG, why, urgency=p, **rest) for _, p, why in cases], CONFIG)
    found = evaluation.questions["urgency"]
    assert list(evaluation.questions) == ["urgency", "churn_risk"]
    assert (found.coverage.value, found.error.value, evaluation.unsupported_language.value) == (0.5, 0.5, 0.25)
    assert found.ece.value == pytest.approx((0.95 + 0.75 + 0.45) / 4)
    assert found.mae.value == pytest.approx((1.95 + 1.5 + 0.45) / 4)
    assert (found.decided["2"].recall.value, found.decided["2"].precision.value) == pytest.approx((1 / 3, 1 / 2))
    assert (found.alert.recall.value, found.alert.precision.value) == pytest.approx((2 / 3, 2 / 3))
    # What never occurs has no F1, and does not count as a zero.
    assert found.decided["1"].recall is None
    assert evaluation.questions["churn_risk"].f1 is None
    assert evaluation.mean_f1.value == found.f1.value == pytest.approx(1 / 3)


def test_the_report_is_self_contained_and_keeps_text_as_text():
    options = dict.fromkeys(["<b>$x^$</b>", "請求", *(f"topic_{n}" for n in range(10))], "")
    config = parse_config({"questions": {"topic": {"type": "choice", "criteria": options}}})
    rows, results = sample(config, 40, "<script>alert(1)</script>")
    trends = {"Volume": [(date(2026, 3, 2), 40), (date(2026, 3, 9), 55)], "Nothing yet": []}
    page = render_report(evaluate(rows, results, config), rows, results, config, "Measured on <i>.csv.", trends)
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search("<script|<b>|<i>|href=|Nothing yet", page)
    assert "<h2>Trends</h2>" in page
    pictures = [source.split(",") for source in re.findall(r'src="([^"]*)"', page)]
    assert [kind for kind, _ in pictures] == ["data:image/svg+xml;base64"] * 4
    assert "&lt;b&gt;$x^$" in base64.b64decode(pictures[-1][1]).decode()
