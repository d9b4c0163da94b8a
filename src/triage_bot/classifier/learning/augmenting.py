"""Make tidy rows look more like an inbox, differently in each epoch."""

import random
import re
from collections.abc import Mapping, Sequence

from triage_bot.classifier.rows import Row
from triage_bot.config.questions import Choice, Question

TYPO_SHARE = 0.2
UNPUNCTUATED_SHARE = 0.1
JOINED_SHARE = 0.06


def augment(rows: Sequence[Row], questions: Mapping[str, Question], rng: random.Random) -> list[Row]:
    joined = [join(rng.sample(rows, rng.choice([2, 2, 3])), questions) for _ in range(int(len(rows) * JOINED_SHARE))]
    return [Row(row.id, _roughen(row.text, rng), row.labels) for row in [*rows, *joined]]


def join(rows: Sequence[Row], questions: Mapping[str, Question]) -> Row:
    """Several messages as one, which teaches that a flag or a level counts wherever it stands."""
    labels = {}
    for name, question in questions.items():
        given = {row.labels.get(name, "") for row in rows}
        if given <= set(question.options) and (len(given) == 1 or not isinstance(question, Choice)):
            labels[name] = max(given, key=question.options.index)
    return Row("joined", " ".join(row.text for row in rows), labels)


def _roughen(text: str, rng: random.Random) -> str:
    if rng.random() < UNPUNCTUATED_SHARE:
        text = re.sub(r"[,'!]|\.(?!\d)", "", text) or text
    if rng.random() < TYPO_SHARE and len(text) > 25:
        at = rng.randrange(1, len(text) - 2)
        slip = rng.choice([text[at + 1], text[at + 1] + text[at], text[at] * 2 + text[at + 1]])
        text = text[:at] + slip + text[at + 2 :]
    return text
