"""The phrase bank: model-written, model-labelled rows, one JSONL file for each lane and split."""

import json
from pathlib import Path
from typing import Literal

from triage_bot.classifier.rows import Row
from triage_bot.config.settings import parse_config

Split = Literal["train", "validation", "calibration", "holdout"]
QUESTIONS = parse_config({}).questions


def bank_path(lane: str, split: Split) -> Path:
    return Path(__file__).with_name(f"{lane}-{split}.jsonl")


def bank_rows(lane: str, split: Split) -> list[Row]:
    with bank_path(lane, split).open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    return [
        Row(r["id"], r["text"], {name: q.option(r[name]) for name, q in QUESTIONS.items() if r[name] is not None})
        for r in records
    ]
