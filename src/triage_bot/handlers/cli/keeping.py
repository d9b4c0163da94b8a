"""Backing data up, restoring it and erasing it."""

from pathlib import Path
from typing import Annotated

import typer

from triage_bot.handlers.cli.common import ConfigOption, settings


def register(app: typer.Typer) -> None:
    for command in (backup, restore, erase):
        app.command()(command)


def backup(
    file: Annotated[Path, typer.Argument(help="The zip archive to create.")], _config: ConfigOption = None
) -> None:
    """Save the database and the team's models in one file. The bot may be running."""
    from triage_bot.bot.data import backups, home

    backups.backup(home.require_data(settings()[1].triage_bot_home), file)
    print(f"Saved {file}. It holds customers' text, unmasked; the config and tokens are not in it.")


def restore(
    file: Annotated[Path, typer.Argument(help="An archive made by `backup`.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the data that is there.")] = False,
    _config: ConfigOption = None,
) -> None:
    """Check a backup and put it in place. Stop the bot first."""
    from triage_bot.bot.data import backups

    home = settings()[1].triage_bot_home
    backups.restore(home, file, force)
    print(f"Restored {file} to {home}. Repeat any `erase` that was run after the backup was made.")


def erase(
    user: Annotated[str | None, typer.Option(help="A Slack member ID: all that this person wrote.")] = None,
    message: Annotated[str | None, typer.Option(help="A message's link, or CHANNEL_ID/TS.")] = None,
    email: Annotated[str | None, typer.Option(help="An address: all that came from it or mentions it.")] = None,
    label: Annotated[str | None, typer.Option(help="A label's id, from `labels export`.")] = None,
    _config: ConfigOption = None,
) -> None:
    """Remove a person's or a message's text from the database and the bot's cards, for good."""
    from triage_bot.bot.blocks.kit import count
    from triage_bot.bot.data import erasing, home
    from triage_bot.config.errors import TriageError

    ways = {erasing.by_user: user, erasing.by_message: message, erasing.by_email: email, erasing.by_label: label}
    if len(given := [(find, whom) for find, whom in ways.items() if whom]) != 1:
        raise TriageError("Give exactly one of --user, --message, --email and --label.")
    config, environment = settings()
    erased = erasing.erase(config, home.require_data(environment.triage_bot_home), *given[0])
    if erased.messages or erased.labels or erased.reasons:
        print(f"Erased {count(erased.messages, 'message')} and {count(erased.labels, 'label')}.")
        if erased.reasons:
            print(f"Erased the reason of {count(erased.reasons, 'other label')}.")
        if erased.messages:
            print("The bot takes it off its cards now, or when it next starts. The originals stay in Slack.")
        if erased.models:
            print(
                f"Models that learned from it: {', '.join(erased.models)}. Run `triage-bot train` for one that has not."
            )
        else:
            print("No model learned from it.")
        print("Earlier backups, exports and imported files still hold the text: delete or replace them.")
    else:
        print("Nothing stored matches, so nothing was erased.")
    if not erased.scrubbed:
        raise TriageError("Another program is reading triage.db, so its log still holds the text. Close it and repeat.")
