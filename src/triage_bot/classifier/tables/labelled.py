"""Labelled rows, read all or nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from triage_bot.classifier.rows import Row
from triage_bot.classifier.tables.columns import LISTED, Columns, listed
from triage_bot.classifier.tables.records import BadRow, Record, records
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import Question, folded

MAX_ROWS = 1_000_000


@dataclass(frozen=True)
class Entry:
    """A row, with what else its file says about it."""

    number: int
    row: Row
    blank: list[str]
    """The questions that have a column but no answer."""
    extra: dict[str, object]


def read_rows(path: Path, questions: Mapping[str, Question]) -> list[Row]:
    return [entry.row for entry in read_entries(path, questions, {}, {})]


def refusal(headline: str, bad: Sequence[BadRow]) -> TriageError:
    more = ["There are more."] if len(bad) > LISTED else []
    return TriageError("\n  ".join([f"{headline} Correct these rows:", *map(str, bad[:LISTED]), *more]))


def read_entries(
    path: Path,
    questions: Mapping[str, Question],
    columns: Mapping[str, str],
    values: Mapping[str, Mapping[str, str]],
    extra: Sequence[str] = (),
) -> list[Entry]:
    """Every row, or one error that lists the bad ones. A row with no id gets its row number.

    `columns` maps a heading to `text`, `id` or a question: {"Body": "text"}. `values` maps, by question, what the file
    says to an option, or to "" for no label: {"department": {"Finance": "billing"}}. `extra` names more columns.
    """
    wanted = Columns(columns, {name: question.label for name, question in questions.items()} | dict.fromkeys(extra, ""))
    meanings = _meanings(questions, values)
    rows: list[Entry] = []
    bad: list[BadRow] = []
    for record in records(path, wanted):
        row = record if isinstance(record, BadRow) else _labelled(record, questions, meanings)
        if isinstance(row, Entry):
            rows.append(row)
        else:
            bad.append(row)
        if len(bad) > LISTED:
            break
        if len(rows) > MAX_ROWS:
            raise TriageError(f"{path} has over {MAX_ROWS:,} rows. Split it.")
    if bad:
        raise refusal(f"Nothing was read from {path}.", bad)
    if not rows:
        raise TriageError(f"{path} has no rows. Add some, each with a text and its labels.")
    wanted.require_mapped()
    if not wanted.found & questions.keys():
        raise TriageError(
            f"{path} has no column for any question, only {listed(wanted.first)}. "
            f"Name a column after one of: {', '.join(questions)}."
        )
    return rows


def _meanings(
    questions: Mapping[str, Question], values: Mapping[str, Mapping[str, str]]
) -> dict[tuple[str, str], str | None]:
    meanings = {}
    for name, mapping in values.items():
        if name not in questions:
            raise TriageError(f"Cannot map labels for {name!r}. Choose one of: {', '.join(questions)}.")
        for said, meant in mapping.items():
            try:
                meanings[name, folded(said)] = _option(questions[name], meant)
            except ValueError as error:
                raise TriageError(f"Cannot map {said!r} for {name}: {error}.") from error
    return meanings


def _labelled(
    record: Record, questions: Mapping[str, Question], meanings: Mapping[tuple[str, str], str | None]
) -> Entry | BadRow:
    labels, problems = {}, []
    asked = {name: value for name, value in record.fields.items() if name in questions}
    for name, value in asked.items():
        key = name, folded("" if value is None else value)
        try:
            if option := meanings[key] if key in meanings else _unambiguous(questions[name], value):
                labels[name] = option
        except ValueError as error:
            problems.append(f"{name} {error}.")
    if problems:
        return BadRow(record.number, record.id, " ".join(problems))
    blank = [name for name in asked if name not in labels]
    extra = {name: value for name, value in record.fields.items() if name not in asked}
    return Entry(record.number, Row(str(record.name), record.text, labels), blank, extra)


def _unambiguous(question: Question, value: object) -> str | None:
    """A JSON number is a level's place. A number typed in a cell may as well be a level's name."""
    option = _option(question, value)
    typed_number = isinstance(value, str) and value.strip().removesuffix(".0") == option
    if option and typed_number and (named := question.namesake(option)):
        raise ValueError(
            f"{option} is the name of one level and the number of another, as levels count from 0. "
            f"Write 'level {named}' for the one named {option}, or else 'level {option}'"
        )
    return option


def _option(question: Question, value: object) -> str | None:
    """None for a blank."""
    if value is None:
        return None
    try:
        return question.option(value)
    except ValueError:
        if str(value).strip().lower() in ("", "null"):
            return None
        raise
