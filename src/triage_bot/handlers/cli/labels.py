"""Labelled rows in and out, and renaming what they name."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from triage_bot.handlers.cli.common import ConfigOption, settings


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Export, import and rename labels.", no_args_is_help=True, rich_markup_mode=None)
    group.command()(export)
    group.command("import")(import_rows)
    group.command()(rename)
    app.add_typer(group, name="labels")


def export(
    status: Annotated[
        Literal["approved", "candidate", "rejected", "blind", "all"], typer.Option(help="Which rows.")
    ] = "approved",
    out: Annotated[Path | None, typer.Option(help="A .jsonl, .csv or .xlsx file. Default: JSONL, printed.")] = None,
    _config: ConfigOption = None,
) -> None:
    """Write labelled rows, with e-mail addresses, phone and card numbers masked."""
    from triage_bot.bot.blocks.kit import count
    from triage_bot.bot.data import exporting, home
    from triage_bot.classifier.progress import say

    config, environment = settings()
    folder = environment.triage_bot_home
    if not (out or folder.is_file() or home.has_database(folder)):  # as on a new install, so it is no error
        say(f"There are no labels in {folder}. If the bot uses another folder, set TRIAGE_BOT_HOME.")
        return
    wanted = None if status == "all" else status
    written = exporting.export(config, home.require_data(folder), wanted, out or sys.stdout.buffer)
    if out:
        print(f"Wrote {count(written, 'row')} to {out}.")


def import_rows(
    file: Annotated[Path, typer.Argument(help="JSONL, CSV or xlsx, with a text and a column for each question.")],
    column: Annotated[
        list[str] | None, typer.Option(metavar="HEADING=FIELD", help="Read a column as text or a question: Body=text.")
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION.VALUE=OPTION", help="Read a value as an option; with no option, as no label."),
    ] = None,
    status: Annotated[
        Literal["approved", "candidate"] | None, typer.Option(help="For new rows. Default: approved.")
    ] = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="The rows were drawn at random: measure with them, and never train.")
    ] = False,
    _config: ConfigOption = None,
) -> None:
    """Add a file's labelled rows, or apply the edits made in an export. All or nothing, and safe to repeat."""
    from triage_bot.bot.blocks.kit import count
    from triage_bot.bot.data.importing import BLIND, Outcome, import_file
    from triage_bot.config.errors import TriageError

    if sample and status:
        raise TriageError("A sample only measures, so it takes no --status. Give one or the other.")
    values: dict[str, dict[str, str]] = {}
    for said, option in _pairs("--label", label, "QUESTION.VALUE=OPTION", needs=".").items():
        question, _, value = said.partition(".")
        values.setdefault(question, {})[value] = option
    config, environment = settings()
    columns = _pairs("--column", column, "HEADING=FIELD")
    outcomes = import_file(config, environment.triage_bot_home, file, columns, values, BLIND if sample else status)
    main = (Outcome.ADDED, Outcome.UPDATED, Outcome.UNCHANGED)
    print(", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in main) + ".")
    for outcome, number in outcomes.items():
        if outcome not in main:
            print(f"Left out {count(number, 'row')}: {outcome}.")


def rename(
    old: Annotated[str, typer.Argument(help="QUESTION or QUESTION.OPTION, as it was.")],
    new: Annotated[str, typer.Argument(help="As the config has it now. An option that already existed is merged.")],
    _config: ConfigOption = None,
) -> None:
    """Carry labels, requests and trained models over to a new name. Edit the config and stop the bot first."""
    from triage_bot.bot.blocks.kit import count
    from triage_bot.bot.data import renaming

    config, environment = settings()
    changed = renaming.rename(config, environment.triage_bot_home, old, new)
    print(f"{old} is now {new}, in {count(changed, 'label')} and in every request and model.")


def _pairs(option: str, given: list[str] | None, form: str, needs: str = "") -> dict[str, str]:
    from triage_bot.config.errors import TriageError

    pairs: dict[str, str] = {}
    for each in given or []:
        left, _, right = (part.strip() for part in each.rpartition("="))
        if not left or needs not in left:
            raise TriageError(f"Cannot read {option} {each!r}. Write it as {form}.")
        if pairs.setdefault(left, right) != right:
            raise TriageError(f"{option} gives {left!r} two meanings. Keep one.")
    return pairs
