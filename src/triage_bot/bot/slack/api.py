"""Web API calls. Nothing is retried here, because a repeated post is a doubled card."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, ParamSpec, TypeVar
from urllib.parse import urlsplit

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Environment

Json = dict[str, Any]
P = ParamSpec("P")
T = TypeVar("T")

TIMEOUT = 15
RETRIES = 3
TOKEN_TESTS = ("auth.test", "apps.connections.open")  # their callers explain a failure
TRANSIENT = {"fatal_error", "internal_error", "service_unavailable", "request_timeout"}
# Prefixes of the methods that take no JSON.
FORMS = ("apps.", "auth.", "conversations.", "users.", "usergroups.", "files.", "chat.getPermalink")

log = logging.getLogger(__name__)


class SlackError(TriageError):
    def __init__(self, method: str, code: str, retry_after: float = 0) -> None:
        super().__init__(f"Slack's {method} failed with {code}. Run `triage-bot check` to find the cause.")
        self.code, self.retry_after = code, retry_after


class RefusedError(SlackError):
    """Slack said no, and did nothing."""


class UnavailableError(SlackError):
    """No clear answer came. The call may have taken effect, and a later one may work."""


class RateLimitedError(UnavailableError):
    """Slack did nothing, and said when to come back."""


class SlackApi:
    def __init__(self, client: AsyncWebClient, session: aiohttp.ClientSession) -> None:
        self.client, self.session = client, session
        self.me: Json = {}
        """What `auth.test` says of the bot."""
        self.scopes: set[str] = set()
        self._limited_until: dict[tuple[str, str], float] = {}

    async def call(self, method: str, /, **arguments: Any) -> Json:
        """While a rate limit lasts, calls that it covers fail at once, without troubling Slack."""
        bucket = method, arguments["channel"] if method == "chat.postMessage" else ""
        if (wait := self._limited_until.get(bucket, 0) - time.monotonic()) > 0:
            raise RateLimitedError(method, "ratelimited", wait)
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            if method.startswith(FORMS):
                response = await self.client.api_call(method, params=given)
            else:
                response = await self.client.api_call(method, json=given)
        except (SlackApiError, aiohttp.ClientError, TimeoutError) as error:
            failure = _failure(method, error)
            if method not in TOKEN_TESTS:
                log.warning("Slack call failed", extra={"method": method, "code": failure.code})
            if failure.retry_after:
                self._limited_until[bucket] = time.monotonic() + failure.retry_after
            raise failure from None
        if method == "auth.test":
            self.scopes = set(response.headers.get("x-oauth-scopes", "").replace(",", " ").split())
        return dict(response.data)  # type: ignore[arg-type]

    async def pages(self, method: str, key: str, /, **arguments: Any) -> list[Json]:
        found, cursor = [], None
        while True:
            page = await patiently(self.call, method, cursor=cursor, limit=200, **arguments)
            found += page.get(key, [])
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return found

    def is_mine(self, message: Json) -> bool:
        return any(
            message.get(key) and message[key] == self.me.get(mine)
            for key, mine in (("bot_id", "bot_id"), ("user", "user_id"))
        )

    def permalink(self, channel: str, ts: str, thread_ts: str | None = None) -> str:
        workspace = self.me.get("url", "https://slack.com/").rstrip("/")
        link = f"{workspace}/archives/{channel}/p{ts.replace('.', '')}"
        return f"{link}?thread_ts={thread_ts}&cid={channel}" if thread_ts and thread_ts != ts else link


def _failure(method: str, error: Exception) -> SlackError:
    response = getattr(error, "response", None)
    if response is None or not isinstance(getattr(response, "data", None), dict):
        return UnavailableError(method, type(error).__name__)
    code = response.data.get("error")
    if response.status_code == 429 or code in ("ratelimited", "rate_limited"):
        return RateLimitedError(method, "ratelimited", float(response.headers.get("Retry-After", 1)))
    if not code or code in TRANSIENT or response.status_code >= 500:
        return UnavailableError(method, code or f"http_{response.status_code}")
    return RefusedError(method, code)


@asynccontextmanager
async def connect(environment: Environment) -> AsyncIterator[SlackApi]:
    """A client whose token Slack has accepted."""
    if not environment.slack_bot_token:
        raise TriageError(
            "SLACK_BOT_TOKEN is not set. Copy the Bot User OAuth Token (xoxb-...) from your Slack app's "
            "OAuth & Permissions page. `triage-bot demo` needs no token."
        )
    token, url = environment.slack_bot_token.get_secret_value(), environment.slack_api_url.rstrip("/") + "/"
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT)) as session:
        api = SlackApi(AsyncWebClient(token, base_url=url, session=session, retry_handlers=[]), session)
        if urlsplit(url).hostname in ("127.0.0.1", "localhost"):
            api.client.proxy = None  # the SDK would send even loopback through HTTPS_PROXY
        try:
            api.me = await patiently(api.call, "auth.test")
        except RefusedError as error:
            raise TriageError(
                f"Slack rejected SLACK_BOT_TOKEN ({error.code}). Copy the Bot User OAuth Token (xoxb-...) again "
                "from your Slack app's OAuth & Permissions page."
            ) from error
        except UnavailableError as error:
            raise TriageError(
                f"Cannot reach Slack at {url} ({error.code}). Check the network, HTTPS_PROXY and SLACK_API_URL."
            ) from error
        yield api


async def patiently(read: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Try a call that is safe to repeat a few times, waiting as long as Slack asks."""
    for attempt in range(RETRIES):
        try:
            return await read(*args, **kwargs)
        except UnavailableError as error:
            await asyncio.sleep(error.retry_after or 0.25 * 2**attempt)
    return await read(*args, **kwargs)
