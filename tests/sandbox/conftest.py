"""A real Slack client for the sandbox, and a bare Bolt app connected over each transport."""

import pytest
from aiohttp.test_utils import TestServer
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient


@pytest.fixture
def client(slack):
    return AsyncWebClient(slack.bot_token, base_url=slack.api_url, retry_handlers=[])


@pytest.fixture(params=["http", "socket"])
async def app(request, slack, client):
    """`app.heard` holds the requests for message events."""
    app = AsyncApp(client=client, signing_secret=slack.signing_secret, ignoring_self_events_enabled=False)
    app.heard = []

    @app.event("message")
    async def hear(request):
        app.heard.append(request)

    if request.param == "http":
        async with TestServer(app.web_app()) as server:
            slack.events_url = str(server.make_url("/slack/events"))
            yield app
    else:
        handler = AsyncSocketModeHandler(app, slack.app_token, ping_interval=1)
        await handler.connect_async()
        await slack.until(lambda: slack.delivery.connected)
        yield app
        await handler.close_async()
