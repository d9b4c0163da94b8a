"""Progress on standard error, so that standard output stays clean for results."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Sequence[T], description: str) -> Iterable[T]:
    if not sys.stderr.isatty():
        say(f"{description}...")
        return items
    from rich.console import Console
    from rich.progress import track as bar

    return bar(items, description, console=Console(stderr=True), transient=True)
