"""Cleaned texts in; for each question, probabilities before any team's training and the features to train on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from triage_bot.classifier.bank import bank_rows
from triage_bot.classifier.binding import Binding, membership
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.encoders.adapter import Adapter
from triage_bot.classifier.encoders.remembering import remembered
from triage_bot.classifier.encoders.runtime import Runtime
from triage_bot.classifier.maths import softmax, unit
from triage_bot.classifier.prompts import Prompt, statement, topic, wordings

SIMILARITY_SCALE = 25.0
SOFT_SIMILARITY_SCALE = 10.0  # for levels, which are no topics, and where a team's rows should have the say
NEW_OPTION_SIMILARITY = 0.35  # how like a new option's wording a text must be to draw level with the trained options
SHORTLIST = 3
SECOND_OPINION = 0.5  # the weight of entailment beside similarity
YES_OFFSET = 1.0  # entailment asks for proof, so it says yes less often than a person would
USUAL_ROWS = 16


@dataclass(frozen=True)
class Reading:
    """One question about many texts."""

    prior: np.ndarray
    """[texts, options], logits."""
    features: dict[str, np.ndarray]
    """By feature space, [texts, width], each of length one."""

    def probabilities(self, weights: Mapping[str, np.ndarray]) -> np.ndarray:
        logits = self.prior.copy()
        for space in self.features.keys() & weights.keys():
            logits += self.features[space] @ weights[space][:, :-1].T + weights[space][:, -1]
        return softmax(logits)

    def take(self, rows: np.ndarray) -> "Reading":
        return Reading(self.prior[rows], {space: features[rows] for space, features in self.features.items()})


class Readers:
    """The encoders of one lane. None is built or loaded until a question needs it."""

    def __init__(self, lane: str, adapter: Adapter, tuned: Runtime, similarity: Runtime, entailment: Runtime) -> None:
        self.lane, self.adapter = lane, adapter
        self.tuned, self.similarity, self.entailment = tuned, similarity, entailment
        self._embed_phrase = lru_cache(4096)(lambda phrase: self.embed([phrase])[0])
        self._usual_odds = lru_cache(4096)(lambda claim: self.entailed(usual_texts(), claim)[:, 0].mean())

    def runtimes(self, binding: Binding) -> list[Runtime]:
        if binding.head:
            return [self.tuned, self.similarity] if binding.untrained else [self.tuned]
        if binding.prompt.type == "noul":
            return [self.entailment]
        return [self.similarity, self.entailment] if binding.prompt.reranked else [self.similarity]

    def read(self, texts: Sequence[str], bindings: Mapping[str, Binding], remember: bool = False) -> dict[str, Reading]:
        """`remember` keeps the encoders' outputs in the cache folder; it is for the bank, never for customers' text."""
        pooled = cache(lambda: _outputs(self.tuned, texts, remember))
        embeddings = cache(lambda: self.embed(texts, remember))
        readings = {}
        for name, binding in bindings.items():
            if binding.head:
                features = np.stack([self._merge(binding.head, windows) for windows in pooled()])
                readings[name] = self._trained(
                    binding, binding.head, features, embeddings() if binding.untrained else None
                )
            elif binding.prompt.type == "noul":
                readings[name] = self._entailed(binding.prompt, texts)
            else:
                readings[name] = self._similar(binding, texts, embeddings())
        return readings

    def _merge(self, head: str, windows: np.ndarray) -> np.ndarray:
        """One vector for a text of several windows: a flag or a level counts wherever it stands."""
        mine = windows[:, list(self.adapter.heads).index(head)]
        features, attention = mine[:, :-1], mine[:, -1]
        if len(features) == 1:
            return features[0]
        if self.adapter.heads[head].type == "choice":
            return softmax(attention) @ features
        levels = softmax(self.adapter.logits(head, features))
        return features[(levels @ np.arange(levels.shape[1])).argmax()]

    def _trained(self, binding: Binding, head: str, features: np.ndarray, embeddings: np.ndarray | None) -> Reading:
        known = softmax(self.adapter.logits(head, features)) @ membership(binding.head_options, binding.options)
        removed = (1 - known.sum(1, keepdims=True)).clip(0)
        spaces = {f"tuned-{self.adapter.hash[:16]}": unit(features)}  # weights fitted to another adapter do not apply
        if embeddings is None:
            return Reading(np.log(known + removed / len(binding.options)), spaces)
        # New options take a share by their wording, and the trained ones divide the rest as they did before.
        margins = embeddings @ self.targets(binding.prompt, binding.untrained).T - NEW_OPTION_SIMILARITY
        shares = softmax(SIMILARITY_SCALE * np.pad(margins, ((0, 0), (0, 1))))
        new = shares[:, :-1] + shares[:, -1:] * removed * softmax(SIMILARITY_SCALE * margins)
        mixed = shares[:, -1:] * known + new @ membership(binding.untrained, binding.options)
        return Reading(np.log(mixed), spaces | {f"similarity-{self.lane}": embeddings})

    def _similar(self, binding: Binding, texts: Sequence[str], embeddings: np.ndarray) -> Reading:
        prompt = binding.prompt
        similarity = embeddings @ self.targets(prompt, binding.options).T
        claims = [topic(prompt, option) for option in binding.options]
        prior = SOFT_SIMILARITY_SCALE * similarity
        if prompt.reranked and prompt.type == "choice":
            prior = SIMILARITY_SCALE * similarity + SECOND_OPINION * self._reranking(similarity, claims, texts)
        elif prompt.reranked:
            # Some level names are entailed by nearly any text, so each is measured from its usual odds.
            prior += SECOND_OPINION * np.stack([self.entailed(texts, c)[:, 0] - self._usual_odds(c) for c in claims], 1)
        return Reading(prior, {f"similarity-{self.lane}": embeddings})

    def _reranking(self, similarity: np.ndarray, claims: list[str], texts: Sequence[str]) -> np.ndarray:
        """For each text's likeliest options, how much better each is entailed than their average; zero for the rest."""
        shortlists = np.argsort(-similarity, axis=1, kind="stable")[:, :SHORTLIST]
        odds = np.empty(shortlists.shape)
        for option in np.unique(shortlists):
            rows, places = np.nonzero(shortlists == option)
            odds[rows, places] = self.entailed([texts[row] for row in rows.tolist()], claims[option])[:, 0]
        gains = np.zeros_like(similarity)
        np.put_along_axis(gains, shortlists, odds - odds.mean(1, keepdims=True), axis=1)
        return gains

    def embed(self, texts: Sequence[str], remember: bool = False) -> np.ndarray:
        outputs = _outputs(self.similarity, texts, remember)
        return unit(np.stack([windows.mean(0, dtype=np.float64) for windows in outputs]))

    def targets(self, prompt: Prompt, options: list[str]) -> np.ndarray:
        return unit(np.stack([sum(map(self._embed_phrase, wordings(prompt, option))) for option in options]))

    def _entailed(self, prompt: Prompt, texts: Sequence[str]) -> Reading:
        """The question and the description of "true" speak for a yes; that of "false" can only speak against."""
        claims = [statement(prompt.instructions), prompt.phrases["true"]]
        support = np.mean([self.entailed(texts, claim) for claim in claims if claim], axis=0)
        odds = support[:, :1] + YES_OFFSET
        if prompt.phrases["false"]:
            odds = odds - np.logaddexp(0, self.entailed(texts, prompt.phrases["false"])[:, :1])
        return Reading(np.pad(odds, ((0, 0), (1, 0))), {f"entailment-{self.lane}": unit(support[:, 1:])})

    def entailed(self, texts: Sequence[str], claim: str) -> np.ndarray:
        """For each text, the entailment model's output on the window that supports the claim best."""
        outputs = self.entailment.read(texts, claim)
        return np.stack([windows[windows[:, 0].argmax()] for windows in outputs]).astype(np.float64)


@cache
def usual_texts() -> list[str]:
    return [clean(row.text) for row in bank_rows("english", "validation")[:USUAL_ROWS]]


def _outputs(runtime: Runtime, texts: Sequence[str], remember: bool) -> list[np.ndarray]:
    return remembered(runtime, texts) if remember else runtime.read(texts)
