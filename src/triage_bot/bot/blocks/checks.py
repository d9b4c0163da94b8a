"""The blind check, and how near each option is to being trusted. With any config, under 25 blocks."""

from triage_bot.bot.blocks import forms, kit, wording
from triage_bot.bot.blocks.ids import Trust
from triage_bot.bot.blocks.kit import Json, dotted, escape
from triage_bot.bot.trust.sampling import Check
from triage_bot.bot.trust.trials import Trials, plan_of
from triage_bot.classifier.measuring.certification import Trial
from triage_bot.config.questions import words
from triage_bot.config.settings import Config

TITLE = "Blind check"
TEAMS_A_BLOCK = 15
BUTTONS_A_BLOCK = 25
QUESTIONS_A_BLOCK = 2


def invitation(config: Config, waiting: int) -> list[Json]:
    daily = config.labels.blind_per_day
    about = f"Each day, up to {kit.count(daily, 'message')} of the day before, drawn at random. They never train."
    if not daily:
        about = "None are drawn, because `blind_per_day` is 0 under [labels] in the config."
    start = kit.button("Start checking", Trust.START, "start", primary=True) if waiting else None
    return [
        kit.header(f"Blind checks: {f'{waiting:,} waiting' if waiting else 'none waiting'}"),
        kit.section(about, start),
    ]


def form(config: Config, check: Check | None, counted: bool = True) -> Json:
    """Only the text: no prediction, no link to its card, and nobody else's label."""
    late = [] if counted else [kit.context("The last one was checked by someone else or deleted, so it was skipped.")]
    if not check:
        return kit.modal(TITLE, [*late, kit.section("*All done.* More are drawn after midnight UTC.")])
    # Slack carries an answer over to the next view wherever a block's ID stays the same.
    fields = [each | {"block_id": f"{each['block_id']}#{check.request}"} for each in forms.label_fields(config, {})]
    skip = kit.button("Can't tell any", Trust.CANT_TELL, str(check.request))
    asking = [*fields, kit.section(f"{check.left:,} to go. Leave empty what you cannot tell.", skip)]
    blocks = [*kit.fitted([*late, *kit.in_full(f"“{check.text}”")], beside=asking), *asking]
    return kit.form(TITLE, blocks, Trust.FORM, "Next" if check.left > 1 else "Finish", str(check.request))


def given_in(view: Json) -> dict[str, str]:
    return {block.partition("#")[0]: option for block, option in forms.given_in(view).items()}


def progress(config: Config, trials: Trials, automatic: list[str]) -> list[Json]:
    route_by, teams, buttons = config.policy.route_by or "", [], []
    for place, team in enumerate(config.teams):
        trial, note = trials.get((route_by, team), Trial()), None
        if team in automatic:
            note = "*auto-routing is on*"
            buttons.append(kit.button(f"Stop auto-routing {words(team)}", f"{Trust.OFF}:{place}", team))
        elif trial.certified and team in config.routes:
            buttons.append(kit.button(f"Auto-route {words(team)}", f"{Trust.ON}:{place}", team))
        elif trial.certified and team != config.policy.quiet:
            note = "to auto-route it, give it a channel under [routes]"
        teams.append(dotted(f"{wording.team_name(team)}: {_standing(config, trial)}", note))
    others = [_question(config, trials, name) for name in config.questions if name != route_by]
    return [
        *(kit.section("\n".join(teams[at : at + TEAMS_A_BLOCK])) for at in range(0, len(teams), TEAMS_A_BLOCK)),
        *(
            kit.actions(f"auto:{at}", buttons[at : at + BUTTONS_A_BLOCK])
            for at in range(0, len(buttons), BUTTONS_A_BLOCK)
        ),
        *(
            kit.context("\n".join(others[at : at + QUESTIONS_A_BLOCK]))
            for at in range(0, len(others), QUESTIONS_A_BLOCK)
        ),
        kit.context("A check counts for an answer when the model gives it and is sure. A new model starts from zero."),
    ]


def _question(config: Config, trials: Trials, name: str) -> str:
    question = config.questions[name]
    options = (
        f"{escape(question.name(option))}: {_standing(config, trials.get((name, option), Trial()))}"
        for option in question.options
    )
    return kit.shorten(dotted(f"*{escape(config.title(name))}*", *options), kit.TEXT_LIMIT // QUESTIONS_A_BLOCK - 1)


def _standing(config: Config, trial: Trial) -> str:
    if trial.certified:
        return f"ready, {wording.promise(config)}"
    checks = f"{trial.checks:,} of {plan_of(config).goal(trial):,} checks"
    again = "too many mistakes lately, so starting over: " if trial.revoked else ""
    return again + checks + (f", {trial.wrong:,} wrong" if trial.wrong else "")
