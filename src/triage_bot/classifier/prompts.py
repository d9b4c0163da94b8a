"""The words that an untuned encoder reads for a question. This file is part of the model's hash."""

import re

from pydantic import BaseModel

from triage_bot.config.questions import Choice, Question, words

_YES_NO = re.compile(
    r"(?P<verb>do|does|did|is|are|was|were|has|have|can|could|will|would|should) "
    r"(?P<subject>(?:the|any|our|their) \S+|this (?:message|text|customer|e-?mail|ticket|request)\b|\S+) "
    r"(?P<rest>.+?)\?*",
    re.IGNORECASE,
)


class Prompt(BaseModel):
    type: str
    instructions: str
    phrases: dict[str, str]
    """By option."""
    reranked: bool
    """Whether entailment gives a second opinion on a choice or a score. It is slow, and rows soon do better."""


def prompt_for(name: str, question: Question) -> Prompt:
    phrases = question.descriptions
    if isinstance(question, Choice):
        phrases = {option: ": ".join(filter(None, [words(option).lower(), text])) for option, text in phrases.items()}
    instructions = question.instructions or words(name)
    return Prompt(type=question.type, instructions=instructions, phrases=phrases, reranked=question.type != "noul")


def wordings(prompt: Prompt, option: str) -> list[str]:
    """Two ways to put an option, whose embeddings are averaged."""
    phrase = prompt.phrases[option]
    return [f"Customer support request: {phrase}", f"{prompt.instructions} {phrase}"]


def topic(prompt: Prompt, option: str) -> str:
    return f"This message is {'about ' if prompt.type == 'choice' else ''}{prompt.phrases[option]}."


def statement(question: str) -> str:
    """A yes/no question as a claim, the form that entailment is trained on: "Is it late?" becomes "It is late"."""
    if not (parts := _YES_NO.fullmatch(question)):
        return question
    verb = "" if parts["verb"].lower() in ("do", "does") else f"{parts['verb'].lower()} "
    return f"{parts['subject'][0].upper()}{parts['subject'][1:]} {verb}{parts['rest']}."
