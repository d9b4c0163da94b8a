"""What CSV files and workbooks share: rows of cells from the header down, numbered as a spreadsheet shows them."""

from collections.abc import Iterable, Iterator

from triage_bot.classifier.tables.columns import filled
from triage_bot.config.errors import TriageError

HEADER_ROWS = 50  # how far down the header may stand
MAX_COLUMNS = 1_000

Grid = Iterator[tuple[int, list[str] | TriageError]]


def check_width(columns: int) -> int:
    if columns > MAX_COLUMNS:
        raise TriageError(f"It has over {MAX_COLUMNS:,} columns. Remove those that are not needed.")
    return columns


def ragged(cells: int, width: int) -> TriageError:
    return TriageError(
        f"The header has {width} cells and this row has {cells}. "
        "Give it one cell a column, with quotes around a text that holds a separator or a line break."
    )


def likely_header(rows: Iterable[list[str]]) -> list[str]:
    return max(map(filled, rows), key=lambda cells: min(len(cells), 3), default=[])
