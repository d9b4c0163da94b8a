"""CSV files and workbooks as rows of cells, from the header down, numbered as a spreadsheet shows them."""

import csv
import itertools
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from triage_bot.classifier.tables.columns import Columns, filled, listed
from triage_bot.classifier.tables.formats import part_name, undefuse
from triage_bot.config.errors import TriageError

HEADER_ROWS = 50  # how far down the header may stand
MAX_COLUMNS = 1_000
MAX_LINE = 10_000_000  # characters
MAX_UNPACKED = 200_000_000  # bytes in a workbook
MAX_SHEET_ROWS = 1_048_576  # what a spreadsheet holds

Grid = Iterator[tuple[int, list[str] | TriageError]]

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
        width = width or len(_bounded(cells))
        if len(cells) == width or not "".join(cells).strip():
            yield number, [undefuse(cell) for cell in cells]
        else:
            yield number, ragged(len(cells), width)


def ragged(cells: int, width: int) -> TriageError:
    return TriageError(
        f"The header has {width} cells and this row has {cells}. "
        "Give it one cell a column, with quotes around a text that holds a separator or a line break."
    )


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
    raise columns.missing(columns.text, _likely_header(seen))


def _likely_header(rows: Iterable[list[str]]) -> list[str]:
    return max(map(filled, rows), key=lambda cells: min(len(cells), 3), default=[])


def _bounded(cells: Any) -> Any:
    if len(cells) > MAX_COLUMNS:
        raise TriageError(f"It has over {MAX_COLUMNS:,} columns. Remove those that are not needed.")
    return cells


def xlsx_grid(path: Path, columns: Columns) -> Grid:
    from openpyxl import load_workbook

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which no reading needs
    with path.open("rb") as file:
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED:
                raise TriageError(f"It unpacks to over {MAX_UNPACKED // 10**6} MB. Save it as CSV.")
            with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as workbook:
                yield from _joined(_data_sheet(workbook.worksheets, columns))
        except TriageError:
            raise
        except Exception as error:  # a damaged workbook fails with whatever its zip or XML parser met
            raise TriageError(
                "It is damaged, password-protected or not an xlsx workbook. Save it again as xlsx or CSV."
            ) from error


def _data_sheet(sheets: list[Any], columns: Columns) -> Iterator[tuple[int, list[str]]]:
    found = {}
    seen: list[list[str]] = []
    for sheet in sheets:
        if sheet.sheet_state == "visible":
            rows, start = _sheet_rows(sheet), len(seen)
            for number, cells in itertools.islice(rows, HEADER_ROWS):
                if columns.is_header(cells, seen[start:]):
                    found[sheet.title] = itertools.chain([(number, cells)], rows)
                    break
                seen.append(cells)
    if len(found) > 1:
        raise TriageError(f"The sheets {listed(list(found))} each have a column {columns.text!r}. Hide all but one.")
    if not found:
        raise columns.missing(columns.text, _likely_header(seen))
    return found.popitem()[1]


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # many programs declare a wrong size
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_SHEET_ROWS:
            raise TriageError(f"It has over {MAX_SHEET_ROWS:,} rows. Save it as CSV.")
        yield number, [unescape(_shown(value)) for value in _bounded(values)]


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _joined(rows: Iterator[tuple[int, list[str]]]) -> Grid:
    """The rows at the header's width or more, with each text that was written in parts whole again."""
    number, header = next(rows)
    yield number, header
    places = {heading: place for place, heading in enumerate(header)}
    parts = []
    for heading, place in places.items():
        part = 1
        while (name := part_name(heading, part := part + 1)) in places:
            parts.append((place, places[name]))
    for number, cells in rows:
        if cells:
            cells += [""] * (len(header) - len(cells))
            for first, later in parts:
                cells[first] += cells[later]
            yield number, cells
