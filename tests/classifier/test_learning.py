import random
import shutil
from dataclasses import replace

import pytest

from triage_bot.classifier.bank import QUESTIONS, bank_rows
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.learning import tuning
from triage_bot.classifier.learning.augmenting import join
from triage_bot.classifier.learning.candidate import train
from triage_bot.classifier.learning.registry import Comparison, Registry
from triage_bot.classifier.measuring.qualify import qualify_on_rows
from triage_bot.classifier.rows import Row
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import parse_config

CONFIG = parse_config({})
ROWS = bank_rows("english", "validation")
QUOTE = "Could you send a quote for 40 more seats?"


def house_rule(question="department", sales="billing", rest=None):
    """A team whose billing people also sell."""
    labelled = [row for row in ROWS if "department" in row.labels][:160]
    rule = lambda team: sales if team == "sales" else rest or team  # noqa: E731
    return [replace(row, labels={question: rule(row.labels["department"])}) for row in labelled]


def test_a_candidate_learns_and_answers_only_between_activation_and_rollback(tmp_path):
    serving, registry = Classifier(CONFIG, tmp_path), Registry(tmp_path)
    candidate = train(CONFIG, tmp_path, house_rule())
    assert candidate.comparison.fixes > 10 > candidate.comparison.breaks
    assert serving.refreshed().classify(QUOTE).answers["department"].choice == "sales"

    registry.use(candidate.version)
    taught = serving.refreshed()
    assert taught.hash != serving.hash
    assert taught.classify(QUOTE).answers["department"].choice == "billing"
    assert taught.classify(QUOTE).answers["urgency"] == serving.classify(QUOTE).answers["urgency"]
    assert registry.learned_from([house_rule()[0].text]) == ["v1"]
    assert registry.learned_from(["never seen"]) == []

    again = train(CONFIG, tmp_path, house_rule()).comparison
    assert (again.against, again.fixes, again.breaks) == ("v1", 0, 0)  # v1 gains nothing from having seen the rows

    assert registry.rollback() == "shipped"
    assert taught.refreshed().hash == serving.hash
    with pytest.raises(TriageError, match="nothing to roll back"):
        registry.rollback()


def test_a_new_question_is_taught_survives_rewording_and_decides_once_measured(tmp_path):
    def config(description):
        return parse_config({"questions": {"desk": {"type": "choice", "criteria": {"red": description, "blue": ""}}}})

    Registry(tmp_path).use(train(config("first"), tmp_path, house_rule("desk", "red", "blue")).version)
    taught = Classifier(config("reworded"), tmp_path)
    assert taught.hash == Classifier(config("first"), tmp_path).hash
    outage = "The app crashes every time I open it."
    answer = taught.classify(outage).answers["desk"]
    assert (answer.choice, answer.abstained) == ("blue", "not_qualified")

    assert qualify_on_rows(taught.model, taught.config, house_rule("desk", "red", "blue")) == {}
    others = [row for row in bank_rows("english", "calibration")[:500] if "department" in row.labels]
    fresh = [replace(row, labels={"desk": "red" if row.labels["department"] == "sales" else "blue"}) for row in others]
    taught.record_thresholds("english", qualify_on_rows(taught.model, taught.config, fresh)["english"].thresholds)
    assert Classifier(config("first"), tmp_path).classify(outage).answers["desk"].decision == "blue"


def test_only_a_significantly_worse_model_is_refused(tmp_path):
    registry, info = Registry(tmp_path), train(CONFIG, tmp_path, ROWS[:3])
    registry.use(info.version)
    shutil.copytree(registry.folder / "v1", registry.folder / "v1.bak")
    info.comparison = Comparison(against="v1", labels=90, fixes=1, breaks=12, p_worse=0.002)
    worse = registry.add(info, registry.lessons(info), None)
    with pytest.raises(TriageError, match="fixes 1, breaks 12"):
        registry.use(worse.version)
    registry.use(worse.version, force=True)
    assert registry.active() == registry.newest() == "v2"
    assert [model.version for model in registry.models()] == ["v1", "v2"]


def test_nothing_to_learn_from(tmp_path):
    with pytest.raises(TriageError, match="nothing to learn"):
        train(CONFIG, tmp_path, [Row("1", QUOTE, {"department": "a removed team"})])


def test_tuning_writes_an_adapter_that_loads_and_has_learned(tmp_path, monkeypatch):
    """The small encoder on a slice of the bank: the same code as `--full` and as the shipped adapters."""
    rows = [row for row in ROWS if len(row.text) < 90][:60]
    monkeypatch.setattr(tuning, "bank_rows", lambda *_: rows)
    monkeypatch.setitem(tuning.RECIPES, "multilingual", tuning.Recipe(epochs=10, rate=5e-4, frozen_layers=9, rank=16))
    tuner = tuning.Tuner("multilingual", CONFIG.model)
    tuner.fit(rows)
    tuner.save(tmp_path / "adapter.safetensors")
    logits, targets = tuner.predict(rows)[0]  # by the network read back from the file
    assert (logits.argmax(1) == targets).float().mean() > 0.7


def test_joined_rows_take_the_highest_level_and_any_flag():
    rng = random.Random(0)
    for _ in range(200):
        pair = rng.sample([row for row in ROWS if len(row.labels) == 4], 2)
        labels = join(pair, QUESTIONS).labels
        assert labels["urgency"] == max(row.labels["urgency"] for row in pair)
        assert (labels["churn_risk"] == "true") == any(row.labels["churn_risk"] == "true" for row in pair)
        assert ("department" in labels) == (pair[0].labels["department"] == pair[1].labels["department"])
