"""`classify`: one message or a file of them."""

import itertools
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage_bot.handlers.cli.common import ConfigOption, load_classifier
from triage_bot.handlers.cli.terminal import show_table

if TYPE_CHECKING:
    from triage_bot.classifier.answers import Answer, Result
    from triage_bot.classifier.engine import Classifier
    from triage_bot.classifier.tables import BadRow, Record
    from triage_bot.config.questions import Question

    Asked = Mapping[str, Question]
    Outcomes = list[tuple[Record | BadRow, Result | str]]

CHUNK = 200
SHOWN_OPTIONS = 5
UNMEASURED = "Unmeasured: nobody has checked how often the model is right on this question."
WHY = {
    "below_threshold": "Unsure",
    "not_qualified": "Not proven reliable",
    "unsupported_language": "Language not supported",
}


def register(app: typer.Typer) -> None:
    app.command()(classify)


def classify(
    text: Annotated[str | None, typer.Argument(help="One message. Default: standard input.")] = None,
    file: Annotated[Path | None, typer.Option(help="JSONL, CSV or xlsx with `text` and optional `id`.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON answer a line, in input order.")] = False,
    ask: Annotated[str | None, typer.Option(help="Answer this yes-or-no question instead, unmeasured.")] = None,
    _config: ConfigOption = None,
) -> None:
    """Answer the questions about one message, or about each row of a file."""
    from triage_bot.config.errors import TriageError

    if file and text is not None:
        raise TriageError("Give either a text or --file, not both.")
    asked = None if ask is None else _asked(ask)
    if file:
        _classify_file(file, asked, as_json)
    else:
        _classify_text(_standard_input() if text is None else text, asked, as_json)


def _asked(ask: str) -> "Asked":
    from pydantic import ValidationError

    from triage_bot.classifier.progress import say
    from triage_bot.config.errors import TriageError, explain
    from triage_bot.config.questions import Noul

    try:
        question = Noul(instructions=ask)
    except ValidationError as error:
        raise TriageError(f"--ask: {explain(error)}") from error
    if not question.instructions:
        raise TriageError('--ask is empty. Give a yes-or-no question, such as "Is this about a delivery?".')
    say(UNMEASURED)
    return {"ask": question}


def _standard_input() -> str:
    from triage_bot.classifier.cleaning import MAX_CHARACTERS
    from triage_bot.config.errors import TriageError

    if not sys.stdin or sys.stdin.isatty():
        raise TriageError("There is no message. Give it as an argument, pipe it in, or use --file.")
    most = 4 * (MAX_CHARACTERS + 2)  # bytes, with a byte-order mark and a line ending
    if len(piped := sys.stdin.buffer.read(most + 1)) > most:
        raise TriageError(f"Standard input is one message, and the limit is {MAX_CHARACTERS:,} characters. Use --file.")
    try:
        return piped.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError as error:
        raise TriageError("Standard input is not UTF-8 text. Convert it and run again.") from error


def _classify_text(text: str, asked: "Asked | None", as_json: bool) -> None:
    from triage_bot.classifier.tables import check_text

    check_text(text)
    classifier = load_classifier()
    result = classifier.classify(text, asked)
    if as_json:
        print(json.dumps(result.model_dump()), flush=True)
        return
    questions = asked or classifier.config.questions
    rows = [
        [title, _decision(questions[name], answer), _probabilities(questions[name], answer)]
        for title, (name, answer) in zip(_titles(classifier, asked), result.answers.items(), strict=True)
    ]
    show_table(["Question", "Decision", "Probabilities"], rows)


def _classify_file(file: Path, asked: "Asked | None", as_json: bool) -> None:
    from triage_bot.classifier.tables import Record
    from triage_bot.config.errors import TriageError

    classifier = load_classifier()
    rows = failed = 0
    for chunk, progress in _chunks(file):
        with progress:
            results = iter(classifier.classify_many([row.text for row in chunk if isinstance(row, Record)], asked))
        outcomes: Outcomes = []
        for row in chunk:
            result = next(results) if isinstance(row, Record) else TriageError(row.cause)
            outcomes.append((row, f"Row {row.number}: {result}" if isinstance(result, TriageError) else result))
        if as_json:
            _print_lines(outcomes)
        else:
            _print_table(outcomes, classifier, asked)
        rows += len(chunk)
        failed += sum(isinstance(outcome, str) for _, outcome in outcomes)
    if not rows:
        raise TriageError(f"{file} has no rows. Add some, each with a text.")
    if failed:
        raise TriageError(f"{failed:,} of {rows:,} rows could not be classified. Each one's cause is in the output.")


def _chunks(file: Path) -> "Iterator[tuple[list[Record | BadRow], AbstractContextManager[object]]]":
    """The file's rows, each lot with a bar to show while it is worked on. Results are printed between bars."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from triage_bot.classifier.tables import read_records

    records = read_records(file)
    chunk = list(itertools.islice(records, CHUNK))
    shown = len(chunk) == CHUNK and sys.stderr.isatty()
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    total = sum(1 for _ in read_records(file)) if shown and file.is_file() else None
    progress = Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=3600)
    task = progress.add_task("Classifying", total=total)
    while chunk:
        yield chunk, progress if shown else nullcontext()
        progress.advance(task, len(chunk))
        chunk = list(itertools.islice(records, CHUNK))


def _print_lines(outcomes: "Outcomes") -> None:
    for row, outcome in outcomes:
        line = {"id": None, "error": outcome} if isinstance(outcome, str) else outcome.model_dump()
        print(json.dumps(line | {"id": row.name}))
    sys.stdout.flush()


def _print_table(outcomes: "Outcomes", classifier: "Classifier", asked: "Asked | None") -> None:
    from triage_bot.classifier.tables import Record

    questions = asked or classifier.config.questions
    rows = []
    for row, outcome in outcomes:
        if isinstance(row, Record) and not isinstance(outcome, str):
            answers = [_briefly(questions[name], answer) for name, answer in outcome.answers.items()]
            text = " ".join(row.text.split())
            rows.append([str(row.name), text if len(text) <= 50 else f"{text[:49]}…", *answers])
        else:
            rows.append([str(row.name), f"Error. {outcome}"])
    show_table(["ID", "Text", *_titles(classifier, asked)], rows)


def _titles(classifier: "Classifier", asked: "Asked | None") -> list[str]:
    if asked:
        return [question.instructions for question in asked.values()]
    return [classifier.config.title(name) for name in classifier.config.questions]


def _decision(question: "Question", answer: "Answer") -> str:
    return WHY[answer.abstained] if answer.abstained else question.name(answer.best)


def _probabilities(question: "Question", answer: "Answer", most: int = SHOWN_OPTIONS) -> str:
    if answer.abstained == "unsupported_language":
        return ""
    ranked = sorted(answer.distribution.items(), key=lambda item: (-item[1], item[0]))
    return " · ".join(f"{question.name(option)} {probability:.0%}" for option, probability in ranked[:most])


def _briefly(question: "Question", answer: "Answer") -> str:
    best = _probabilities(question, answer, most=1)
    if not answer.abstained:
        return best
    return f"{WHY[answer.abstained]} ({best})" if best else WHY[answer.abstained]
