"""`evaluate`, `qualify` and `report`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from triage_bot.handlers.cli.common import ConfigOption, load_classifier
from triage_bot.handlers.cli.terminal import show_table

if TYPE_CHECKING:
    from triage_bot.classifier.engine import Classifier
    from triage_bot.classifier.languages import Lane
    from triage_bot.classifier.measuring.qualify import Qualification
    from triage_bot.classifier.measuring.summaries import Table
    from triage_bot.config.settings import Config

LABELLED = "Labelled rows: JSONL, CSV or xlsx."
BANK_SOURCE = (
    "Measured on the phrase bank's English holdout, whose rows are model-written and model-labelled. "
    "Expect lower figures on real messages: give `report` a file of your own."
)


def register(app: typer.Typer) -> None:
    for command in (evaluate, qualify, report):
        app.command()(command)


def evaluate(
    file: Annotated[Path, typer.Argument(help=LABELLED)],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    model: Annotated[str | None, typer.Option(help="A version from `models list`. Default: the active one.")] = None,
    _config: ConfigOption = None,
) -> None:
    """Measure a model on labelled rows."""
    from triage_bot.classifier.measuring import summaries
    from triage_bot.classifier.measuring.metrics import measure
    from triage_bot.classifier.tables import read_rows

    classifier = load_classifier(model)
    config = classifier.config
    evaluation, _ = measure(classifier, read_rows(file, config.questions))
    if as_json:
        typer.echo(evaluation.model_dump_json())
        return
    typer.echo("\n".join(summaries.headline(evaluation)))
    _show(summaries.overview(evaluation, config))
    for name, found in evaluation.questions.items():
        about = config.title(name), config.questions[name], found
        _show([summaries.by_option(*about), summaries.confusion(*about)])


def qualify(
    budget: Annotated[
        float | None, typer.Option(help="The share of decisions that may be wrong. Default: the config's, or 0.05.")
    ] = None,
    confidence: Annotated[float | None, typer.Option(help="Of the bound. Default: the config's, or 0.95.")] = None,
    file: Annotated[Path | None, typer.Option(help=f"{LABELLED} Default: the phrase bank.")] = None,
    lane: Annotated[
        Literal["english", "multilingual"] | None,
        typer.Option(help="Which encoder. Default: english, or with --file each one that has rows."),
    ] = None,
    _config: ConfigOption = None,
) -> None:
    """Set the thresholds at which each option decides."""
    from triage_bot.classifier.measuring.summaries import qualification_tables

    classifier = load_classifier()
    config = _with_budget(classifier.config, budget, confidence)
    promise = f"at most {100 * config.model.budget:g}% wrong, with {100 * config.model.confidence:g}% confidence"
    for measured, outcome in _qualifications(classifier, config, file, lane).items():
        typer.echo(f"Model {classifier.hash}, {measured} lane: each option {promise}.")
        _show(qualification_tables(outcome, config))
        if outcome.trials:
            classifier.record_thresholds(measured, outcome.thresholds)
            typer.echo("\nThese thresholds are stored and now in use. Questions with no rows here keep what they had.")
    if config.model != classifier.config.model:
        typer.echo("The config has another budget or confidence. A new model is qualified at the config's, in [model].")
    if file:
        typer.echo("A third of the rows proposed thresholds and the rest tested them.")
        typer.echo("The bounds hold only for text like this file.")
    else:
        typer.echo("The bounds hold only for text like the phrase bank, which is model-written.")
        typer.echo("To measure on your own messages, use --file.")


def _with_budget(config: "Config", budget: float | None, confidence: float | None) -> "Config":
    from triage_bot.config.errors import TriageError

    given = {name: value for name, value in (("budget", budget), ("confidence", confidence)) if value is not None}
    for name, value in given.items():
        if not 0 < value < 1:
            raise TriageError(f"--{name} is {value:g}. Give a share between 0 and 1: 0.05 is 5%, and 0.95 is 95%.")
    return config.model_copy(update={"model": config.model.model_copy(update=given)})


def _qualifications(
    classifier: "Classifier", config: "Config", file: Path | None, lane: "Lane | None"
) -> "dict[Lane, Qualification]":
    from triage_bot.classifier.measuring.qualify import qualify_on_bank, qualify_on_rows
    from triage_bot.classifier.tables import read_rows
    from triage_bot.config.errors import TriageError

    if not file:
        lane = lane or "english"
        return {lane: qualify_on_bank(classifier.model, config, lane)}
    outcomes = qualify_on_rows(classifier.model, config, read_rows(file, config.questions))
    if not (wanted := {measured: outcome for measured, outcome in outcomes.items() if lane in (None, measured)}):
        raise TriageError(
            f"{file} has too few labelled rows for {f'the {lane}' if lane else 'any'} lane that the model has not "
            "learned from. Give about a hundred for each option."
        )
    return wanted


def report(
    file: Annotated[
        Path | None, typer.Argument(help=f"{LABELLED} Default: your blind checks, or else the bank's holdout.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    _config: ConfigOption = None,
) -> None:
    """Write one HTML page of figures, plots, weekly trends and the most confident mistakes."""
    from triage_bot.bot.trust.reporting import blind_rows_and_trends
    from triage_bot.classifier.measuring.metrics import measure
    from triage_bot.classifier.measuring.report import bank_holdout, render_report
    from triage_bot.classifier.tables import read_rows
    from triage_bot.config.errors import TriageError

    if out.is_dir() or not out.parent.is_dir() or (file and out.resolve() == file.resolve()):
        raise TriageError(f"Cannot write {out}. Give --out a file of its own, in a folder that exists.")
    classifier = load_classifier()
    config = classifier.config
    blind, trends = blind_rows_and_trends(classifier)
    if file:
        rows, source = read_rows(file, config.questions), f"Measured on {file.name}."
    elif blind:
        rows = blind
        source = f"Measured on your newest blind checks that the model has not learned from: {len(blind):,}."
    else:
        rows, source = bank_holdout(classifier.model), BANK_SOURCE
    evaluation, results = measure(classifier, rows)
    page = render_report(evaluation, rows, results, config, source, trends)
    out.write_text(page, encoding="utf-8", errors="replace")
    typer.echo(f"Wrote {out}. {source}")


def _show(tables: "Iterable[Table]") -> None:
    for table in tables:
        if table.rows:
            show_table(table.header, table.rows, table.title)
