"""Tables for people. Whatever a cell holds stays text: never markup, never a terminal escape."""

import io
import sys
from collections.abc import Iterable, Sequence

PIPED_WIDTH = 160


def plain(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in header:
        table.add_column(Text(plain(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal has every character
    console = Console(width=None if sys.stdout.isatty() else PIPED_WIDTH)
    if title:
        console.print(Text(f"\n{plain(title)}", style="bold"))
    console.print(table)
