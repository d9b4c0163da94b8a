"""The card in the feed, and the handoff and reminder in a team's channel."""

from triage_bot.bot.blocks import kit, wording
from triage_bot.bot.blocks.ids import Action, More, pack
from triage_bot.bot.blocks.kit import Json, dotted
from triage_bot.bot.blocks.scene import Scene
from triage_bot.bot.cases import Case
from triage_bot.bot.slack.gate import Post
from triage_bot.bot.store.requests import AUTOMATIC, Problem, State
from triage_bot.classifier.cleaning import MAX_CHARACTERS
from triage_bot.config.questions import words

MAX_BUTTONS = 5
MAX_QUOTES = 4
PROBLEMS: dict[str | None, tuple[str, str]] = {
    Problem.OFFLINE: ("Model offline", "The model could not read this message. The bot's log says why."),
    Problem.NO_WORDS: ("No words to read", "Open the message to see its picture or file."),
    Problem.TOO_LONG: ("Too long to read", f"The model reads up to {MAX_CHARACTERS:,} characters."),
}


def card(scene: Scene) -> Post:
    request = scene.case.request
    dealt_with = request.team or request.state in (State.QUIET, State.DISMISSED, State.DONE)
    return _one_line(scene) if dealt_with and not request.reopened else _in_full(scene)


def handoff(scene: Scene) -> Post:
    request = scene.case.request
    headline = dotted(wording.team_name(request.team or ""), *scene.flags)
    by = "automatically" if request.routed_by == AUTOMATIC else f"by {scene.name(request.routed_by)}"
    sent = f"sent {by} {kit.when(request.routed_at or 0)}"
    blocks = [
        kit.section(f"*{headline}*\n{scene.source}"),
        *_quotes(scene.case),
        kit.context(dotted(sent, scene.taken)),
    ]
    take = [] if request.owner else [_take(scene.case)]
    wrong = kit.button("Wrong team", Action.WRONG_TEAM, pack(request.id))
    return Post(f"Handoff: {headline}", [*blocks, kit.actions("handoff", [*take, wrong])])


def reminder(scene: Scene) -> Post:
    since = kit.when(scene.case.request.routed_at or 0)
    line = dotted(f"*Reminder: nobody has taken this since {since}*", *scene.flags, scene.source)
    return Post("Reminder: nobody has taken a request", [kit.section(f"{line}\n{scene.snippet}", _take(scene.case))])


def _in_full(scene: Scene) -> Post:
    case, request = scene.case, scene.case.request
    problem, advice = PROBLEMS.get(request.problem, (None, None))
    team = f"Now {wording.team_name(request.team)}" if request.team else wording.suggestion(case.config, case.answers)
    headline = dotted(team, *scene.flags, problem) or "New request"
    grey = advice or wording.numbers(case.config, case.answers, case.given)
    blocks = [kit.section(f"*{headline}*\n{dotted(scene.source, scene.taken)}"), *_quotes(case)]
    if grey:
        blocks.append(kit.context(grey))
    return Post(headline, [*blocks, kit.actions(f"choices:{request.reopened}", _controls(case))])


def _one_line(scene: Scene) -> Post:
    case, request = scene.case, scene.case.request
    change = kit.button("Change", Action.CHANGE, pack(request.id))
    if request.state == State.QUIET:
        outcome = wording.team_name(request.suggested or "")
        return Post(outcome, [kit.section(dotted(outcome, scene.snippet, scene.source), change)])
    if request.dismissed_by:
        outcome, by = "Not a request", scene.name(request.dismissed_by)
    elif request.team and request.routed_by == AUTOMATIC:
        outcome, by = f"→ {wording.team_name(request.team)}", f"routed automatically {kit.when(request.routed_at or 0)}"
    elif request.team:
        outcome, by = _routed(case), f"{scene.name(request.routed_by)} {kit.when(request.routed_at or 0)}"
    else:
        outcome, by = "✓ Taken", ""
    line = dotted(f"*{outcome}*", *scene.flags, scene.source, by, scene.taken)
    return Post(outcome, [kit.section(line, change)])


def _routed(case: Case) -> str:
    team, suggested = wording.team_name(case.request.team or ""), case.request.suggested
    return f"✓ {team}" if suggested in (None, case.request.team) else f"✎ {team} (was {wording.team_name(suggested)})"


def _quotes(case: Case) -> list[Json]:
    """A long burst shows its beginning and its latest words."""
    if all(message.text is None for message in case.messages):
        return [kit.context("Its text has expired. Open the message to read it.")]
    texts = [message.text for message in case.messages if message.text]
    if len(texts) > MAX_QUOTES:
        texts[1 : 1 - MAX_QUOTES] = [f"({kit.count(len(texts) - MAX_QUOTES, 'more message')})"]
    if len(texts) > 1:
        texts = [kit.shorten(" ".join(text.split()), 300) for text in texts]
        return [kit.quote("\n".join(texts), limit=1500)]
    return [kit.quote(text) for text in texts]


def _take(case: Case) -> Json:
    return kit.button("Take", Action.TAKE, pack(case.request.id, case.request.team), primary=True)


def _controls(case: Case) -> list[Json]:
    """The teams always stand in the config's order, so that a hand learns where each one is."""
    request, teams = case.request, case.config.teams
    marked = request.team or case.verdict.team
    controls = [
        kit.button(
            f"✓ {words(team)}" if team == marked else words(team),
            f"{Action.TEAM}:{place}",
            pack(request.id, team),
            primary=team == marked,
        )
        for place, team in enumerate(teams)
        if len(teams) <= MAX_BUTTONS or team == marked
    ]
    if len(teams) > MAX_BUTTONS:
        options = [kit.option(words(team), pack(request.id, team)) for team in teams]
        controls.append(kit.select("Another team" if marked else "Pick a team", f"{Action.TEAM}:menu", options))
    if not teams and not request.owner:
        controls.append(_take(case))
    if request.reopened:
        controls.append(kit.button("Leave as is", Action.KEEP, pack(request.id)))
    more = {More.EDIT: "Edit labels", More.DETAILS: "Details", More.DISMISS: "Not a request"}
    if teams:
        more[More.ROUTE_ONLY] = "Route without teaching"
    options = [kit.option(label, pack(request.id, choice)) for choice, label in more.items()]
    return [*controls, {"type": "overflow", "action_id": Action.MORE, "options": options}]
