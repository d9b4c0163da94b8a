"""Labelled rows, read all or nothing."""

from collections.abc import Mapping
from pathlib import Path

from triage_bot.classifier.rows import Row
from triage_bot.classifier.tables.columns import LISTED, Columns, folded, listed
from triage_bot.classifier.tables.records import BadRow, Record, records
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import Question

MAX_ROWS = 1_000_000


def read_rows(
    path: Path,
    questions: Mapping[str, Question],
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, Mapping[str, str]] | None = None,
) -> list[Row]:
    """Every row, or one error that lists the bad ones. A row with no id gets its row number.

    `columns` maps a heading to `text`, `id` or a question: {"Body": "text"}. `values` maps, by question, what the file
    says to an option, or to "" for no label: {"department": {"Finance": "billing"}}.
    """
    wanted = Columns(columns or {}, {name: question.label for name, question in questions.items()})
    meanings = _meanings(questions, values or {})
    rows: list[Row] = []
    bad: list[BadRow] = []
    for record in records(path, wanted):
        row = record if isinstance(record, BadRow) else _labelled(record, questions, meanings)
        if isinstance(row, Row):
            rows.append(row)
        else:
            bad.append(row)
        if len(bad) > LISTED:
            break
        if len(rows) > MAX_ROWS:
            raise TriageError(f"{path} has over {MAX_ROWS:,} rows. Split it.")
    if bad:
        more = ["There are more."] if len(bad) > LISTED else []
        raise TriageError(
            "\n  ".join([f"Nothing was read from {path}. Correct these rows:", *map(str, bad[:LISTED]), *more])
        )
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
) -> Row | BadRow:
    labels, problems = {}, []
    for name, value in record.fields.items():
        key = name, folded("" if value is None else value)
        try:
            if option := meanings[key] if key in meanings else _option(questions[name], value):
                labels[name] = option
        except ValueError as error:
            problems.append(f"{name} {error}.")
    if problems:
        return BadRow(record.number, record.id, " ".join(problems))
    return Row(str(record.name), record.text, labels)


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
