"""Text files as lines, and CSV files as a grid."""

import csv
import itertools
from collections.abc import Iterator
from pathlib import Path

from triage_bot.classifier.tables.columns import Columns
from triage_bot.classifier.tables.formats import undefuse
from triage_bot.classifier.tables.grids import HEADER_ROWS, Grid, check_width, likely_header, ragged
from triage_bot.config.errors import TriageError

MAX_LINE = 10_000_000  # characters

_NO_DELIMITER = "\ud800"  # decoding never yields it


def lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise TriageError(f"Line {number} has over {MAX_LINE:,} characters. Remove or shorten it.")
            yield line


def csv_grid(path: Path, columns: Columns) -> Grid:
    csv.field_size_limit(MAX_LINE)
    source = lines(path)
    above, header, delimiter = _csv_header(source, columns)
    reader = csv.reader(itertools.chain([header], source), delimiter=delimiter, skipinitialspace=True, strict=True)
    width = 0
    for number in itertools.count(above + 1):
        start = above + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            end = above + reader.line_num
            where = f"line {start}" if start == end else f"lines {start} to {end}"
            problem = TriageError(
                f'A quote (") is unclosed or stray, so {where} cannot be read. Close it, or double it in a quoted cell.'
            )
            if not width or "limit" in str(error):  # there is no telling where the next row starts
                raise problem from error
            yield number, problem
            continue
        if cells is None:
            return
        width = width or check_width(len(cells))
        if len(cells) == width or not "".join(cells).strip():
            yield number, [undefuse(cell) for cell in cells]
        else:
            yield number, ragged(len(cells), width)


def _csv_header(source: Iterator[str], columns: Columns) -> tuple[int, str, str]:
    """The number of lines above the header, its line, and the delimiter that it uses."""
    delimiters = ",;\t"
    seen: list[list[str]] = []
    for above, line in enumerate(itertools.islice(source, HEADER_ROWS)):
        if (declared := line.strip('"\r\n')).lower().startswith("sep=") and len(declared) == len("sep=,"):
            delimiters = declared[-1]
            continue
        splits = {d: next(csv.reader([line], delimiter=d, skipinitialspace=True)) for d in delimiters}
        for delimiter, cells in splits.items():
            if columns.is_header(cells, seen):
                return above, line, delimiter if len(cells) > 1 else _NO_DELIMITER
        seen.append(max(splits.values(), key=len))
    raise columns.missing(columns.text, likely_header(seen))
