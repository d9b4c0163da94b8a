"""One model: encoders, heads and a schema, giving probabilities. Whether to decide is the engine's business."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from triage_bot.classifier.binding import Binding, Lesson, bind
from triage_bot.classifier.encoders.adapter import Adapter, shipped_adapter
from triage_bot.classifier.encoders.runtime import Runtime
from triage_bot.classifier.files import file_hash, fingerprint
from triage_bot.classifier.languages import Lane, lane_of
from triage_bot.classifier.learning.registry import SHIPPED, Registry
from triage_bot.classifier.readers import Readers
from triage_bot.config.settings import Config

LANES: tuple[Lane, ...] = get_args(Lane)
_RECIPE = [
    file_hash(Path(__file__).parent / name)
    for name in ("cleaning.py", "languages.py", "prompts.py", "readers.py", "bank/english-validation.jsonl")
]


class Model:
    def __init__(
        self, config: Config, registry: Registry, version: str, bulk: bool, adapter: Path | None = None
    ) -> None:
        """`adapter` replaces the English encoder, for one that is not in the registry yet."""
        self.version = version
        self.info = None if version == SHIPPED else registry.info(version)
        self.renames = registry.renames()
        lessons: dict[str, Lesson] = registry.lessons(self.info) if self.info else {}
        self.own_adapter = adapter or (registry.adapter_path(version) if self.info and self.info.tuned_on else None)

        paths = {lane: shipped_adapter(lane) for lane in LANES}
        paths["english"] = self.own_adapter or paths["english"]
        runtime = partial(Runtime, settings=config.model, bulk=bulk)
        entailment = runtime("entailment", None)
        self.readers: dict[Lane, Readers] = {}
        for lane in LANES:
            tuning = Adapter(paths[lane])
            self.readers[lane] = Readers(lane, tuning, runtime(lane, tuning), runtime(lane, None), entailment)

        heads = self.readers["english"].adapter.heads
        later = self.renames.since(self.info.renames_seen if self.info else 0)
        self.bindings = {
            name: bind(name, q, heads, self.renames, lessons, later) for name, q in config.questions.items()
        }
        self.hash = fingerprint(
            _RECIPE,
            {name: binding.identity() for name, binding in self.bindings.items()},
            [sorted(runtime.hash for runtime in self.runtimes(lane)) for lane in LANES],
            self.info and file_hash(registry.heads_path(version)),
        )

    def runtimes(self, lane: Lane, bindings: Mapping[str, Binding] | None = None) -> set[Runtime]:
        needed = (bindings or self.bindings).values()
        return {runtime for binding in needed for runtime in self.readers[lane].runtimes(binding)}

    def probabilities(
        self, texts: Sequence[str], lane: Lane, bindings: Mapping[str, Binding], remember: bool = False
    ) -> dict[str, np.ndarray]:
        """By question, [texts, the binding's options]. Rounded here, so that thresholds meet what callers see."""
        readings = self.readers[lane].read(texts, bindings, remember)
        return {name: reading.probabilities(bindings[name].weights).round(6) for name, reading in readings.items()}


def by_lane(texts: Mapping[int, str]) -> Iterator[tuple[Lane | None, list[int]]]:
    """The keys of cleaned texts, grouped by who may read them."""
    groups = defaultdict(list)
    for key, text in texts.items():
        groups[lane_of(text)].append(key)
    return iter(groups.items())
