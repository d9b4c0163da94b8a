"""The real bot against the sandbox, with no token and no account."""

import asyncio
import logging
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from pydantic import SecretStr

from triage_bot.bot import answering
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.progress import say
from triage_bot.config.settings import Config, Environment, Route, Slack
from triage_bot.handlers.app import Server, cannot_listen, serving
from triage_bot.sandbox import Sandbox

HOST = "127.0.0.1"


def _staged(config: Config, slack: Sandbox) -> Config:
    """The given questions, in the sandbox's workspace. Each team but the quiet one gets a channel."""
    routes = {}
    for team in config.teams:
        if team != config.policy.quiet:
            name = "-".join(team.lower().split())
            existing = next((channel for channel in slack.channels.values() if channel.name == name), None)
            taken = existing and (existing.shared_with or existing.visitors)
            channel = slack.add_channel(f"team-{name}") if taken else existing or slack.add_channel(name)
            routes[team] = Route(channel=channel.id)
    inbound = [channel.id for channel in slack.channels.values() if channel.shared_with]
    return config.model_copy(
        update={
            "slack": Slack(feed="#triage", watch=["#support", *inbound], leads=["@leads"]),
            "routes": routes,
            "alerts": config.alerts.model_copy(update={"group": "@oncall"}),
        }
    )


@asynccontextmanager
async def demo(
    config: Config, port: int, load: Callable[[Config, Path], Classifier] = Classifier
) -> AsyncIterator[tuple[Sandbox, Server]]:
    """Everything it stores is in a scratch folder, which goes when it ends."""
    async with AsyncExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="triage-bot-demo-"))
        try:
            slack = await stack.enter_async_context(Sandbox(port))
        except OSError as error:
            raise cannot_listen(HOST, port, error) from error
        environment = Environment(
            slack_bot_token=SecretStr(slack.bot_token),
            slack_app_token=SecretStr(slack.app_token),
            slack_api_url=slack.api_url,
            triage_bot_home=Path(home),
        )
        yield slack, await stack.enter_async_context(serving(_staged(config, slack), environment, HOST, 0, load))


async def run(config: Config, port: int) -> None:
    logging.getLogger(answering.__name__).disabled = True  # said in plain words below
    async with demo(config, port) as (slack, server):
        say("Loading the model. The first run downloads and builds it, which takes a few minutes.")
        await server.desk.answering.settled.wait()
        if problem := server.desk.answering.problem:
            say(f'{problem} Until then, cards say "Model offline".')
        print(f"The demo is ready at {slack.url} (Ctrl-C stops it).", flush=True)
        await asyncio.Event().wait()
