"""The Bolt app. Each module holds one feature's listeners, and has a `register(app)`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncApp, AsyncBoltContext
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError

from triage_bot.bot import intake
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json, SlackError
from triage_bot.config.errors import TriageError
from triage_bot.handlers.slack import cards, commands, home, models, review, trust
from triage_bot.handlers.slack.access import staff_only
from triage_bot.handlers.slack.replies import tell

FEATURES = (cards, commands, home, models, review, trust)
ACK_POLL = 0.05  # Bolt forgets an acknowledgement when the error handler returns, and looks for one only every 10 ms

log = logging.getLogger(__name__)


def create_bolt_app(desk: Desk, signing_secret: str) -> AsyncApp:
    """Listeners get the desk by naming an argument `desk`. Only staff reach them."""

    async def persist(
        body: Json, context: AsyncBoltContext, next: Callable[[], Awaitable[BoltResponse]]
    ) -> BoltResponse | None:
        """This runs before the acknowledgement on both transports. If it raises, Slack sends the event again."""
        context["desk"] = desk
        if body.get("type") == "event_callback" and body["event"].get("type") in intake.EVENTS:
            await intake.accept(desk, body)
            return BoltResponse(status=200)
        return await next()

    async def authorize() -> AuthorizeResult:
        """The token was tested at the start. Bolt's own test would drop a request whenever it failed."""
        me = desk.api.me
        return AuthorizeResult(
            enterprise_id=me.get("enterprise_id"), team_id=me.get("team_id"), bot_id=me.get("bot_id")
        )

    quiet = logging.getLogger("slack_bolt")
    quiet.setLevel(logging.ERROR)  # its warnings print whole requests
    app = AsyncApp(
        logger=quiet,
        name="triage-bot",
        client=desk.api.client,
        signing_secret=signing_secret,
        before_authorize=persist,
        authorize=authorize,
        raise_error_for_unhandled_request=True,
    )
    app.use(staff_only)
    app.error(_on_error)
    for feature in FEATURES:
        feature.register(app)
    return app


async def _on_error(error: Exception, body: Json, context: AsyncBoltContext) -> BoltResponse | None:
    """A listener that raises `TriageError` has its message shown to the person who acted."""
    if isinstance(error, BoltUnhandledRequestError):
        return BoltResponse(status=200)  # anything else makes Slack retry, and in the end switch events off
    if "event" in body:
        log.error("An event could not be handled", exc_info=error)
        return None
    if isinstance(error, SlackError) or not isinstance(error, TriageError):
        log.error("An interaction failed", exc_info=error)
    await asyncio.sleep(ACK_POLL)
    said = (
        str(error) if isinstance(error, TriageError) else "That did not work. Try again; the bot's log has the cause."
    )
    await tell(context["desk"], body, said)
    return None
