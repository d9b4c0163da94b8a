"""The app factory: one aiohttp application and, in Socket Mode, a websocket beside it."""

import asyncio
import errno
import itertools
import logging
import secrets
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_sdk.signature import SignatureVerifier

from triage_bot.bot import checking
from triage_bot.bot.desk import Desk
from triage_bot.bot.running import at_work, open_desk
from triage_bot.bot.slack.api import Json
from triage_bot.classifier.engine import Classifier
from triage_bot.config.errors import TriageError
from triage_bot.config.manifest import EVENTS_PATH
from triage_bot.config.settings import Config, Environment
from triage_bot.handlers import api
from triage_bot.handlers.slack import create_bolt_app

MAX_BODY = 4 * 1024 * 1024
PING_SECONDS = 3  # also how soon a dead websocket is noticed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    desk: Desk
    url: str


def create_app(desk: Desk, environment: Environment) -> web.Application:
    async def health(_: web.Request) -> web.Response:
        if desk.answering.classifier:
            return web.json_response({"status": "ok"})
        return web.json_response({"status": "offline" if desk.answering.settled.is_set() else "building"}, status=503)

    async def metrics(_: web.Request) -> web.Response:
        await desk.store.read(desk.metrics.measure)
        desk.metrics.ready.set(desk.answering.classifier is not None)
        return web.Response(body=generate_latest(desk.metrics.registry), headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application(client_max_size=MAX_BODY)
    app.add_routes([web.get("/healthz", health), web.get("/metrics", metrics)])
    token = environment.triage_bot_api_token
    api.register(app, token.get_secret_value() if token else None, lambda: desk.answering.classifier)
    if environment.slack_signing_secret and not environment.slack_app_token:
        _add_events_route(app, desk, environment.slack_signing_secret.get_secret_value())
    return app


def _add_events_route(app: web.Application, desk: Desk, secret: str) -> None:
    bolt, verifier = create_bolt_app(desk, secret), SignatureVerifier(secret)

    async def events(request: web.Request) -> web.Response:
        """The signature is checked first, because Bolt parses a body before it checks anything."""
        stamp, signature = (request.headers.get(f"X-Slack-{name}", "") for name in ("Request-Timestamp", "Signature"))
        try:
            if verifier.is_valid(await request.read(), stamp, signature):
                return await to_aiohttp_response(await bolt.async_dispatch(await to_bolt_request(request)))
        except (ValueError, TypeError):
            return web.json_response({"error": "malformed request"}, status=400)
        log.warning(
            "Refused a request with a bad signature. If it came from Slack, copy SLACK_SIGNING_SECRET again from the "
            "app's Basic Information page, and check this machine's clock."
        )
        return web.json_response({"error": "invalid signature"}, status=401)

    app.router.add_post(EVENTS_PATH, events)


@asynccontextmanager
async def _socket_mode(desk: Desk, app_token: str) -> AsyncIterator[None]:
    connections = itertools.count()

    async def on_frame(_client: object, frame: Json, _raw: str | None) -> None:
        if frame.get("type") == "hello" and next(connections):  # the start has a catch-up of its own
            desk.reconnected.set()

    url = await checking.socket_url(desk.api, app_token)
    bolt = create_bolt_app(desk, secrets.token_hex())  # nothing is signed on a websocket
    handler = AsyncSocketModeHandler(bolt, app_token, ping_interval=PING_SECONDS)
    handler.client.wss_uri, handler.client.proxy = url, desk.api.client.proxy
    handler.client.message_listeners.append(on_frame)
    try:
        await handler.connect_async()
        yield
    finally:
        await handler.close_async()


@asynccontextmanager
async def serving(
    config: Config,
    environment: Environment,
    host: str,
    port: int,
    load: Callable[[Config, Path], Classifier] = Classifier,
) -> AsyncIterator[Server]:
    """The whole bot. It accepts events at once, while the model may still be building. Port 0 takes any free one."""
    if environment.slack_bot_token and (missing := checking.missing_settings(config, environment)):
        raise TriageError(missing[0])
    async with AsyncExitStack() as stack:
        desk = await stack.enter_async_context(open_desk(config, environment, load))
        runner = web.AppRunner(create_app(desk, environment), access_log=None, shutdown_timeout=3)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, host, port, backlog=1024).start()
        except OSError as error:
            raise cannot_listen(host, port, error) from error
        if environment.slack_app_token:
            await stack.enter_async_context(_socket_mode(desk, environment.slack_app_token.get_secret_value()))
        await stack.enter_async_context(at_work(desk))
        url = f"http://{host}:{runner.addresses[0][1]}"
        log.info("Serving", extra={"url": url, "transport": "socket" if environment.slack_app_token else "http"})
        stack.callback(log.info, "Stopping")
        yield Server(desk, url)


def cannot_listen(host: str, port: int, error: OSError) -> TriageError:
    why = "it is already in use" if error.errno == errno.EADDRINUSE else error.strerror
    return TriageError(f"Cannot listen on port {port} of {host}: {why}. Choose another with --port.")


async def until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """Run `work` until Ctrl-C or SIGTERM, which cancel it so that it closes what it opened."""
    task = asyncio.create_task(work)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    with suppress(asyncio.CancelledError):
        await task


async def serve(config: Config, environment: Environment, host: str, port: int) -> None:
    async with serving(config, environment, host, port):
        await asyncio.Event().wait()
