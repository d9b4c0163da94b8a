"""Build a candidate model from a team's approved rows, and compare it with the active one."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from scipy.stats import binom

from triage_bot.classifier.binding import Binding, Lesson
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.learning import heads
from triage_bot.classifier.learning.registry import Comparison, ModelInfo, text_key
from triage_bot.classifier.model import Model, by_lane
from triage_bot.classifier.progress import say
from triage_bot.classifier.readers import Reading
from triage_bot.classifier.rows import Row
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config

Readings = list[tuple[str, list[Row], Reading]]
"""For each lane and question: the question, the rows that answer it, and a model's reading of them."""
Guesses = dict[str, dict[str, str]]
"""The most probable option, by row and then by question."""


def train(config: Config, home: Path, rows: Sequence[Row], full: bool = False) -> ModelInfo:
    """Add a model to the registry, with its thresholds measured. It answers nothing until it is activated."""
    active = Classifier(config, home, bulk=True)
    current, usable = active.model, _usable(rows, config)
    with tempfile.TemporaryDirectory() as scratch:
        base, tuned_on = current, current.info.tuned_on if current.info else []
        if full:
            tuned_on = _tune_encoder(current, config, usable, adapter := Path(scratch, "english.safetensors"))
            base = Model(config, active.registry, current.version, bulk=True, adapter=adapter)
        say(f"Refitting the heads on {len(usable):,} rows...")
        bindings = {name: _to_teach(name, binding, usable) for name, binding in base.bindings.items()}
        readings = _read(base, bindings, usable)
        lessons, left_out = _refit(bindings, readings)
        left_out |= {key: {} for key in tuned_on}  # the encoder has seen these, so they cannot be left out
        alike = not full and all(bindings[name].prompt == b.prompt for name, b in current.bindings.items())
        before = _guesses(current, readings if alike else _read(current, current.bindings, usable))
        info = ModelInfo(
            created=datetime.now(UTC),
            comparison=_compare(usable, before, left_out, current.version),
            lessons={name: (lesson.prompt, lesson.options) for name, lesson in lessons.items()},
            renames_seen=len(current.renames.root),
            held_out=left_out,
            tuned_on=tuned_on,
        )
        info = active.registry.add(info, lessons, base.own_adapter)
    Classifier(config, home, info.version, bulk=True).thresholds()
    return info


def _usable(rows: Sequence[Row], config: Config) -> list[Row]:
    """One cleaned row for each text, under its `text_key`, so that a repeat cannot stand on both sides of a fold."""
    merged: dict[str, Row] = {}
    for row in rows:
        labels = {q: o for q, o in row.labels.items() if config.has(q, o)}
        if labels and row.text.strip():
            key = text_key(row.text)
            merged.setdefault(key, Row(key, clean(row.text), {})).labels.update(labels)
    candidates = list(merged.values())
    lanes = by_lane({index: row.text for index, row in enumerate(candidates)})
    if usable := [candidates[index] for lane, indices in lanes if lane for index in indices]:
        return usable
    raise TriageError(
        "There is nothing to learn from. Approve some corrections first, or give labelled rows with --file."
    )


def _tune_encoder(current: Model, config: Config, rows: list[Row], path: Path) -> list[str]:
    """Tune on the bank and four fifths of the rows, which are returned by key; the other fifth judges the result."""
    from triage_bot.classifier.learning.tuning import tune

    taught = random.Random(0).sample(rows, max(1, len(rows) * 4 // 5))
    known = current.readers["english"].adapter.heads
    shipped_names = {
        (name, today): (binding.head, old)
        for name, binding in current.bindings.items()
        if binding.head
        for old, today in zip(known[binding.head].options, binding.head_options, strict=True)
    }
    renamed = [
        replace(row, labels=dict(shipped_names[label] for label in row.labels.items() if label in shipped_names))
        for row in taught
    ]
    tune("english", config.model, path, [row for row in renamed if row.labels])
    return [row.id for row in taught]


def _to_teach(name: str, binding: Binding, rows: list[Row]) -> Binding:
    """Once every option has rows, the question no longer needs the slow second opinion."""
    if binding.head or not set(binding.options) <= {row.labels.get(name) for row in rows}:
        return binding
    return replace(binding, prompt=binding.prompt.model_copy(update={"reranked": False}))


def _read(model: Model, bindings: dict[str, Binding], rows: list[Row]) -> Readings:
    parts = []
    for lane, indices in by_lane({index: row.text for index, row in enumerate(rows)}):
        mine = [rows[index] for index in indices]
        asked = {name: binding for name, binding in bindings.items() if any(name in row.labels for row in mine)}
        for name, reading in model.readers[lane or "english"].read([row.text for row in mine], asked).items():
            labelled = np.flatnonzero([name in row.labels for row in mine])
            parts.append((name, [mine[index] for index in labelled], reading.take(labelled)))
    return parts


def _refit(bindings: dict[str, Binding], readings: Readings) -> tuple[dict[str, Lesson], Guesses]:
    lessons: dict[str, Lesson] = {}
    left_out: Guesses = defaultdict(dict)
    for name, rows, reading in readings:
        binding = bindings[name]
        targets = np.array([binding.options.index(row.labels[name]) for row in rows])
        pull, predicted = heads.cross_validate(reading, targets)
        prompt = binding.prompt.model_copy(update={"phrases": {}})
        lesson = lessons.setdefault(name, Lesson(prompt, binding.options, {}))
        lesson.weights.update(heads.fit(reading, targets, pull))
        for row, best in zip(rows, predicted.argmax(1), strict=True):
            left_out[row.id][name] = binding.options[best]
            lesson.prompt.phrases[row.labels[name]] = binding.prompt.phrases[row.labels[name]]
    return lessons, dict(left_out)


def _guesses(model: Model, readings: Readings) -> Guesses:
    """On a row that it has learned from, a model is judged by what it said when that row was left out."""
    guesses: Guesses = defaultdict(dict)
    for name, rows, reading in readings:
        binding = model.bindings[name]
        for row, best in zip(rows, reading.probabilities(binding.weights).argmax(1), strict=True):
            guesses[row.id][name] = binding.options[best]
    if model.info:
        later = model.renames.since(model.info.renames_seen)
        for key, said in model.info.held_out.items():
            guesses[key] |= later.labels(said)
        guesses |= {key: {} for key in model.info.tuned_on}
    return guesses


def _compare(rows: list[Row], before: Guesses, after: Guesses, against: str) -> Comparison:
    outcomes = [
        (before[row.id][name] == label, after[row.id][name] == label)
        for row in rows
        for name, label in row.labels.items()
        if name in before[row.id] and name in after[row.id]
    ]
    fixes, breaks = outcomes.count((False, True)), outcomes.count((True, False))
    p_worse = float(binom.cdf(fixes, fixes + breaks, 0.5))
    return Comparison(against=against, labels=len(outcomes), fixes=fixes, breaks=breaks, p_worse=p_worse)
