"""What `train` gains on a labelled file by cross-validation, what it forgets of the bank, and how long it takes."""

import random
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import common
from benchmarks.common import CONFIG, QUESTIONS, classified, f1s
from triage_bot.classifier.bank import bank_rows
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.learning.candidate import train
from triage_bot.classifier.learning.registry import text_key
from triage_bot.classifier.measuring.qualify import qualify_on_bank
from triage_bot.classifier.rows import Row
from triage_bot.classifier.tables import read_rows
from triage_bot.config.errors import TriageError

FOLDS = 5
TIMED_ROWS = 2_000


def folds_of(rows: list[Row]) -> list[list[Row]]:
    """A repeated text stays within one fold."""
    keys = sorted({text_key(row.text) for row in rows})
    if len(keys) < FOLDS:
        raise TriageError(f"{FOLDS} folds need at least {FOLDS} different texts. Give more rows.")
    random.Random(0).shuffle(keys)
    place = {key: index % FOLDS for index, key in enumerate(keys)}
    return [[row for row in rows if place[text_key(row.text)] == fold] for fold in range(FOLDS)]


def on_holdout(classifier: Classifier) -> np.ndarray:
    """Through qualification, whose encoder outputs are cached."""
    outcome = qualify_on_bank(classifier.model, CONFIG, "english")
    return f1s(outcome.holdout, outcome.distributions)


def cross_validate(rows: list[Row], source: str) -> None:
    folds = folds_of(rows)
    rows = [row for fold in folds for row in fold]
    note = f"Each row is answered by the model that did not learn from it. The holdout is the mean of those {FOLDS}."
    common.table(note, "rows", "model", *common.F1_HEADINGS)
    with common.scratch_home() as home:
        shipped = Classifier(CONFIG, home, bulk=True)
        before, bank_before = f1s(rows, classified(shipped, rows)), on_holdout(shipped)
    common.line(source, "shipped", *before)
    common.line("The bank's English holdout", "shipped", *bank_before)

    left_out: dict[str, list] = defaultdict(list)
    holdouts = []
    for fold in folds:
        with common.scratch_home() as home:
            taught = [row for other in folds if other is not fold for row in other]
            trained = Classifier(CONFIG, home, train(CONFIG, home, taught).version)
            for name, found in classified(trained, fold).items():
                left_out[name] += found
            holdouts.append(on_holdout(trained))
    after, bank_after = f1s(rows, left_out), np.mean(holdouts, axis=0)
    common.line(source, "trained", *after)
    common.line("The bank's English holdout", "trained", *bank_after)

    common.table("The shortfall is 1 - mean F1.", "what", "before", "after", "change", "target")
    change = f"{(before[0] - after[0]) / (1 - before[0]):+.1%}" if before[0] < 1 else ""
    common.line(f"Shortfall on {source}", 1 - before[0], 1 - after[0], change, "-10% or better")
    points = f"{100 * (bank_after[0] - bank_before[0]):+.2f} points"
    common.line("Mean F1 on the holdout", bank_before[0], bank_after[0], points, "under one point lost")


def time_training(size: int) -> None:
    """On rows that the encoder was not tuned on, as a team's are: those that it knows would be fitted sooner."""
    rows = common.sample(bank_rows("english", "calibration") + bank_rows("english", "holdout"), size)
    with common.scratch_home() as home:
        start = time.perf_counter()
        train(CONFIG, home, rows)
        seconds = f"{time.perf_counter() - start:.0f} s"
    common.line(f"`train` on {len(rows):,} bank rows, thresholds included", "", seconds, "", "under 120 s for 2,000")


def main() -> None:
    parser = common.arguments(__doc__, "Use a seeded sample of N rows, and time `train` on no more than N.")
    parser.add_argument("file", type=Path, help="Rows labelled for the default questions. No model is kept.")
    given = parser.parse_args()
    rows = common.sample(read_rows(given.file, QUESTIONS), given.limit)

    common.begin(f"Learning: {FOLDS}-fold cross-validation on {len(rows):,} rows of {given.file.name}")
    cross_validate(rows, given.file.name)
    time_training(min(given.limit or TIMED_ROWS, TIMED_ROWS))


if __name__ == "__main__":
    common.run(main)
