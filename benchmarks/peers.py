"""F1 on a labelled file, for triage-bot and its peers."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from benchmarks import common, rivals
from benchmarks.common import CONFIG, QUESTIONS, by_option, classified
from triage_bot.classifier.bank import bank_rows
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.encoders.adapter import Adapter
from triage_bot.classifier.encoders.backbones import BACKBONES
from triage_bot.classifier.encoders.runtime import Runtime, load_tokenizer
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.measuring.scoring import Distributions
from triage_bot.classifier.model import by_lane
from triage_bot.classifier.rows import Row
from triage_bot.classifier.tables import read_rows
from triage_bot.config.settings import parse_config

SHOTS = 8
SHOT_CHARACTERS = 300  # one long e-mail would pad every batch that it is in
PAIRS_A_STEP = 16
MOST_STEPS = 24


class Float32(Runtime):
    """The network from which the fast runtime is compiled, with its whole vocabulary."""

    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter.backbone, adapter, CONFIG.model, bulk=False)
        self.adapter = adapter
        self.hash += "-float32"

    @cached_property
    def network(self) -> Callable:
        from triage_bot.classifier.encoders.networks import Tuned

        return Tuned.load(BACKBONES[self.adapter.backbone].fetch({}), self.adapter)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return load_tokenizer(BACKBONES[self.adapter.backbone].fetch({}))

    def run(self, groups: Sequence[list[list[int]]]) -> list[np.ndarray]:
        torch, network = rivals.load_torch(), self.network
        with torch.inference_mode():
            return [np.stack([network(torch.tensor([ids]))[0].numpy() for ids in windows]) for windows in groups]


def triage_bot(rows: list[Row], home: Path) -> Distributions:
    return classified(Classifier(CONFIG, home, bulk=True), rows)


def float32(rows: list[Row], home: Path) -> Distributions:
    """It asks the model and not the classifier, which might cache thresholds measured on the stand-in."""
    model = Classifier(CONFIG, home, bulk=True).model
    for readers in model.readers.values():
        readers.tuned = Float32(readers.adapter)
    texts = {index: clean(row.text) for index, row in enumerate(rows)}
    found = {name: np.empty((len(rows), len(binding.options))) for name, binding in model.bindings.items()}
    for lane, indices in by_lane(texts):
        for name, part in model.probabilities([texts[i] for i in indices], lane or "english", model.bindings).items():
            found[name][indices] = part
    return {name: by_option(binding.options, found[name]) for name, binding in model.bindings.items()}


def untrained(rows: list[Row], home: Path) -> Distributions:
    config = parse_config({"questions": {f"new_{name}": question for name, question in QUESTIONS.items()}})
    found = classified(Classifier(config, home, bulk=True), rows)
    return {name: found[f"new_{name}"] for name in QUESTIONS}


def zero_shot(rows: list[Row], _: Path) -> Distributions:
    entailed = rivals.zero_shot(hastened=True)
    scores = [entailed(clean(row.text)) for row in rows]
    found = {}
    for name, claims in rivals.HYPOTHESES.items():
        support = np.array([[score[claim] for claim in claims.values()] for score in scores])
        if QUESTIONS[name].type == "noul":
            support = np.hstack([1 - support, support])
        found[name] = by_option(QUESTIONS[name].options, support / support.sum(1, keepdims=True))
    return found


def tf_idf(rows: list[Row], _: Path) -> Distributions:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_union

    bank = bank_rows("english", "train")
    terms = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=3, sublinear_tf=True),
    )
    known = terms.fit_transform([clean(row.text) for row in bank])
    asked = terms.transform([clean(row.text) for row in rows])
    found = {}
    for name in QUESTIONS:
        labelled = [index for index, row in enumerate(bank) if name in row.labels]
        head = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
        head.fit(known[labelled], [bank[index].labels[name] for index in labelled])
        found[name] = by_option(head.classes_.tolist(), head.predict_proba(asked))
    return found


def setfit(rows: list[Row], home: Path) -> Distributions:
    """One model for each question, as SetFit is meant to be used. Fewer rows than steps also cut the steps."""
    from datasets import Dataset
    from setfit import Trainer, TrainingArguments

    bank = [row for row in bank_rows("english", "train") if len(row.text) <= SHOT_CHARACTERS]
    found = {}
    for name, question in QUESTIONS.items():
        shots = common.few_shot(bank, name, question.options, SHOTS)
        labels = [question.options.index(row.labels[name]) for row in shots]
        epoch = len(shots) * (len(shots) - SHOTS) // PAIRS_A_STEP  # each unlike pair, and as many like ones
        settings = TrainingArguments(
            output_dir=str(home / "setfit"),
            batch_size=PAIRS_A_STEP,
            max_steps=min(epoch, MOST_STEPS, len(rows)),
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        model = rivals.setfit_model()
        rivals.hasten(model.model_body[0].auto_model)
        with redirect_stdout(sys.stderr):
            Trainer(
                model, settings, Dataset.from_dict({"text": [clean(r.text) for r in shots], "label": labels})
            ).train()
        found[name] = by_option(question.options, model.predict_proba([clean(r.text) for r in rows], as_numpy=True))
    return found


MODELS: dict[str, tuple[str, Callable[[list[Row], Path], Distributions]]] = {
    "triage-bot": ("triage-bot", triage_bot),
    "float32": ("The same adapter in float32 PyTorch", float32),
    "untrained": ("triage-bot, the four posed as new questions with no training", untrained),
    "tf-idf": ("TF-IDF of words and characters, logistic regression, on the bank's training rows", tf_idf),
    "zero-shot": ("Zero-shot pipeline, deberta-v3-base-zeroshot-v2.0, nine hypotheses", zero_shot),
    "setfit": (f"SetFit, all-mpnet-base-v2, {SHOTS} bank rows an option, one epoch up to {MOST_STEPS} steps", setfit),
}


def main() -> None:
    parser = common.arguments(__doc__, "Score a seeded sample of N rows.")
    parser.add_argument("file", type=Path, help="Rows labelled for the default questions.")
    parser.add_argument("--only", nargs="+", choices=MODELS, default=list(MODELS))
    given = parser.parse_args()
    rows = common.sample(read_rows(given.file, QUESTIONS), given.limit)

    common.begin(f"Peers on {len(rows):,} rows of {given.file.name}")
    note = "Every model reads the same cleaned text. Zero-shot and SetFit multiply in bfloat16 on a CPU that has it."
    common.table(note, "model", *common.F1_HEADINGS, "seconds")
    scores = {}
    for name, (title, predict) in MODELS.items():
        if name not in given.only:
            continue
        start = time.perf_counter()
        with common.scratch_home() as home:
            scores[name] = common.f1s(rows, predict(rows, home))
        common.line(title, *scores[name], round(time.perf_counter() - start))
        if name == "float32" and "triage-bot" in scores:
            lost = scores[name] - scores["triage-bot"]
            common.line("Lost to the fast runtime (target: at most 0.005)", *(f"{f1:+.4f}" for f1 in lost), "")


if __name__ == "__main__":
    common.run(main)
