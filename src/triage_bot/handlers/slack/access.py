"""Who may do what. It is checked on every action, because whoever can see a button can press it."""

from collections.abc import Awaitable, Callable

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncBoltContext

from triage_bot.bot.blocks.review import NO_LEADS
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json, UnavailableError
from triage_bot.config.errors import TriageError
from triage_bot.handlers.slack.replies import tell


def user_of(body: Json) -> str:
    user = body.get("user_id") or body.get("user") or body.get("event", {}).get("user") or ""
    return user["id"] if isinstance(user, dict) else user


async def staff_only(
    body: Json, context: AsyncBoltContext, next: Callable[[], Awaitable[BoltResponse]]
) -> BoltResponse | None:
    """Guests and outsiders are acknowledged and shown nothing. Whoever cannot be looked up counts as one."""
    desk: Desk = context["desk"]
    user = user_of(body)
    try:
        person = await desk.directory.person(user) if user else None
    except UnavailableError:
        person = None
    if person and person.staff:
        return await next()
    if "event" not in body and not person:
        await tell(desk, body, "Slack would not say who you are, so nothing was done. Try again in a moment.")
    return BoltResponse(status=200)


async def require_lead(desk: Desk, user: str) -> None:
    if not desk.config.slack.leads:
        raise TriageError(f"Only leads can do that. {NO_LEADS}")
    if not await desk.directory.is_lead(user):
        raise TriageError("Only leads can do that. They are listed as `leads` under [slack] in the bot's config.")
