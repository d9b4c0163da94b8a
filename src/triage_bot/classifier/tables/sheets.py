"""An xlsx workbook's sheets, row by row, in memory that does not grow with them.

Even when read-only, `load_workbook` keeps every shared string and a little of every row. So the rows are walked here,
and openpyxl reads each one.
"""

import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import DATA_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from triage_bot.classifier.tables.grids import check_width
from triage_bot.config.errors import TriageError

MAX_UNPACKED = 200_000_000  # bytes

Rows = Iterator[tuple[int, list[str]]]

_SPAN = struct.Struct("QQ")


class _SharedStrings:
    """The texts that cells refer to by number, kept in temporary files."""

    def __init__(self, texts: IO[bytes], spans: IO[bytes]) -> None:
        self._texts, self._spans = texts, spans

    def fill(self, source: IO[bytes]) -> None:
        for item in _children(source, f"{{{SHEET_MAIN_NS}}}sst"):
            start = self._texts.tell()
            self._spans.write(_SPAN.pack(start, self._texts.write(Text.from_tree(item).content.encode())))

    def __getitem__(self, number: int) -> str:
        self._spans.seek(number * _SPAN.size)
        start, size = _SPAN.unpack(self._spans.read(_SPAN.size))
        self._texts.seek(start)
        return self._texts.read(size).decode()


@contextmanager
def visible_sheets(file: IO[bytes]) -> Iterator[dict[str, Rows]]:
    """By title, each sheet's rows that hold anything."""
    reader = ExcelReader(file, keep_links=False)
    with reader.archive as archive, tempfile.TemporaryFile() as texts, tempfile.TemporaryFile() as spans:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise TriageError(f"It unpacks to over {MAX_UNPACKED // 10**6} MB. Save it as CSV.")
        reader.read_manifest()
        reader.read_workbook()
        apply_stylesheet(archive, reader.wb)  # only its style tells a date from a number
        strings = _SharedStrings(texts, spans)
        if part := reader.package.find(SHARED_STRINGS):
            strings.fill(archive.open(part.PartName.removeprefix("/")))
        yield {
            sheet.name: _rows(reader, link.target, strings)
            for sheet, link in reader.parser.find_sheets()
            if sheet.state == "visible"
        }


def _rows(reader: ExcelReader, path: str, strings: _SharedStrings) -> Rows:
    parser = WorkSheetParser(None, strings, data_only=True, epoch=reader.wb.epoch, date_formats=reader.wb._date_formats)
    for element in _children(reader.archive.open(path), DATA_TAG):
        number, cells = parser.parse_row(element)
        parser.row_dimensions.clear()
        if values := {cell["column"]: _shown(cell["value"]) for cell in cells if cell["value"] is not None}:
            yield number, [values.get(column + 1, "") for column in range(check_width(max(values)))]


def _children(source: IO[bytes], tag: str) -> Iterator[Element]:
    """Each child of the first element with this tag, dropped from the tree once it has been read."""
    ancestors: list[Element] = []
    with source:
        for event, element in iterparse(source, ("start", "end")):
            if event == "start":
                ancestors.append(element)
            elif ancestors.pop().tag == tag:
                return
            elif ancestors and ancestors[-1].tag == tag:
                yield element
                ancestors[-1].remove(element)


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # The format's escapes are UTF-16 units, so an emoji takes two.
    return unescape(str(value)).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
