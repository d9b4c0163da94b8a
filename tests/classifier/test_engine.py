"""The real encoders, on the runtime that serves."""

import random
import subprocess
import sys

import pytest

from triage_bot.classifier.bank import bank_rows
from triage_bot.classifier.encoders.backbones import BACKBONES
from triage_bot.classifier.encoders.runtime import load_tokenizer
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.measuring.qualify import BANK_FLOOR, qualify_on_bank
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import parse_config

REFUND = "I was charged twice for March. Please refund the second payment."
NEWS = [
    "Our team has been with you since the spring and we use the reports in our weekly meeting.",
    "The warehouse staff like the new layout, and the training videos were well received.",
    "We moved to a larger office across the river, which has a lovely view of the old bridge.",
    "A colleague mentioned your podcast and we have been listening to it over lunch.",
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Classifier(parse_config({}), tmp_path_factory.mktemp("home"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (REFUND, {"department": "billing", "refund_requested": True, "churn_risk": False}),
        ("The whole site is down and nobody here can log in.", {"department": "technical", "urgency": 2}),
        ("Could you send a quote for 40 more seats?", {"department": "sales", "urgency": 0}),
        ("Fix this or we will cancel and move to a competitor.", {"churn_risk": True}),
        ("Me cobraron dos veces este mes, quiero que me devuelvan el dinero.", {"department": "billing"}),
    ],
)
def test_plain_messages_are_decided_on_a_fresh_home(engine, text, expected):
    answers = engine.classify(text).answers
    assert {name: answers[name].decision for name in expected} == expected


def test_a_request_in_the_last_line_of_a_long_email_counts(engine):
    letter = "\n".join(NEWS * 15)
    assert len(letter) > 5000
    assert engine.classify(letter).answers["refund_requested"].noul < 0.5
    assert engine.classify(f"{letter}\nPlease refund our last invoice.").answers["refund_requested"].noul > 0.5


@pytest.mark.parametrize(("bulk", "threads"), [(False, None), (True, None), (True, 3)])
def test_an_answer_does_not_depend_on_its_neighbours_or_on_threads(engine, tmp_path, bulk, threads):
    texts = [row.text for row in random.Random(0).sample(bank_rows("english", "validation"), 60)]
    texts.insert(9, " ".join(NEWS * 15))
    together = Classifier(parse_config({"model": {"threads": threads}}), tmp_path, bulk=bulk)
    assert together.classify_many(texts) == [engine.classify(text) for text in texts]


def test_a_bad_text_is_an_error_in_its_own_place(engine):
    good, empty, long = engine.classify_many([REFUND, " ", "a" * 40_001])
    assert good.answers["department"].choice == "billing"
    assert isinstance(empty, TriageError)
    assert isinstance(long, TriageError)


def test_another_language_abstains_on_everything(engine):
    answers = engine.classify("Mi avete addebitato due volte, voglio un rimborso subito.").answers
    assert {(answer.decision, answer.abstained) for answer in answers.values()} == {(None, "unsupported_language")}


def test_served_thresholds_are_the_qualified_ones(engine):
    outcome = qualify_on_bank(engine.model, engine.config, "english")
    assert outcome.thresholds == engine.thresholds()
    passed = [trial for trials in outcome.trials.values() for trial in trials.values() if trial.passed]
    assert all(trial.bound <= 0.05 and trial.threshold >= BANK_FLOOR for trial in passed)
    assert outcome.settled(engine.config, with_model=False).rows == 0
    assert outcome.settled(engine.config, with_model=True).rows > len(outcome.holdout) / 2


def test_a_budget_that_nothing_meets_decides_nothing(tmp_path):
    strict = Classifier(parse_config({"model": {"budget": 0.0001}}), tmp_path)
    assert {answer.abstained for answer in strict.classify(REFUND).answers.values()} == {"not_qualified"}


def test_a_certificate_is_for_one_model_and_its_thresholds(tmp_path):
    Classifier(parse_config({}), tmp_path).record_certified([("department", "billing")])
    certified = Classifier(parse_config({}), tmp_path)
    assert [answer.certified for answer in certified.classify(REFUND).answers.values()] == [True, False, False, False]
    certified.record_thresholds("english", {"department": {"billing": 0.5}})
    assert not Classifier(parse_config({}), tmp_path).classify(REFUND).answers["department"].certified


def test_a_later_start_does_not_import_torch(engine):
    engine.warm()
    command = [sys.executable, "-X", "importtime", "-m", "triage_bot", "classify", "Hello"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "onnxruntime" in imported
    assert " torch" not in imported


def test_the_trimmed_vocabulary_reads_the_served_languages_as_the_whole_one_does(engine):
    whole = load_tokenizer(BACKBONES["multilingual"].fetch({}))
    trimmed = engine.model.readers["multilingual"].tuned.tokenizer
    assert trimmed.get_vocab_size() < whole.get_vocab_size() / 2
    for text in [*(row.text for row in bank_rows("multilingual", "validation")), "Œuvre à 20 € – «größer» ¿não? 👍"]:
        assert trimmed.encode(text).tokens == whole.encode(text).tokens
    named = engine.classify("Me cobraron dos veces en la tienda Москва 東京, quiero que me devuelvan el dinero.")
    assert named.answers["refund_requested"].noul > 0.5
