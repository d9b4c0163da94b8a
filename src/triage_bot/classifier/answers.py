"""The answer contract. Nothing that fails these checks reaches a policy, a card or a caller."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from triage_bot.config.questions import Choice, Question, Score, Strict, Value

Probability = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Abstention = Literal["below_threshold", "not_qualified", "unsupported_language"]


class BaseAnswer(Strict):
    type: str
    confidence: Probability
    decision: Value | None
    abstained: Abstention | None
    certified: bool

    @property
    def distribution(self) -> dict[str, float]:
        """The probability of each option, by identifier."""
        raise NotImplementedError

    @property
    def best(self) -> str:
        return most_probable(self.distribution)

    @property
    def decided(self) -> str | None:
        """The decided option's identifier."""
        return None if self.abstained else self.best

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not math.isclose(sum(self.distribution.values()), 1, abs_tol=1e-3):
            raise ValueError("the probabilities do not sum to one")
        if (self.decision is None) == (self.abstained is None):
            raise ValueError("an answer either decides or abstains")
        return self


class _Spread(BaseAnswer):
    probabilities: dict[str, Probability]

    @property
    def distribution(self) -> dict[str, float]:
        return self.probabilities


class ChoiceAnswer(_Spread):
    type: Literal["choice"] = "choice"
    choice: str


class ScoreAnswer(_Spread):
    type: Literal["score"] = "score"
    score: float
    legend: dict[str, str]


class NoulAnswer(BaseAnswer):
    type: Literal["noul"] = "noul"
    noul: Probability

    @property
    def distribution(self) -> dict[str, float]:
        return {"false": round(1 - self.noul, 6), "true": self.noul}


Answer = Annotated[ChoiceAnswer | ScoreAnswer | NoulAnswer, Field(discriminator="type")]


class Usage(Strict):
    input_tokens: int
    output_tokens: int = 0


class Result(BaseModel):
    """Every answer about one text."""

    id: str | int | None = None
    model: str
    usage: Usage
    answers: dict[str, Answer]


def most_probable(distribution: Mapping[str, float]) -> str:
    """Ties go to the first identifier in the alphabet, so the order of options never matters."""
    return min(distribution, key=lambda option: (-distribution[option], option))


def make_answer(
    question: Question, distribution: Mapping[str, float], abstained: Abstention | None, certified: bool = False
) -> Answer:
    if list(distribution) != question.options:
        raise ValueError("the probabilities do not cover exactly the declared options")
    best = most_probable(distribution)
    shared = {"decision": None if abstained else question.value(best), "abstained": abstained, "certified": certified}
    if not isinstance(question, Choice | Score):
        return NoulAnswer.model_validate({"noul": distribution["true"], "confidence": distribution[best], **shared})
    entropy = -math.fsum(p * math.log(p) for p in distribution.values() if p > 0) / math.log(len(distribution))
    spread = {"probabilities": distribution, "confidence": round(max(0.0, 1 - entropy), 6), **shared}
    if isinstance(question, Choice):
        return ChoiceAnswer.model_validate({"choice": best, **spread})
    score = round(sum(int(level) * p for level, p in distribution.items()), 6)
    return ScoreAnswer.model_validate({"score": score, "legend": question.descriptions, **spread})
