"""Measurements in words and tables, the same for the terminal and the report."""

from dataclasses import dataclass

from triage_bot.classifier.measuring.figures import Figure, Share
from triage_bot.classifier.measuring.metrics import Catch, Evaluation, QuestionMetrics
from triage_bot.classifier.measuring.qualify import Qualification
from triage_bot.config.questions import Question
from triage_bot.config.settings import Config

FULL_CONFUSION = 8  # with more options, only the commonest mix-ups are listed
MIX_UPS = 15


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def shown(figure: Figure | None) -> str:
    if figure is None:
        return "n/a"
    if isinstance(figure, Share):
        return f"{figure.value:.1%} ({100 * figure.low:.1f}–{100 * figure.high:.1f})"
    return f"{figure.value:.3f} ({figure.low:.3f}–{figure.high:.3f})"


def headline(evaluation: Evaluation) -> list[str]:
    lines = [
        f"Model {evaluation.model} on {evaluation.rows:,} rows. Brackets hold 95% intervals.",
        f"Mean F1: {shown(evaluation.mean_f1)}",
        f"Turned away as an unsupported language: {shown(evaluation.unsupported_language)}",
    ]
    if evaluation.learned_rows:
        lines.append(f"The model learned from {evaluation.learned_rows:,} of these rows, so the figures flatter it.")
    return lines


def overview(evaluation: Evaluation, config: Config) -> list[Table]:
    answers, probabilities, decisions, alerts = [], [], [], []
    for name, found in evaluation.questions.items():
        title = config.title(name)
        answers.append([title, f"{found.rows:,}", *map(shown, (found.accuracy, found.f1, found.mae))])
        probabilities.append([title, shown(found.brier), shown(found.ece)])
        decisions.append([title, shown(found.coverage), shown(found.error)])
        if found.alert:
            rule = config.alerts.when[name]
            alerts.append([f"{rule.words}, from {rule.level:.0%}", *_caught(found.alert)])
    tables = [
        Table("Decisions", ["Question", "Decided", "Wrong among those"], decisions),
        Table("Most probable answers, decided or not", ["Question", "Rows", "Accuracy", "F1", "MAE"], answers),
        Table("Probabilities (lower is better)", ["Question", "Brier", "ECE"], probabilities),
        Table("Alerts", ["Alert", "Rows", "Recall", "Precision"], alerts),
    ]
    return [table for table in tables if table.rows]


def by_option(title: str, question: Question, found: QuestionMetrics) -> Table:
    rows = [[question.name(option), *_caught(catch)] for option, catch in found.decided.items()]
    return Table(f"{title}: each option", ["Label", "Rows", "Decided as such", "Precision"], rows)


def confusion(title: str, question: Question, found: QuestionMetrics) -> Table:
    if len(question.options) <= FULL_CONFUSION:
        rows = [[question.name(label), *map(str, counts.values())] for label, counts in found.confusion.items()]
        return Table(f"{title}: confusion", ["Label ↓, model →", *map(question.name, question.options)], rows)
    pairs = [(n, label, guess) for label, row in found.confusion.items() for guess, n in row.items() if label != guess]
    commonest = sorted(pairs, key=lambda pair: -pair[0])[:MIX_UPS]
    rows = [[question.name(label), question.name(guess), str(n)] for n, label, guess in commonest if n]
    return Table(f"{title}: commonest mix-ups", ["Label", "Model", "Rows"], rows)


def _caught(catch: Catch) -> list[str]:
    return [f"{catch.recall.of if catch.recall else 0:,}", shown(catch.recall), shown(catch.precision)]


def qualification_tables(outcome: Qualification, config: Config) -> list[Table]:
    questions, options = [], []
    for name, question in config.questions.items():
        title = config.title(name)
        if name not in outcome.trials:
            questions.append([title, "0", "0", "not qualified: no labelled rows; give some with --file"])
            continue
        decided, labelled = outcome.decided(name), outcome.labelled(name)
        coverage = f"{decided / labelled:.1%}" if decided else "not qualified"
        questions.append([title, f"{labelled:,}", f"{decided:,}", coverage])
        for option, trial in outcome.trials[name].items():
            figures = [f"{trial.threshold:.4f}", f"{trial.decided:,}", f"{trial.errors:,}", f"{trial.bound:.1%}"]
            options.append([title, question.name(option), *figures, "yes" if trial.passed else "no"])
    policy = []
    for words, with_model in (("Every question abstains", False), ("With the model", True)):
        settled = outcome.settled(config, with_model)
        policy.append([words, f"{len(outcome.holdout):,}", f"{settled.rows:,}", f"{settled.unsafe:,}"])
    return [
        Table("Questions", ["Question", "Rows", "Decided", "Coverage"], questions),
        Table("Options", ["Question", "Option", "Threshold", "Decided", "Errors", "Bound", "Qualified"], options),
        Table(
            "Decision policy (unsafe: settled differently from the label)", ["", "Rows", "Settled", "Unsafe"], policy
        ),
    ]
