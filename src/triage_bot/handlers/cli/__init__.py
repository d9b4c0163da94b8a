"""The `triage-bot` command. Each module registers its commands and imports what they need only when they run."""

import sys

import typer

from triage_bot.handlers.cli import classifying, common, keeping, labels, measuring, models, serving

app = typer.Typer(
    help="Route customer messages in Slack with a local encoder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(common.options)
serving.register(app)
classifying.register(app)
measuring.register(app)
models.register(app)
labels.register(app)
keeping.register(app)


def main() -> None:
    try:
        app(prog_name="triage-bot")
    except Exception as error:
        from triage_bot.config.errors import TriageError

        if isinstance(error, OSError) and error.filename:
            sys.exit(
                f"Error: Cannot use {error.filename}: {error.strerror}. Check the path and its permissions. "
                "TRIAGE_BOT_HOME and your cache folder must be folders that you can write to."
            )
        if not isinstance(error, TriageError | OSError):
            raise
        sys.exit(f"Error: {error}")
