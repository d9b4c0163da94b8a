"""Any of the three formats as a stream of texts."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from triage_bot.classifier.cleaning import check_length
from triage_bot.classifier.tables.columns import Columns
from triage_bot.classifier.tables.delimited import csv_grid, lines
from triage_bot.classifier.tables.formats import format_of
from triage_bot.classifier.tables.grids import Grid, ragged
from triage_bot.config.errors import TriageError

_BROKEN = re.compile("[\ud800-\udfff]")  # half of a character, which no file or database can hold


@dataclass(frozen=True)
class _Placed:
    number: int
    """The line of a JSONL file, or the row as a spreadsheet shows it."""
    id: str | int | None

    @property
    def name(self) -> str | int:
        """The id or, with none, the row number."""
        return self.number if self.id is None else self.id


@dataclass(frozen=True)
class Record(_Placed):
    text: str
    fields: dict[str, object]


@dataclass(frozen=True)
class BadRow(_Placed):
    cause: str

    def __str__(self) -> str:
        return f"Row {self.number}: {self.cause}"


def read_records(path: Path) -> Iterator[Record | BadRow]:
    """Each row that is not empty. Only the whole file's faults raise."""
    return records(path, Columns({}, {}))


def records(path: Path, columns: Columns) -> Iterator[Record | BadRow]:
    format = format_of(path)
    try:
        if format == "jsonl":
            yield from _from_jsonl(path, columns)
        elif format in ("csv", "tsv"):
            yield from _from_grid(csv_grid(path, columns), columns)
        else:
            from triage_bot.classifier.tables.workbooks import xlsx_grid  # openpyxl would slow every start

            yield from _from_grid(xlsx_grid(path, columns), columns)
    except OSError as error:
        raise TriageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise TriageError(f'{path} is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8" or xlsx).') from error
    except TriageError as error:
        raise TriageError(f"{path}: {error}") from error


def _from_grid(grid: Grid, columns: Columns) -> Iterator[Record | BadRow]:
    _, header = next(grid)
    assert isinstance(header, list)
    places = columns.locate(header)
    columns.require_mapped()
    width = max((place + 1 for place, heading in enumerate(header) if heading.strip()), default=0)
    for number, cells in grid:
        if isinstance(cells, TriageError):
            yield BadRow(number, None, str(cells))
        elif "".join(cells[width:]).strip():
            yield BadRow(number, None, str(ragged(len(cells), width)))
        elif "".join(cells).strip():
            fields: dict[str, object] = {field: cells[place] for field, place in places.items()}
            if "id" in places:
                fields["id"] = cells[places["id"]].strip()
            yield _record(number, fields)


def _from_jsonl(path: Path, columns: Columns) -> Iterator[Record | BadRow]:
    started = False
    for number, line in enumerate(lines(path), 1):
        if not (line := line.strip()):
            continue
        if not started and (line in ("[", "{") or line.startswith("[{")):
            raise TriageError("It is one JSON document. Write JSONL: one whole object on each line.")
        started = True
        try:
            pairs = _json_pairs(line)
            keys = [key for key, _ in pairs]
            fields = {field: pairs[place][1] for field, place in columns.locate(keys).items()}
        except TriageError as error:
            yield BadRow(number, None, str(error))
            continue
        record = _record(number, fields)
        yield record if "text" in fields else BadRow(number, record.id, str(columns.missing(columns.text, keys)))


def _json_pairs(line: str) -> tuple[tuple[str, object], ...]:
    """Pairs, since a dictionary would hide a repeated key."""
    try:
        pairs = json.loads(line, object_pairs_hook=tuple)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}: character {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        raise TriageError(f"It is not valid JSON ({cause}). Write one whole object on each line.") from error
    if not isinstance(pairs, tuple):
        raise TriageError('It is not a JSON object. Write it as {"text": "..."}.')
    return pairs


def _record(number: int, fields: dict[str, object]) -> Record | BadRow:
    given, text = fields.get("id"), fields.get("text")
    if isinstance(given, bool) or not isinstance(given, str | int | None):
        return BadRow(number, None, "The id is neither a string nor a whole number. Put it in quotes.")
    if isinstance(given, str) and _BROKEN.search(given):
        return BadRow(number, None, "The id holds a broken character. Remove it.")
    identifier = None if given == "" else given
    if not isinstance(text, str | None):
        return BadRow(number, identifier, "The text is not a string. Put it in quotes.")
    try:
        check_text(text or "")
    except TriageError as error:
        return BadRow(number, identifier, str(error))
    return Record(number, identifier, text or "", {k: v for k, v in fields.items() if k not in ("id", "text")})


def check_text(text: str) -> None:
    """Refuse what no model would read, without the cost of cleaning it."""
    check_length(text)
    if not any(character.isprintable() and not character.isspace() for character in text):
        raise TriageError("The text is empty. Give the message to classify.")
    if _BROKEN.search(text):
        raise TriageError("The text holds a character that is not valid UTF-8. Remove it.")
