"""Several requests at a glance: a ping, and what is still open."""

from triage_bot.bot.blocks import kit, wording
from triage_bot.bot.blocks.ids import Action, pack
from triage_bot.bot.blocks.kit import Json, dotted
from triage_bot.bot.blocks.scene import Scene
from triage_bot.bot.slack.gate import Post
from triage_bot.bot.store.alerts import Alert
from triage_bot.bot.store.requests import State
from triage_bot.config.questions import words
from triage_bot.config.settings import Config


def ping(config: Config, mention: str, raised: list[Alert], shown: list[Scene]) -> Post:
    total = len({alert.request for alert in raised})
    what = dict.fromkeys(kit.escape(config.alerts.when[alert.question].words) for alert in raised)
    headline = dotted(*what, kit.count(total, "request") if total > 1 else None)
    lines = [scene.source for scene in shown] + ([f"and {total - len(shown):,} more"] if total > len(shown) else [])
    return Post(f"{mention} {headline}", [kit.section(f"{mention} *{headline}*"), *map(kit.context, lines)])


def open_requests(state: State, total: int, shown: list[Scene]) -> list[Json]:
    title = "Waiting for a team" if state == State.UNROUTED else "Waiting for an owner"
    blocks = [kit.header(f"{title}: {total:,}" if total else f"{title}: none"), *map(_open_request, shown)]
    if total > len(shown):
        blocks.append(kit.context(f"These are the newest {len(shown)}. Older ones appear as you deal with them."))
    return blocks


def _open_request(scene: Scene) -> Json:
    case, request = scene.case, scene.case.request
    if request.state == State.UNROUTED and case.config.teams:
        options = [kit.option(words(team), pack(request.id, team)) for team in case.config.teams]
        team = wording.suggestion(case.config, case.answers)
        control = kit.select("Team", f"{Action.TEAM}:list", options)
    else:
        team = wording.team_name(request.team) if request.team else "New request"
        control = kit.button("Take", Action.TAKE, pack(request.id, request.team))
    since = kit.when(request.created, "{date_short_pretty} {time}")
    line = dotted(f"*{dotted(team, *scene.flags)}*", scene.source, since, scene.taken)
    return kit.section(f"{line}\n{scene.snippet}", control)
