"""How right a classifier's answers and decisions are on labelled rows."""

from collections.abc import Sequence

import numpy as np

from triage_bot.classifier.answers import Result
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.learning.registry import text_key
from triage_bot.classifier.measuring.figures import Figure, Share, bootstrapped, share, weightings
from triage_bot.classifier.measuring.scoring import Scored, defined_mean
from triage_bot.classifier.policy import decide
from triage_bot.classifier.progress import track
from triage_bot.classifier.rows import Row
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import Score, Strict
from triage_bot.config.settings import Config

CHUNK = 500


class Catch(Strict):
    """Of the rows with a label, those caught; of the rows caught, those with the label."""

    recall: Share | None
    precision: Share | None


class QuestionMetrics(Strict):
    rows: int
    accuracy: Share | None
    f1: Figure | None
    mae: Figure | None
    brier: Figure | None
    ece: Figure | None
    coverage: Share | None
    error: Share | None
    """Among the decided."""
    confusion: dict[str, dict[str, int]]
    """By label, then most probable option."""
    decided: dict[str, Catch]
    alert: Catch | None


class Evaluation(Strict):
    model: str
    rows: int
    learned_rows: int
    """Those that the model was trained on, which flatter it."""
    mean_f1: Figure | None
    unsupported_language: Share | None
    questions: dict[str, QuestionMetrics]


def measure(classifier: Classifier, rows: Sequence[Row]) -> tuple[Evaluation, list[Result]]:
    """Classify the rows as the bot would, and score the answers."""
    if not any(row.labels for row in rows):
        raise TriageError("No row has a label. Fill in at least one question's column.")
    results = []
    for start in track(range(0, len(rows), CHUNK), f"Classifying {len(rows):,} rows"):
        chunk = rows[start : start + CHUNK]
        for row, result in zip(chunk, classifier.classify_many([row.text for row in chunk]), strict=True):
            if isinstance(result, TriageError):
                raise TriageError(f"Cannot classify {row.id!r}: {result}")
            results.append(result)
    learned = classifier.model.info.held_out if classifier.model.info else {}
    return evaluate(rows, results, classifier.config, sum(text_key(row.text) in learned for row in rows)), results


def scored_questions(rows: Sequence[Row], results: Sequence[Result], config: Config) -> dict[str, Scored]:
    """Those that have a label."""
    every = {
        name: Scored(name, question, rows, [result.answers[name].distribution for result in results])
        for name, question in config.questions.items()
    }
    return {name: scored for name, scored in every.items() if len(scored.kept)}


def evaluate(rows: Sequence[Row], results: Sequence[Result], config: Config, learned_rows: int = 0) -> Evaluation:
    alerts = [decide(result.answers, config).alerts for result in results]
    questions, f1s = {}, []
    for name, scored in scored_questions(rows, results, config).items():
        f1, ece, brier, mae = _resampled(scored, len(rows))
        f1s.append(f1)
        decided = np.array([results[index].answers[name].abstained is None for index in scored.kept])
        alerted = np.array([name in alerts[index] for index in scored.kept])
        rule = config.alerts.when.get(name)
        questions[name] = QuestionMetrics(
            rows=len(scored.kept),
            accuracy=share(scored.right),
            f1=bootstrapped(f1),
            mae=bootstrapped(mae) if isinstance(scored.question, Score) else None,
            brier=bootstrapped(brier),
            ece=bootstrapped(ece),
            coverage=share(decided),
            error=share(~scored.right[decided]),
            confusion={
                label: dict(zip(scored.options, counts, strict=True))
                for label, counts in zip(scored.options, scored.confusion().tolist(), strict=True)
            },
            decided={
                option: _catch(scored.truth == place, decided & (scored.guess == place))
                for place, option in enumerate(scored.options)
            },
            alert=_catch(scored.truth == scored.options.index(rule.option), alerted) if rule else None,
        )
    turned_away = [any(a.abstained == "unsupported_language" for a in r.answers.values()) for r in results]
    return Evaluation(
        model=results[0].model,
        rows=len(rows),
        learned_rows=learned_rows,
        mean_f1=bootstrapped(np.array([defined_mean(draw) for draw in np.transpose(f1s)])) if f1s else None,
        unsupported_language=share(np.array(turned_away)),
        questions=questions,
    )


def _resampled(scored: Scored, rows: int) -> np.ndarray:
    """F1, ECE, Brier and MAE under each weighting. Every question sees the same ones, so they can be averaged."""
    errors = np.array([scored.squared_errors(), scored.level_errors()])
    draws = []
    for weighting in weightings(rows):
        weights = weighting[scored.kept]
        total = weights.sum()
        draws.append([scored.f1(weights), scored.ece(weights), *(errors @ weights / total)] if total else [np.nan] * 4)
    return np.transpose(draws)


def _catch(labelled: np.ndarray, caught: np.ndarray) -> Catch:
    return Catch(recall=share(caught[labelled]), precision=share(labelled[caught]))
