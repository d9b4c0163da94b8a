"""Records as files that are safe to open in a spreadsheet, and that read back the same."""

import codecs
import csv
import itertools
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any

from triage_bot.classifier.tables.formats import Format, defuse, format_of, part_name
from triage_bot.config.errors import TriageError

MAX_SHEET_ROWS = 1_048_576
MAX_CELL = 32_767  # UTF-16 units in an xlsx cell
Records = Iterable[Mapping[str, object]]

_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_records(records: Records, target: Path | IO[bytes]) -> None:
    """The first record's keys are the columns. A path's name gives the format, and a stream gets JSONL."""
    if not isinstance(target, Path):
        _write_jsonl(records, target)
        return
    write = _WRITERS[format_of(target)]
    try:
        with tempfile.TemporaryFile() as draft:  # a failure on the way leaves an earlier file as it was
            write(records, draft)
            draft.seek(0)
            with target.open("wb") as file:
                shutil.copyfileobj(draft, file)
    except OSError as error:
        raise TriageError(f"Cannot write {target}: {error.strerror}. Choose another path.") from error


def _write_jsonl(records: Records, file: IO[bytes]) -> None:
    for record in records:
        line = json.dumps(dict(record), ensure_ascii=False)
        # Some readers end a line at these, too.
        file.write(re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line).encode() + b"\n")


def _write_csv(records: Records, file: IO[bytes], delimiter: str = ",") -> None:
    # Excel needs the byte-order mark to read UTF-8.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    for row in _table(records):
        writer.writerow([defuse(value) if isinstance(value, str) else value for value in row])


def _write_xlsx(records: Records, file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    header, *rows = _table(records)
    if len(rows) >= MAX_SHEET_ROWS:
        raise TriageError(f"A sheet holds {MAX_SHEET_ROWS:,} rows. Write CSV or JSONL instead.")
    split = [[_parts(value) for value in row] for row in rows]
    widths = [max((len(row[place]) for row in split), default=1) for place in range(len(header))]
    headings = [
        [_parts(part_name(name, part + 1))[0] for part in range(width)]
        for name, width in zip(header, widths, strict=True)
    ]
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Rows")
    sheet.freeze_panes = "A2"
    if "text" in header:
        sheet.column_dimensions[get_column_letter(sum(widths[: header.index("text")]) + 1)].width = 80
    for row in (headings, *split):
        cells = []
        for parts, width in zip(row, widths, strict=True):
            for value in parts + [None] * (width - len(parts)):
                cells.append(cell := WriteOnlyCell(sheet, value))
                if isinstance(value, str):
                    cell.data_type = "s"  # never a formula or an error code
        sheet.append(cells)
    workbook.save(file)


def _parts(value: object) -> list[Any]:
    """A value as the one or more cells that hold it, with what XML cannot carry in the format's own escapes."""
    if not isinstance(value, str):
        return [value]
    escaped = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(escaped.encode("utf-16-le")) <= 2 * MAX_CELL:
        return [escaped]
    return _parts(value[: len(value) // 2]) + _parts(value[len(value) // 2 :])


def _table(records: Records) -> Iterable[list[Any]]:
    """The header, then each record's values."""
    rest = iter(records)
    first = list(itertools.islice(rest, 1))
    header = list(first[0]) if first else ["id", "text"]
    yield header
    for record in itertools.chain(first, rest):
        yield [record.get(name) for name in header]


_WRITERS: dict[Format, Callable[[Records, IO[bytes]], None]] = {
    "jsonl": _write_jsonl,
    "csv": _write_csv,
    "tsv": partial(_write_csv, delimiter="\t"),
    "xlsx": _write_xlsx,
}
