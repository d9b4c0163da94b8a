"""Every probability, and the answers to `/triage`."""

from collections.abc import Mapping

from triage_bot.bot.blocks import kit, wording
from triage_bot.bot.blocks.kit import Json, dotted, escape, percent
from triage_bot.bot.cases import Case
from triage_bot.classifier.answers import Answer, Result
from triage_bot.classifier.engine import Thresholds
from triage_bot.config.settings import Config

MAX_OPTIONS = 12


def details(case: Case, thresholds: Thresholds) -> Json:
    if not case.answers:
        return kit.modal("Details", [kit.section("The model gave no answer for this message.")])
    return kit.modal("Details", _answers(case.config, case.answers, thresholds, case.request.model or ""))


def private_answer(config: Config, text: str, result: Result) -> list[Json]:
    answers = result.answers
    headline = dotted(wording.suggestion(config, answers), *wording.flags(config, answers, {}, []))
    return [
        kit.section(f"*{headline or 'Nothing stands out'}*"),
        kit.quote(text),
        kit.context(dotted(wording.numbers(config, answers, {}), "Only you see this, and nothing was stored.")),
    ]


def asked(question: str, text: str, answer: Answer) -> list[Json]:
    yes = answer.distribution["true"]
    guess = f"Probably {'yes' if answer.best == 'true' else 'no'}: {percent(yes)} for yes"
    note = "Unmeasured: nobody has checked how often the model is right about this question. Nothing was stored."
    if answer.abstained == "unsupported_language":
        guess, note = "No answer", wording.UNSUPPORTED
    return [kit.section(f"{escape(question, 300)}\n*{guess}*"), kit.quote(text), kit.context(note)]


def _answers(config: Config, answers: Mapping[str, Answer], thresholds: Thresholds, model: str) -> list[Json]:
    if wording.is_unsupported(answers):
        return [kit.section(wording.UNSUPPORTED)]
    blocks = []
    for name, answer in answers.items():
        question, ranked = config.questions[name], wording.ranking(answer)
        lines = [f"*{escape(config.title(name))}*: {_standing(config, answer)}"]
        for option, probability in ranked[:MAX_OPTIONS]:
            threshold, rule = thresholds.get(name, {}).get(option), config.alerts.when.get(name)
            decides = None if threshold is None else f"decides from {threshold:.1%}"
            alerts = f"alerts from {rule.level:.0%}" if rule and rule.option == option else None
            lines.append(dotted(f"{escape(question.name(option))} {probability:.1%}", decides, alerts))
        if rest := ranked[MAX_OPTIONS:]:
            lines.append(dotted(*(f"{escape(question.name(option), 16)} {p:.0%}" for option, p in rest)))
        blocks.append(kit.section("\n".join(lines)))
    return [*blocks, kit.context(f"Model {escape(model)}")]


def _standing(config: Config, answer: Answer) -> str:
    if answer.certified:
        return f"decided; {wording.promise(config)} on your own messages"
    return {
        None: "decided; not yet checked on your own messages",
        "below_threshold": "unsure",
    }.get(answer.abstained, "a best guess, unmeasured")
