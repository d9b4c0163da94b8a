"""What is already known about a question: which of its options a trained head covers, and how to word the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from triage_bot.classifier.encoders.adapter import Head
from triage_bot.classifier.prompts import Prompt, prompt_for
from triage_bot.classifier.renames import Renames
from triage_bot.config.questions import Question


@dataclass(frozen=True)
class Lesson:
    """What a team's rows taught about one question."""

    prompt: Prompt
    """The wording that the weights were fitted under, for the options that had rows."""
    options: list[str]
    weights: dict[str, np.ndarray]
    """By feature space, [options, width + 1]: what to add to the logits. The last column is a bias."""


@dataclass(frozen=True)
class Binding:
    options: list[str]
    """In sorted order, so that the declared order cannot matter."""
    prompt: Prompt
    head: str | None = None
    """The adapter's name for the question."""
    head_options: list[str] = field(default_factory=list)
    """Today's name for each of that head's options; some may be gone, and merged ones repeat."""
    weights: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def untrained(self) -> list[str]:
        """The options that the adapter does not know, which are read from their wording."""
        return [option for option in self.options if option not in self.head_options]

    def identity(self) -> object:
        """All of it that can change an answer, bar the weights."""
        read = {option: self.prompt.phrases[option] for option in self.untrained}
        return self.options, self.prompt.type, self.head, self.head_options, read, read and self.prompt.instructions


def unbound(name: str, question: Question) -> Binding:
    """A question that nothing was trained on."""
    return Binding(sorted(question.options), prompt_for(name, question))


def bind(
    name: str,
    question: Question,
    heads: Mapping[str, Head],
    renames: Renames,
    lessons: Mapping[str, Lesson],
    lesson_renames: Renames,
) -> Binding:
    binding = unbound(name, question)
    prompt, head, head_options, weights = binding.prompt, None, [], {}
    for old, known in heads.items():
        today = [renames.option(old, option) for option in known.options]
        if renames.question(old) == name and _fits(question, known.type, today):
            head, head_options = old, today
    for old, lesson in lessons.items():
        today = [lesson_renames.option(old, option) for option in lesson.options]
        if lesson_renames.question(old) == name and _fits(question, lesson.prompt.type, today):
            taught = {lesson_renames.option(old, option): phrase for option, phrase in lesson.prompt.phrases.items()}
            phrases = {option: taught.get(option, phrase) for option, phrase in prompt.phrases.items()}
            prompt = lesson.prompt.model_copy(update={"phrases": phrases})
            sources = membership(today, binding.options).T
            weights = {
                space: sources @ w / sources.sum(1, keepdims=True).clip(1) for space, w in lesson.weights.items()
            }
    return Binding(binding.options, prompt, head, head_options, weights)


def membership(names: list[str], options: list[str]) -> np.ndarray:
    """[names, options]: 1 where the two are the same."""
    return np.equal.outer(np.array(names, dtype=object), np.array(options, dtype=object)).astype(float)


def _fits(question: Question, kind: str, known: list[str]) -> bool:
    """Levels mean nothing on a scale of another length, and one shared option is no choice to carry over."""
    if kind != question.type:
        return False
    return len(set(known) & set(question.options)) >= 2 if kind == "choice" else set(known) == set(question.options)
