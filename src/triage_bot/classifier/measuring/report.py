"""One self-contained HTML page about a model on labelled rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from triage_bot.classifier.answers import Result
from triage_bot.classifier.bank import bank_rows
from triage_bot.classifier.measuring import plots, summaries
from triage_bot.classifier.measuring.metrics import Evaluation, scored_questions
from triage_bot.classifier.measuring.scoring import Scored
from triage_bot.classifier.model import Model
from triage_bot.classifier.rows import Row
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config

MISTAKES = 10
EXCERPT = 400
Trends = Mapping[str, Sequence[tuple[date, float]]]
"""By title: each week's first day and its value."""


def bank_holdout(model: Model) -> list[Row]:
    """What a team with no rows of its own is shown, under the names that it uses today."""
    if not any(binding.head for binding in model.bindings.values()):
        raise TriageError("The phrase bank has no labels for your questions. Give a file of labelled rows.")
    return [replace(row, labels=model.renames.labels(row.labels)) for row in bank_rows("english", "holdout")]


def render_report(
    evaluation: Evaluation,
    rows: Sequence[Row],
    results: Sequence[Result],
    config: Config,
    source: str,
    trends: Trends | None = None,
) -> str:
    """`source` is a sentence that says what the rows are."""
    sections = []
    for name, scored in scored_questions(rows, results, config).items():
        title, found = config.title(name), evaluation.questions[name]
        many = len(scored.options) > summaries.FULL_CONFUSION
        sections.append(
            {
                "title": title,
                "reliability": plots.reliability(scored),
                "risk": plots.risk_coverage(scored, found, config.model.budget),
                "confusion": plots.confusion(scored),
                "mix_ups": summaries.confusion(title, scored.question, found) if many else None,
                "options": summaries.by_option(title, scored.question, found),
                "mistakes": _mistakes(name, scored, rows, results),
            }
        )
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    return templates.get_template("report.html.jinja").render(
        source=source,
        headline=summaries.headline(evaluation),
        overview=summaries.overview(evaluation, config),
        trends={title: plots.trend(title, series) for title, series in (trends or {}).items() if series},
        sections=sections,
    )


def _mistakes(name: str, scored: Scored, rows: Sequence[Row], results: Sequence[Result]) -> summaries.Table:
    lines = []
    for index in scored.kept[~scored.right][(-scored.top[~scored.right]).argsort(kind="stable")][:MISTAKES]:
        row, answer = rows[index], results[index].answers[name]
        text = row.text if len(row.text) <= EXCERPT else f"{row.text[:EXCERPT]}…"
        said = f"{scored.question.name(answer.best)} {answer.distribution[answer.best]:.1%}"
        lines.append([row.id, text, scored.question.name(row.labels[name]), said, "No" if answer.abstained else "Yes"])
    return summaries.Table("Most confident mistakes", ["ID", "Text", "Label", "Model", "Decided"], lines)
