"""A request together with everything known about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from triage_bot.bot.store import Database, alerts, labels, messages, requests
from triage_bot.bot.store.alerts import Alert
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.messages import Message
from triage_bot.bot.store.requests import Request, State
from triage_bot.classifier.answers import Answer
from triage_bot.classifier.policy import Verdict, decide
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config

_ANSWERS = TypeAdapter(dict[str, Answer])


def answers_of(prediction: Mapping[str, Any] | None, config: Config) -> dict[str, Answer]:
    """A stored prediction, less the answers whose question or options have left the config since."""
    return {
        name: answer
        for name, answer in _ANSWERS.validate_python(prediction or {}).items()
        if name in config.questions and set(answer.distribution) <= set(config.questions[name].options)
    }


def text_of(parts: list[Message]) -> str:
    return "\n".join(message.text for message in parts if message.text)


@dataclass(frozen=True)
class Case:
    config: Config
    request: Request
    messages: list[Message]
    labels: list[Label]
    alerts: list[Alert]

    @property
    def text(self) -> str:
        return text_of(self.messages)

    @cached_property
    def answers(self) -> dict[str, Answer]:
        return answers_of(self.request.prediction, self.config)

    @cached_property
    def verdict(self) -> Verdict:
        return decide(self.answers, self.config)

    @property
    def given(self) -> dict[str, str]:
        """What people said, by question; the latest word counts."""
        return {
            name: option
            for label in self.labels
            if label.status != "rejected"
            for name, option in label.labels.items()
            if self.config.has(name, option)
        }

    @property
    def reply_alerts(self) -> list[str]:
        raised = {alert.question for alert in self.alerts if alert.reply_ts}
        return [name for name in self.config.alerts.when if name in raised]

    @property
    def is_blocker(self) -> bool:
        """A person's label outranks the model's alert."""
        return any(
            name in self.reply_alerts
            or (self.given[name] == rule.option if name in self.given else name in self.verdict.alerts)
            for name, rule in self.config.alerts.when.items()
            if rule.blocker
        )

    def label_by(self, who: str) -> Label | None:
        return next((label for label in self.labels if label.who == who), None)


def load(db: Database, config: Config, request: int) -> Case | None:
    """None once its messages are deleted."""
    found = requests.get(db, request)
    if not found or found.state == State.DELETED or not (parts := messages.of_request(db, request)):
        return None
    return Case(config, found, parts, labels.of_request(db, request), alerts.of_request(db, request))


def require(db: Database, config: Config, request: int) -> Case:
    if not (case := load(db, config, request)):
        raise TriageError("That message has been deleted, so there is nothing left to do.")
    return case


def open_cases(db: Database, config: Config, state: State, limit: int) -> tuple[int, list[Case]]:
    """How many requests are in a state, and the newest of them."""
    cases = [load(db, config, request.id) for request in requests.newest(db, state, limit)]
    return requests.count(db, state), [case for case in cases if case]
