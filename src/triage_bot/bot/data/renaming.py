"""Carrying what is stored, and what the models know, over to a question's or an option's new name."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from triage_bot.bot import cases, labelling
from triage_bot.bot.data.home import alone_in
from triage_bot.bot.store import Database, labels, names, open_database, transaction
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.requests import Request
from triage_bot.classifier.answers import Abstention, make_answer, most_probable
from triage_bot.classifier.learning.registry import Registry
from triage_bot.classifier.renames import Renames
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import Choice
from triage_bot.config.settings import Config, load_config

Prediction = dict[str, Any]


@dataclass(frozen=True)
class Name:
    question: str
    option: str

    @classmethod
    def parse(cls, name: str) -> "Name":
        question, _, option = name.partition(".")
        return cls(question, option)

    def is_in(self, config: Config) -> bool:
        return self.question in config.questions and self.option in ("", *config.questions[self.question].options)

    def __str__(self) -> str:
        return f"{self.question}.{self.option}" if self.option else self.question


def rename(config: Config, home: Path, old_name: str, new_name: str) -> int:
    """How many labels changed. Both steps do nothing the second time, so an interrupted rename can be run again."""
    old, new, registry = Name.parse(old_name), Name.parse(new_name), Registry(home)
    _check_names(config, old, new)
    with alone_in(home, f"The bot is running on {home}. Stop it, then rename."), open_database(home) as db:
        if (str(old), str(new)) not in registry.renames().root:
            _check_type(config, old, new, _type_of(db, config, registry, old))
        registry.rename(str(old), str(new))
        with transaction(db):
            return _rename_stored(db, config, old, new)


def _check_names(config: Config, old: Name, new: Name) -> None:
    if bool(old.option) != bool(new.option) or (old.option and old.question != new.question):
        raise TriageError(
            "Give two questions (OLD NEW) or two options of one question (QUESTION.OLD QUESTION.NEW). "
            "To change both, rename the question first."
        )
    if not new.is_in(config):
        raise TriageError(f"{new} is not in the config. Put the new name there first, and pass the file with --config.")
    if old.is_in(config):
        raise TriageError(f"{old} is still in the config. Take it out first.")


def _check_type(config: Config, old: Name, new: Name, was: str | None) -> None:
    if not was:
        raise TriageError(f"No label, request or model knows {old}, so there is nothing to rename. Check its spelling.")
    if was != (now := config.questions[new.question].type):
        raise TriageError(
            f"{old} was a {was} and {new} is a {now}, so its labels cannot carry over. "
            f'Give both one type, or add "{old}" to retired = [...] under [labels].'
        )


def _type_of(db: Database, config: Config, registry: Registry, old: Name) -> str | None:
    """The config no longer says, so it comes from whatever still knows the name."""
    for kind, options in _traces(db, registry, old):
        if not old.option or old.option in options:
            return kind
    routed = old.question == config.policy.route_by and names.has_team(db, old.option)
    return "choice" if routed else None


def _traces(db: Database, registry: Registry, old: Name) -> Iterator[tuple[str, list[str]]]:
    """The question's type and options, as predictions, models, labels and the shipped model remember them."""
    for _, prediction in names.predictions_naming(db, old.option or old.question):
        if answer := prediction.get(old.question):
            yield answer["type"], list(answer.get("probabilities", []))
    renames = registry.renames()
    for info in registry.models():
        later = renames.since(info.renames_seen)
        for name, (prompt, options) in info.lessons.items():
            if later.question(name) == old.question:
                yield prompt.type, [later.option(name, option) for option in options]
    if given := [option for name, option in names.answers_given(db, usable=False) if name == old.question]:
        yield "noul" if set(given) <= {"true", "false"} else "score" if "".join(given).isdigit() else "choice", given
    for name, question in load_config(None).questions.items():
        if renames.question(name) == old.question:
            yield question.type, [renames.option(name, option) for option in question.options]


def _rename_stored(db: Database, config: Config, old: Name, new: Name) -> int:
    renames, word, changed = Renames([(str(old), str(new))]), old.option or old.question, 0
    for label in names.labels_naming(db, word):
        kept = {name: option for name, option in label.labels.items() if name == new.question != old.question}
        given = renames.labels(label.labels) | kept
        prediction = label.prediction and _renamed(label.prediction, old, new)
        if (given, prediction) == (label.labels, label.prediction):
            continue
        agreed = label.request and labelling.kind_of(given, cases.answers_of(prediction, config)) == "confirmation"
        Label.update(db, label.id, prediction=prediction, kind="confirmation" if agreed else label.kind)
        if given != label.labels:
            labels.change(db, label.id, "renamed", "rename", labels=given)
            changed += 1
    for request, earlier in names.predictions_naming(db, word):
        Request.update(db, request, prediction=_renamed(earlier, old, new))
    names.forget_undo(db)  # it could bring the old name back
    if not old.option:
        names.rename_question(db, old.question, new.question)
    elif old.question == config.policy.route_by:
        names.rename_team(db, old.option, new.option)
    return changed


def _renamed(prediction: Prediction, old: Name, new: Name) -> Prediction:
    answer = prediction.get(old.question)
    rest = {name: each for name, each in prediction.items() if name != old.question}
    if not answer or (old.option and old.option not in answer.get("probabilities", {})):
        return prediction
    if not old.option:
        return {new.question: answer} | rest
    merged = defaultdict[str, float](float)
    for option, probability in answer["probabilities"].items():
        merged[new.option if option == old.option else option] += probability
    if answer["type"] != "choice" or len(merged) < 2:
        return rest  # an answer on another scale, or with one option, says nothing today
    shares = {option: min(round(probability, 6), 1) for option, probability in merged.items()}
    stands = most_probable(shares) == (new.option if answer["choice"] == old.option else answer["choice"])
    abstained: Abstention | None = answer["abstained"] or (None if stands else "below_threshold")
    carried = make_answer(Choice(criteria=dict.fromkeys(shares, "")), shares, abstained, answer["certified"] and stands)
    return prediction | {old.question: carried.model_dump(mode="json")}
