"""The one place that reads and writes JSONL, CSV and xlsx."""

from triage_bot.classifier.tables.formats import format_of
from triage_bot.classifier.tables.labelled import Entry, read_entries, read_rows, refusal
from triage_bot.classifier.tables.records import BadRow, Record, check_text, read_records
from triage_bot.classifier.tables.writing import write_records

__all__ = [
    "BadRow",
    "Entry",
    "Record",
    "check_text",
    "format_of",
    "read_entries",
    "read_records",
    "read_rows",
    "refusal",
    "write_records",
]
