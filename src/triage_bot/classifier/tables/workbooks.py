"""The one sheet of a workbook that holds the texts, as a grid."""

import itertools
import warnings
from pathlib import Path

from triage_bot.classifier.tables.columns import Columns, listed
from triage_bot.classifier.tables.formats import part_name
from triage_bot.classifier.tables.grids import HEADER_ROWS, Grid, likely_header
from triage_bot.classifier.tables.sheets import Rows, visible_sheets
from triage_bot.config.errors import TriageError


def xlsx_grid(path: Path, columns: Columns) -> Grid:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which no reading needs
    with path.open("rb") as file:
        try:
            with visible_sheets(file) as sheets:
                yield from _joined(_data_sheet(sheets, columns))
        except TriageError:
            raise
        except Exception as error:  # a damaged workbook fails with whatever its zip or XML parser met
            raise TriageError(
                "It is damaged, password-protected or not an xlsx workbook. Save it again as xlsx or CSV."
            ) from error


def _data_sheet(sheets: dict[str, Rows], columns: Columns) -> Rows:
    found = {}
    seen: list[list[str]] = []
    for title, rows in sheets.items():
        start = len(seen)
        for number, cells in itertools.islice(rows, HEADER_ROWS):
            if columns.is_header(cells, seen[start:]):
                found[title] = itertools.chain([(number, cells)], rows)
                break
            seen.append(cells)
    if len(found) > 1:
        raise TriageError(f"The sheets {listed(list(found))} each have a column {columns.text!r}. Hide all but one.")
    if not found:
        raise columns.missing(columns.text, likely_header(seen))
    return found.popitem()[1]


def _joined(rows: Rows) -> Grid:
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
        cells += [""] * (len(header) - len(cells))
        for first, later in parts:
            cells[first] += cells[later]
        yield number, cells
