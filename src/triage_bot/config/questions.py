"""Typed questions.

Every question is a list of options with string identifiers: a choice's names, a score's level numbers, and "false" and
"true" for a noul. Code works with those identifiers; `value` and `option` convert to and from what people write.
"""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

MAX_OPTIONS = 100  # what a Slack menu holds
MAX_LEVELS = 10
MAX_QUESTIONS = 20

QuestionId = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,64}$")]
OptionId = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=75)]
Wording = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Value = bool | int | str


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def words(identifier: str) -> str:
    """`card_arrival` as "Card arrival"."""
    spaced = identifier.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def folded(value: object) -> str:
    """One form for the ways in which people write a name. A leading minus stays, since -1 is not 1."""
    return re.sub(r"(?!^-)[\s_-]+", " ", str(value).casefold().strip()).strip()


class BaseQuestion(Strict):
    instructions: Wording = ""
    label: Annotated[str, StringConstraints(max_length=60)] = ""
    """What cards call the question; for a noul, the words of a "yes"."""

    @property
    def descriptions(self) -> dict[str, str]:
        """Each option's description by its identifier, in declared order."""
        raise NotImplementedError

    @property
    def options(self) -> list[str]:
        return list(self.descriptions)

    def name(self, option: str) -> str:
        """The option as people read it."""
        return words(option)

    def value(self, option: str) -> Value:
        """The option as a labelled row or a decision holds it."""
        return option

    def spellings(self, option: str) -> list[str]:
        return [option]

    def namesake(self, option: str) -> str | None:
        """Another option that goes by this one's identifier, as on a scale whose levels are called 1 to 5."""
        return None

    def option(self, value: object) -> str:
        """The option that a person or a file means by `value`, whatever its letter case."""
        if value in self.options:
            return str(value)
        for option in self.options:
            if folded(value) in map(folded, self.spellings(option)):
                return option
        raise ValueError(f"{str(value)[:80]!r} is not one of {', '.join(self.options)}")


class Choice(BaseQuestion):
    type: Literal["choice"] = "choice"
    criteria: Annotated[dict[OptionId, Wording], Field(min_length=2, max_length=MAX_OPTIONS)]

    @field_validator("criteria")
    @classmethod
    def _distinct(cls, criteria: dict[str, str]) -> dict[str, str]:
        if len(set(map(folded, criteria))) < len(criteria):
            raise ValueError("two options differ only in letter case or punctuation; rename one")
        return criteria

    @property
    def descriptions(self) -> dict[str, str]:
        return self.criteria


class Score(BaseQuestion):
    type: Literal["score"] = "score"
    criteria: Annotated[list[Annotated[Wording, Field(min_length=1)]], Field(min_length=2, max_length=MAX_LEVELS)]

    @property
    def descriptions(self) -> dict[str, str]:
        return {str(level): description for level, description in enumerate(self.criteria)}

    def name(self, option: str) -> str:
        return words(self.criteria[int(option)].partition(":")[0][:75])

    def value(self, option: str) -> Value:
        return int(option)

    def spellings(self, option: str) -> list[str]:
        """A level goes by "level 2" unless that is some level's own name."""
        name, spelled = self.name(option), f"level {option}"
        taken = any(folded(self.name(level)) == spelled for level in self.options)
        return [option, f"{option}.0", *([] if taken else [spelled]), *([] if name.isdigit() else [name])]

    def namesake(self, option: str) -> str | None:
        return next((level for level in self.options if self.name(level) == option != level), None)


class Noul(BaseQuestion):
    type: Literal["noul"] = "noul"
    criteria: dict[Literal["true", "false"], Wording] = {}

    @property
    def descriptions(self) -> dict[str, str]:
        return {"false": self.criteria.get("false", ""), "true": self.criteria.get("true", "")}

    def name(self, option: str) -> str:
        return "Yes" if option == "true" else "No"

    def value(self, option: str) -> Value:
        return option == "true"

    def spellings(self, option: str) -> list[str]:
        return ["true", "yes", "y", "1", "1.0"] if option == "true" else ["false", "no", "n", "0", "0.0"]


Question = Annotated[Choice | Score | Noul, Field(discriminator="type")]
Questions = Annotated[dict[QuestionId, Question], Field(min_length=1, max_length=MAX_QUESTIONS)]
