"""What each kind of outbox row shows, read from the store at the moment of sending."""

from triage_bot.bot import alerting, cases, routing
from triage_bot.bot.blocks import cards, kit, lists
from triage_bot.bot.blocks.scene import Scene
from triage_bot.bot.cases import Case
from triage_bot.bot.desk import Desk
from triage_bot.bot.sending import Renderer
from triage_bot.bot.slack.api import Json
from triage_bot.bot.slack.gate import Post
from triage_bot.bot.store import alerts, outbox, state
from triage_bot.bot.store.outbox import Item
from triage_bot.bot.store.requests import OPEN, State
from triage_bot.bot.trust import showing, stats

LISTED = 10


async def scene_of(desk: Desk, case: Case) -> Scene:
    request, first = case.request, case.messages[0]
    people = filter(None, (request.routed_by, request.dismissed_by, request.owner))
    names = {user: await desk.directory.name(user) for user in people}
    return Scene(case, desk.api.permalink(first.channel, first.ts, first.thread_ts), names)


async def open_list(desk: Desk) -> list[Json]:
    """What is unrouted or unowned."""
    paused = await desk.store.read(state.get, state.PAUSED)
    blocks = [kit.section("*Triage is paused.* A lead can `/triage resume`.")] if paused else []
    for wanted in OPEN:
        total, found = await desk.store.read(cases.open_cases, desk.config, wanted, LISTED)
        blocks += lists.open_requests(wanted, total, [await scene_of(desk, case) for case in found])
    return blocks


async def _scene(desk: Desk, request: int | None) -> Scene | None:
    case = await desk.store.read(cases.load, desk.config, request) if request else None
    return await scene_of(desk, case) if case else None


async def _card(desk: Desk, item: Item) -> Post | None:
    scene = await _scene(desk, item.request)
    return cards.card(scene) if scene else None


def _stands(scene: Scene, item: Item) -> bool:
    """Whether the routing that a message is about is still the latest."""
    return scene.case.request.routed_at == item.data["routed_at"]


async def _handoff(desk: Desk, item: Item) -> Post | None:
    scene = await _scene(desk, item.request)
    return cards.handoff(scene) if scene and _stands(scene, item) else None


async def _reminder(desk: Desk, item: Item) -> Post | None:
    scene = await _scene(desk, item.request)
    if scene and _stands(scene, item) and scene.case.request.state == State.UNOWNED:
        return cards.reminder(scene)
    return None


async def _ping(desk: Desk, item: Item) -> Post | None:
    raised, group = await desk.store.read(alerts.of_ping, item.data["ping"]), desk.config.alerts.group
    raised = [alert for alert in raised if alert.question in desk.config.alerts.when]
    if not raised or not group:
        return None
    shown = []
    for request, alert in list({alert.request: alert for alert in raised}.items())[:LISTED]:
        if scene := await _scene(desk, request):
            row = scene.case.request
            link = desk.api.permalink(row.channel, alert.reply_ts, row.thread_ts) if alert.reply_ts else scene.link
            shown.append(Scene(scene.case, link, scene.names))
    return lists.ping(desk.config, await desk.directory.mention(group) or kit.escape(group), raised, shown)


async def _notice(desk: Desk, item: Item) -> Post:
    return Post(item.data["text"], [kit.section(item.data["text"])])


RENDERERS: dict[str, Renderer] = {
    routing.CARD: _card,
    routing.HANDOFF: _handoff,
    routing.REMINDER: _reminder,
    alerting.PING: _ping,
    outbox.NOTICE: _notice,
    stats.DIGEST: showing.digest,
}
