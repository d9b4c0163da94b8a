"""What reading and writing must agree on for a text to come back as it went out."""

import re
from pathlib import Path
from typing import Literal

from triage_bot.config.errors import TriageError

Format = Literal["jsonl", "csv", "tsv", "xlsx"]
SUFFIXES: dict[str, Format] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".txt": "csv",
    ".xlsx": "xlsx",
}

_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in SUFFIXES:
        raise TriageError(f"Cannot tell the format of {path}. Use a file whose name ends in .jsonl, .csv or .xlsx.")
    return SUFFIXES[path.suffix.lower()]


def defuse(cell: str) -> str:
    """A CSV cell that a spreadsheet would run gets an apostrophe in front."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def undefuse(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def part_name(column: str, part: int) -> str:
    """The heading over each part of a text that is too long for one xlsx cell."""
    return column if part == 1 else f"{column} (part {part})"
