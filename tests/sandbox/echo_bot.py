"""A bot to run as a process of its own: it repeats what people say into the feed. Arguments: API URL, HTTP port."""

import asyncio
import os
import sys

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

app = AsyncApp(client=AsyncWebClient(os.environ["SLACK_BOT_TOKEN"], base_url=sys.argv[1]))


@app.event("message")
async def repeat(event, client):
    await client.chat_postMessage(channel="#triage", text=event["text"])


async def over_socket():
    await AsyncSocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).start_async()


if os.environ["SLACK_APP_TOKEN"]:
    asyncio.run(over_socket())
else:
    app.start(host="127.0.0.1", port=int(sys.argv[2]))
