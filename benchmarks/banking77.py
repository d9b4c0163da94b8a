"""Banking77 as a user's own config: accuracy from option names alone, and after `train` on ten rows an option."""

import csv
import statistics
import time
from pathlib import Path

from benchmarks import common
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.learning.candidate import train
from triage_bot.classifier.measuring.scoring import Scored
from triage_bot.classifier.rows import Row
from triage_bot.classifier.tables import read_rows
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config, parse_config

QUESTION = "category"  # the files' own heading
INSTRUCTIONS = "What is the customer's banking request about?"
SHOTS = 10
DRAWS = 5


def config_for(path: Path) -> Config:
    with path.open(encoding="utf-8-sig", newline="") as file:
        names = sorted({name for record in csv.DictReader(file) if (name := record.get(QUESTION))})
    if len(names) < 2:
        raise TriageError(f"{path} has no categories. Give Banking77's CSV, with the columns text and {QUESTION}.")
    question = {"type": "choice", "instructions": INSTRUCTIONS, "criteria": dict.fromkeys(names, "")}
    return parse_config({"questions": {QUESTION: question}})


def accuracy(classifier: Classifier, rows: list[Row]) -> float:
    found = common.classified(classifier, rows)[QUESTION]
    return float(Scored(QUESTION, classifier.config.questions[QUESTION], rows, found).right.mean())


def main() -> None:
    parser = common.arguments(__doc__, "Score a seeded sample of N test rows.")
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--draws", type=common.positive, default=DRAWS)
    given = parser.parse_args()
    config = config_for(given.train)
    options = config.questions[QUESTION].options
    pool = read_rows(given.train, config.questions)
    test = common.sample(read_rows(given.test, config.questions), given.limit)

    common.begin(f"Banking77: {len(test):,} test rows, {len(options)} options")
    note = "Options have names and no descriptions. The most probable one counts, whether or not it is decided."
    common.table(note, "training rows", "accuracy", "target", "seconds in `train`")
    with common.scratch_home() as home:
        common.line("None", accuracy(Classifier(config, home, bulk=True), test), "at least 0.65", "")
    scores = []
    for seed in range(given.draws):
        with common.scratch_home() as home:
            shots = common.few_shot(pool, QUESTION, options, SHOTS, seed)
            start = time.perf_counter()
            version = train(config, home, shots).version
            seconds = round(time.perf_counter() - start)
            scores.append(accuracy(Classifier(config, home, version, bulk=True), test))
        common.line(f"{SHOTS} an option, draw {seed + 1}", scores[-1], "", seconds)
    mean = f"{statistics.mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})"
    common.line(f"{SHOTS} an option, mean of {len(scores)}", mean, "at least 0.87", "")


if __name__ == "__main__":
    common.run(main)
