"""Setting the bot up and running it."""

import json
from typing import Annotated

import typer

from triage_bot.handlers.cli.common import ConfigOption, load_classifier, settings

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def register(app: typer.Typer) -> None:
    for command in (demo, serve, manifest, check, backfill):
        app.command()(command)


def demo(port: Port = 8765, _config: ConfigOption = None) -> None:
    """Try the bot in a browser, with no token and no account."""
    import asyncio
    import logging

    from triage_bot.handlers import app, logs
    from triage_bot.handlers.demo import run

    logs.configure(logging.ERROR)
    asyncio.run(app.until_stopped(run(settings()[0], port)))


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 3000,
    _config: ConfigOption = None,
) -> None:
    """Run the bot: in Socket Mode if SLACK_APP_TOKEN is set, else over HTTP."""
    import asyncio
    import gc

    from triage_bot.handlers import app, logs

    logs.configure()
    gc.freeze()  # scanning the imported modules for garbage would stall acknowledgements
    asyncio.run(app.until_stopped(app.serve(*settings(), host, port)))


def manifest(
    url: Annotated[str | None, typer.Option(help="The bot's public address, for HTTP. Default: Socket Mode.")] = None,
    _config: ConfigOption = None,
) -> None:
    """Print the manifest from which to create the Slack app."""
    from triage_bot.config.manifest import manifest

    print(json.dumps(manifest(url), indent=2))


def check(_config: ConfigOption = None) -> None:
    """Check tokens, scopes, channels and people, and say how to fix what is wrong."""
    import asyncio
    import logging

    from triage_bot.bot import checking
    from triage_bot.handlers import logs

    async def count_problems() -> int:
        problems = 0
        async for finding in checking.check(*settings()):
            mark = "WARN" if finding.warning else "ok" if finding.ok else "FIX"
            print(f"{mark:<4} {finding.text}")
            problems += not finding.ok
        return problems

    logs.configure(logging.ERROR)
    if problems := asyncio.run(count_problems()):
        print(f"\n{problems} to fix.")
        raise typer.Exit(1)
    print("\nReady for `triage-bot serve`.")


def backfill(
    days: Annotated[float, typer.Option(min=0, max=3650, help="How far back to read.")] = 7,
    _config: ConfigOption = None,
) -> None:
    """Show what the bot would have done with recent history. It posts and stores nothing."""
    import asyncio
    import logging

    from triage_bot.bot import backfilling
    from triage_bot.handlers import logs

    logs.configure(logging.ERROR)
    threads = asyncio.run(backfilling.replay(*settings(), days))
    for line in backfilling.report(threads, load_classifier()):
        print(line)
