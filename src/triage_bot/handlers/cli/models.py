"""`train`, and `models` with its commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage_bot.handlers.cli.common import ConfigOption, load_classifier, settings
from triage_bot.handlers.cli.terminal import show_table

if TYPE_CHECKING:
    from triage_bot.classifier.learning.registry import Registry

Force = Annotated[bool, typer.Option("--force", help="Activate it even if it is significantly worse.")]


def register(app: typer.Typer) -> None:
    app.command()(train)
    models = typer.Typer(help="Build, list and switch models.", no_args_is_help=True)
    models.command("list")(list_models)
    for command in (build, use, rollback):
        models.command()(command)
    app.add_typer(models, name="models")


def train(
    file: Annotated[
        Path | None, typer.Option(help="More labelled rows: JSONL, CSV or xlsx. They count as approved, unstored.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Tune the English encoder too. Slow without a GPU.")] = False,
    activate: Annotated[bool, typer.Option("--activate", help="Use the new model at once.")] = False,
    force: Force = False,
    for_bot: Annotated[bool, typer.Option("--for-bot", hidden=True)] = False,
    _config: ConfigOption = None,
) -> None:
    """Build a candidate model from the approved labels, and compare it with the active one."""
    from triage_bot.bot.review import trainer
    from triage_bot.config.errors import TriageError

    if force and not activate:
        raise TriageError("--force is about activating a worse model. Add --activate, or leave it out.")
    config, environment = settings()
    if for_bot:
        config = trainer.follow_bot()

    from triage_bot.bot.review import training
    from triage_bot.classifier.tables import read_rows

    info = training.train(config, environment.triage_bot_home, read_rows(file, config.questions) if file else [], full)
    typer.echo(f"{info.version}, from {info.rows:,} {'row' if info.rows == 1 else 'rows'}: {info.comparison}.")
    if activate:
        use(info.version, force)
    elif info.comparison.worse:
        typer.echo("That is significantly worse. Look for mistakes in the labels, then train again.")
    else:
        typer.echo(f"It answers nothing yet. To activate it: triage-bot models use {info.version}")


def build(
    everything: Annotated[
        bool, typer.Option("--all", help="Also for other languages and untrained questions, to work offline.")
    ] = False,
    _config: ConfigOption = None,
) -> None:
    """Download, compile and measure now what the first English message would otherwise wait for."""
    classifier = load_classifier()
    classifier.warm()
    if everything:
        for lane, readers in classifier.model.readers.items():
            classifier.warm(lane)
            readers.similarity.build()
            readers.entailment.build()
    scope = "every supported language and any question" if everything else "English"
    typer.echo(f"Model {classifier.version} ({classifier.hash}) is ready for {scope}.")


def list_models(_config: ConfigOption = None) -> None:
    """Show the shipped model and the team's own, and which one answers."""
    from triage_bot.classifier.learning.registry import SHIPPED

    registry = _registry()
    rows = [[SHIPPED, "", "", ""]]
    for info in registry.models():
        learned = f"{info.rows:,}{', with its own encoder' if info.tuned_on else ''}"
        verdict = f"{info.comparison}{' (significantly worse)' if info.comparison.worse else ''}"
        rows.append([info.version, f"{info.created:%Y-%m-%d %H:%M} UTC", learned, verdict])
    active = registry.active()
    show_table(
        ["Version", "State", "Trained", "Rows", "Comparison"],
        ([version, "active" if version == active else "", *rest] for version, *rest in rows),
    )


def use(
    version: Annotated[str, typer.Argument(help="From `models list`.")],
    force: Force = False,
    _config: ConfigOption = None,
) -> None:
    """Activate a model. A running bot takes it up with no restart."""
    registry = _registry()
    if version == registry.active():
        typer.echo(f"{version} is already active.")
        return
    registry.use(version, force)
    typer.echo(f"{version} is active, also in a running bot. To go back: triage-bot models rollback")


def rollback(_config: ConfigOption = None) -> None:
    """Go back to the model that answered before the last activation."""
    typer.echo(f"{_registry().rollback()} is active again, also in a running bot.")


def _registry() -> "Registry":
    from triage_bot.classifier.learning.registry import Registry

    return Registry(settings()[1].triage_bot_home)
