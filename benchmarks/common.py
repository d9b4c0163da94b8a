"""What every benchmark shares: arguments, scratch homes, scoring and tables."""

import argparse
import os
import platform
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np

from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.measuring.scoring import Distributions, Scored, mean_f1
from triage_bot.classifier.rows import Row
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import Question
from triage_bot.config.settings import parse_config

T = TypeVar("T")

CONFIG = parse_config({})
QUESTIONS = CONFIG.questions
COMMAND = [sys.executable, "-m", "triage_bot"]
F1_HEADINGS = ["mean F1", *QUESTIONS]


def arguments(description: str | None, limit: str, default: int | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--limit", type=positive, default=default, metavar="N", help=limit)
    return parser


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("give a number above zero")
    return number


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except (TriageError, OSError) as error:
        sys.exit(f"Error: {error}")


@contextmanager
def scratch_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="triage-bot-bench-") as folder:
        yield Path(folder)


def environment(home: Path) -> dict[str, str]:
    """For a `triage-bot` process, with none of the caller's own tokens, config or data."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("SLACK_", "TRIAGE_BOT_"))}
    return kept | {"TRIAGE_BOT_HOME": str(home)}


def sample(items: Sequence[T], size: int | None, seed: int = 0) -> list[T]:
    """All of them if there are no more than `size`."""
    return random.Random(seed).sample(items, size) if size and size < len(items) else list(items)


def few_shot(rows: Sequence[Row], name: str, options: Sequence[str], shots: int, seed: int = 0) -> list[Row]:
    """`shots` rows for each option of one question."""
    shuffled = random.Random(seed).sample(rows, len(rows))
    return [row for option in options for row in [r for r in shuffled if r.labels.get(name) == option][:shots]]


def classified(classifier: Classifier, rows: Sequence[Row]) -> Distributions:
    results = []
    for row, result in zip(rows, classifier.classify_many([row.text for row in rows]), strict=True):
        if isinstance(result, TriageError):
            raise TriageError(f"Cannot classify {row.id!r}: {result}")
        results.append(result)
    return {name: [result.answers[name].distribution for result in results] for name in classifier.config.questions}


def by_option(options: Sequence[str], probabilities: np.ndarray) -> list[dict[str, float]]:
    return [dict(zip(options, row, strict=True)) for row in probabilities.tolist()]


def f1s(rows: Sequence[Row], found: Distributions, questions: Mapping[str, Question] = QUESTIONS) -> np.ndarray:
    """The mean, then each question's."""
    each = [Scored(name, question, rows, found[name]).f1() for name, question in questions.items()]
    return np.array([mean_f1(rows, questions, found), *each])


def hardware() -> str:
    from triage_bot.classifier.encoders.runtime import thread_count

    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = match[1] if (match := re.search(r"model name\s*: (.+)", text)) else platform.processor()
    features = [flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx512_bf16", "amx_int8") if flag in text.split()]
    return (
        f"{name} ({', '.join([platform.machine(), *features])}), {thread_count(CONFIG.model)} threads, "
        f"{platform.system()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start"
    )


def begin(title: str) -> None:
    print(f"## {title}\n\nHardware: {hardware()}.", flush=True)


def table(note: str, *headings: str) -> None:
    print(f"\n{note}\n")
    line(*headings)
    line(*["---"] * len(headings))


def line(*cells: object) -> None:
    shown = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(shown)} |", flush=True)
