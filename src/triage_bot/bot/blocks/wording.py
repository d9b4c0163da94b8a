"""Answers in words, as mrkdwn. A confident "normal" or "no" goes unsaid; an unsure answer never looks like one."""

from collections.abc import Mapping

from triage_bot.bot.blocks.kit import dotted, escape, percent
from triage_bot.classifier.answers import Answer
from triage_bot.classifier.policy import decide
from triage_bot.config.questions import Choice, Noul, words
from triage_bot.config.settings import Config

TORN = 0.2  # a runner-up this likely is a real rival
UNSUPPORTED = "The model does not read this language, so it makes no guess."


def team_name(team: str) -> str:
    """Also for a team that has left the config."""
    return escape(words(team))


def promise(config: Config) -> str:
    return f"at most {100 * config.model.budget:g}% wrong"


def finding(config: Config, name: str, option: str) -> str:
    question = config.questions[name]
    if isinstance(question, Noul):
        return escape(config.title(name) if option == "true" else f"{config.title(name)}: no")
    titled = isinstance(question, Choice) and name != config.policy.route_by
    return escape(f"{config.title(name)}: {question.name(option)}" if titled else question.name(option))


def flags(config: Config, answers: Mapping[str, Answer], given: Mapping[str, str], in_replies: list[str]) -> list[str]:
    """What stands out, in the order of the questions. A person's label outranks the model's answer."""
    verdict, found = decide(answers, config), []
    for name, question in config.questions.items():
        rule = config.alerts.when.get(name)
        shown = given.get(name, verdict.flags.get(name))
        alerted = rule and name in verdict.alerts and name not in given and shown != rule.option
        notable = shown and (isinstance(question, Choice) or question.value(shown))
        if rule and alerted:
            found.append(escape(rule.words))
        elif shown and notable and name != config.policy.route_by:
            found.append(finding(config, name, shown))
        if rule and name in in_replies:
            found.append(f"{escape(rule.words)} (in a reply)")
    return found


def suggestion(config: Config, answers: Mapping[str, Answer]) -> str | None:
    if not config.teams:
        return None
    team = decide(answers, config).team
    return f"{team_name(team)}?" if team else "Pick a team"


def numbers(config: Config, answers: Mapping[str, Answer], given: Mapping[str, str]) -> str:
    """The one grey line."""
    if is_unsupported(answers):
        return UNSUPPORTED
    verdict, parts, unsure, unmeasured = decide(answers, config), [], [], []
    for name, answer in answers.items():
        ranked = ranking(answer)
        chances = [f"{finding(config, name, option)} {percent(p)}" for option, p in ranked]
        if name in given and name != config.policy.route_by:
            continue
        if answer.abstained == "not_qualified":
            unmeasured.append(chances[0])
        elif name == config.policy.route_by and answer.decided:
            parts += chances[: 2 if ranked[1][1] >= 0.01 else 1]
        elif name == config.policy.route_by:
            parts.append(f"{'Torn' if ranked[1][1] >= TORN else 'Unsure'}: {', '.join(chances[:2])}")
        elif answer.abstained:
            unsure.append(escape(config.title(name)).lower())
        elif name in verdict.flags:
            parts.append(chances[0])
    return dotted(
        *parts,
        f"unsure: {', '.join(unsure)}" if unsure else None,
        f"best guess, unmeasured: {', '.join(unmeasured)}" if unmeasured else None,
    )


def is_unsupported(answers: Mapping[str, Answer]) -> bool:
    return any(answer.abstained == "unsupported_language" for answer in answers.values())


def ranking(answer: Answer) -> list[tuple[str, float]]:
    return sorted(answer.distribution.items(), key=lambda pair: (-pair[1], pair[0]))
