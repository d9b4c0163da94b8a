"""The classifier that every interface calls: a model, its thresholds, and validated answers."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from triage_bot.classifier.answers import Abstention, Answer, Result, Usage, make_answer, most_probable
from triage_bot.classifier.bank import bank_path
from triage_bot.classifier.binding import Binding, unbound
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.files import build_once, cache_path, file_hash, fingerprint
from triage_bot.classifier.languages import Lane, lane_of
from triage_bot.classifier.learning.registry import Registry
from triage_bot.classifier.model import Model, by_lane
from triage_bot.config.errors import TriageError, explain
from triage_bot.config.questions import Question, Score
from triage_bot.config.settings import Config

Thresholds = dict[str, dict[str, float]]
"""By question, then option. An option that is absent never decides."""

UNMEASURED_GATE = 0.9  # where blind checks test an option that has no threshold yet


class Classifier:
    """Safe to call from several threads. Making one is quick; encoders load on first need, or in `warm`."""

    def __init__(self, config: Config, home: Path, version: str | None = None, bulk: bool = False) -> None:
        """`bulk` favours many texts over the wait for one. The answers are the same."""
        self.config, self.home, self.registry, self._bulk = config, home, Registry(home), bulk
        self._stamp = self.registry.stamp()
        self.model = Model(config, self.registry, version or self.registry.active(), bulk)
        self.hash, self.version = self.model.hash, self.model.version
        self._thresholds: dict[Lane, Thresholds] = {}
        self._certified: dict[str, list[str]] = self.registry.measurement(f"certified-{self.frozen}")

    def classify(self, text: str, questions: Mapping[str, Question] | None = None) -> Result:
        """Answer the configured questions, or those given."""
        [result] = self.classify_many([text], questions)
        if isinstance(result, TriageError):
            raise result
        return result

    def classify_many(
        self, texts: Sequence[str], questions: Mapping[str, Question] | None = None
    ) -> list[Result | TriageError]:
        """A result for each text, or the reason why it has none."""
        results: dict[int, Result | TriageError] = {}
        cleaned = {}
        for index, text in enumerate(texts):
            try:
                cleaned[index] = clean(text)
            except TriageError as error:
                results[index] = error
        for lane, indices in by_lane(cleaned):
            try:
                answered = self._answer([cleaned[i] for i in indices], lane, questions or self.config.questions)
                results.update(zip(indices, answered, strict=True))
            except TriageError as error:
                if len(indices) == len(cleaned):
                    raise
                results.update(dict.fromkeys(indices, error))
        return [results[index] for index in range(len(texts))]

    def unconfigured(self, questions: Mapping[str, Question]) -> list[str]:
        """The questions that match no configured one in identifier, type and options, and are read untrained."""
        return [name for name, question in questions.items() if not _same(question, self.config.questions.get(name))]

    def warm(self, lane: Lane = "english") -> None:
        """Build and load what a lane needs."""
        self._answer(["Hello"], lane, self.config.questions)

    def is_ready(self, text: str, questions: Mapping[str, Question] | None = None) -> bool:
        """False if classifying this may first have to load an encoder, or to download and build one."""
        try:
            lane = lane_of(clean(text)) or "english"
        except TriageError:
            return True
        runtimes = self.model.runtimes(lane, self._bindings(questions or self.config.questions))
        return lane in self._thresholds and all(runtime.loaded for runtime in runtimes)

    def refreshed(self) -> "Classifier":
        """This classifier or, once anyone has changed the active model or its thresholds, a warm new one."""
        if self.registry.stamp() == self._stamp:
            return self
        fresh = Classifier(self.config, self.home, bulk=self._bulk)
        for lane, readers in fresh.model.readers.items():
            if readers.tuned.hash == self.model.readers[lane].tuned.hash:
                fresh.model.readers[lane] = self.model.readers[lane]
        fresh.warm()
        return fresh

    def thresholds(self, lane: Lane = "english") -> Thresholds:
        """Those that `qualify` recorded for this very model, or else those measured on the bank at first use."""
        if lane not in self._thresholds:
            self._thresholds[lane] = self.registry.measurement(f"{lane}-{self._budget_key}") or self._measured(lane)
        return self._thresholds[lane]

    def record_thresholds(self, lane: Lane, thresholds: Thresholds) -> None:
        self._thresholds[lane] = self.thresholds(lane) | thresholds
        self.registry.record(f"{lane}-{self._budget_key}", self._thresholds[lane])
        self._stamp = self.registry.stamp()

    @property
    def frozen(self) -> str:
        """Identifies the model, the budget and any recorded thresholds: what a certificate is about."""
        recorded = [self.registry.measurement(f"{lane}-{self._budget_key}") for lane in self.model.readers]
        return fingerprint(self._budget_key, recorded)

    def record_certified(self, options: Iterable[tuple[str, str]]) -> None:
        """Replace the set of (question, option) whose bound was measured on the team's own messages."""
        certified: dict[str, list[str]] = {}
        for question, option in sorted(options):
            certified.setdefault(question, []).append(option)
        if certified != self._certified:
            self._certified = certified
            self.registry.record(f"certified-{self.frozen}", certified)

    @property
    def _budget_key(self) -> str:
        return fingerprint(self.hash, self.config.model.budget, self.config.model.confidence)

    def _measured(self, lane: Lane) -> Thresholds:
        if not any(binding.head for binding in self.model.bindings.values()):
            return {}

        def measure(folder: Path) -> None:
            from triage_bot.classifier.measuring.qualify import qualify_on_bank

            outcome = qualify_on_bank(self.model, self.config, lane)
            (folder / "thresholds.json").write_text(json.dumps(outcome.thresholds))

        sources = [bank_path(lane, "calibration"), bank_path(lane, "holdout"), *_METHOD]
        key = fingerprint(self._budget_key, [file_hash(path) for path in sources])
        return json.loads((build_once(cache_path(f"thresholds-{key}"), measure) / "thresholds.json").read_bytes())

    def _bindings(self, questions: Mapping[str, Question]) -> dict[str, Binding]:
        new = self.unconfigured(questions)
        return {name: unbound(name, q) if name in new else self.model.bindings[name] for name, q in questions.items()}

    def _answer(self, texts: list[str], lane: Lane | None, questions: Mapping[str, Question]) -> list[Result]:
        reading_lane = lane or "english"
        bindings = self._bindings(questions)
        thresholds = self.thresholds(reading_lane)
        probabilities = self.model.probabilities(texts, reading_lane, bindings)
        counter = self.model.readers[reading_lane].runtimes(next(iter(bindings.values())))[0]

        def answer(name: str, row: int) -> Answer:
            found = dict(zip(bindings[name].options, probabilities[name][row].tolist(), strict=True))
            best = most_probable(found)
            measured = bindings[name] is self.model.bindings.get(name)
            certified = measured and best in self._certified.get(name, [])
            threshold = thresholds.get(name, {}).get(best, UNMEASURED_GATE if certified else None) if measured else None
            abstained: Abstention | None = None
            if lane is None:
                abstained = "unsupported_language"
            elif threshold is None:
                abstained = "not_qualified"
            elif found[best] < threshold:
                abstained = "below_threshold"
            declared = {option: found[option] for option in questions[name].options}
            return make_answer(questions[name], declared, abstained, certified and not abstained)

        try:
            return [
                Result(
                    model=self.hash,
                    usage=Usage(input_tokens=sum(map(len, counter.windows(text)))),
                    answers={name: answer(name, row) for name in questions},
                )
                for row, text in enumerate(texts)
            ]
        except ValidationError as error:
            raise TriageError(f"The model gave an invalid answer ({explain(error)}). Roll it back.") from error


_METHOD = [Path(__file__).parent / "measuring" / name for name in ("thresholds.py", "qualify.py")]


def would_decide(answer: Answer) -> bool:
    """Whether the answer is, or once its option is certified would be, a decision."""
    unmeasured = answer.abstained == "not_qualified" and answer.distribution[answer.best] >= UNMEASURED_GATE
    return answer.abstained is None or unmeasured


def _same(asked: Question, configured: Question | None) -> bool:
    if asked is configured:
        return True
    if configured is None or asked.type != configured.type or set(asked.options) != set(configured.options):
        return False
    if isinstance(asked, Score):
        # Levels may be reworded, but one that has moved makes it another scale.
        places = {configured.name(level): level for level in configured.options}
        return all(places.get(asked.name(level), level) == level for level in asked.options)
    return True
