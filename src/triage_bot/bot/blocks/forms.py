"""Modals, and reading what was entered in them."""

from collections.abc import Mapping

from triage_bot.bot.blocks import kit
from triage_bot.bot.blocks.ids import Form
from triage_bot.bot.blocks.kit import Json
from triage_bot.bot.cases import Case
from triage_bot.config.settings import Config

QUESTION = "question:"
REASON = "reason"
ANSWER = "answer"
REASON_LIMIT = 500


def label_fields(config: Config, given: Mapping[str, str]) -> list[Json]:
    """One menu a question, empty unless a person filled it: a guess left standing would pass for a human's label."""
    return [_question(config, name, given.get(name), optional=True) for name in config.questions]


def edit_labels(case: Case, who: str) -> Json:
    earlier = case.label_by(who)
    reason: Json = {"type": "plain_text_input", "action_id": ANSWER, "max_length": REASON_LIMIT}
    if earlier and earlier.reason:
        reason["initial_value"] = earlier.reason
    blocks = [
        *_quoted(case),
        kit.context("Answer only what you are sure of. What you leave empty stays unlabelled."),
        *label_fields(case.config, earlier.labels if earlier else {}),
        kit.field(REASON, "Reason", reason),
    ]
    return kit.form("Edit labels", blocks, Form.LABELS, "Save", str(case.request.id))


def pick_team(case: Case, form: Form) -> Json:
    title, note = {
        Form.WRONG_TEAM: ("Wrong team", "The handoff moves to the team you pick, and your pick is kept as a label."),
        Form.ROUTE_ONLY: ("Route without teaching", "For an exception that the model should not learn from."),
    }[form]
    team = _question(case.config, case.config.policy.route_by or "", None, optional=False)
    return kit.form(title, [*_quoted(case), team, kit.context(note)], form, "Send", str(case.request.id))


def given_in(view: Json) -> dict[str, str]:
    return {
        block.removeprefix(QUESTION): entry[ANSWER]["selected_option"]["value"]
        for block, entry in view["state"]["values"].items()
        if block.startswith(QUESTION) and entry[ANSWER].get("selected_option")
    }


def reason_in(view: Json) -> str | None:
    return (view["state"]["values"].get(REASON, {}).get(ANSWER, {}).get("value") or "").strip() or None


def _question(config: Config, name: str, initial: str | None, *, optional: bool) -> Json:
    question = config.questions[name]
    options = [kit.option(question.name(option), option) for option in question.options]
    menu = kit.select("Not answered" if optional else "Pick one", ANSWER, options, initial)
    return kit.field(QUESTION + name, config.title(name), menu, optional=optional)


def _quoted(case: Case) -> list[Json]:
    return [kit.quote(case.text, limit=2000, lines=20)] if case.text else []
