"""The decision policy: answers in; a team, flags or "ask a person" out."""

from collections.abc import Mapping
from dataclasses import dataclass

from triage_bot.classifier.answers import Answer, ChoiceAnswer
from triage_bot.config.settings import Config


@dataclass(frozen=True)
class Verdict:
    team: str | None
    """None asks a person."""
    flags: dict[str, str]
    """Decided options worth showing, by question: any but a score's lowest level and a noul's "no"."""
    alerts: list[str]
    """The questions whose alert level is reached, decided or not."""
    quiet: bool
    """Decided as needing nobody."""


def decide(answers: Mapping[str, Answer], config: Config) -> Verdict:
    route_by = config.policy.route_by
    team = answers[route_by].decided if route_by and route_by in answers else None
    others = {name: answers[name] for name in config.questions if name in answers and name != route_by}
    flags = {
        name: answer.best
        for name, answer in others.items()
        if answer.decided and (isinstance(answer, ChoiceAnswer) or answer.decision)
    }
    unsure = any(answer.abstained for answer in others.values())
    alerts = [
        name
        for name, rule in config.alerts.when.items()
        if name in answers
        and answers[name].abstained != "unsupported_language"
        and answers[name].distribution.get(rule.option, 0) >= rule.level
    ]
    quiet = team is not None and team == config.policy.quiet and not (flags or unsure or alerts)
    return Verdict(team, flags, alerts, quiet)
