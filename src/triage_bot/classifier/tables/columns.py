"""Which of a file's headings is which field."""

from collections.abc import Mapping, Sequence

from triage_bot.config.errors import TriageError
from triage_bot.config.questions import folded

LISTED = 20


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def listed(headings: Sequence[str]) -> str:
    named = [repr(heading[:40]) for heading in filled(headings)]
    return ", ".join(named[:LISTED]) + (", ..." if len(named) > LISTED else "")


class Columns:
    """Finds `id`, `text` and the wanted fields, and remembers what it met for later messages."""

    def __init__(self, mapping: Mapping[str, str], labels: Mapping[str, str]) -> None:
        """`mapping` is from heading to field. `labels` holds each other field and a second name for it, or ""."""
        self.mapping = mapping
        self.names: dict[str, list[str]] = {}
        for field, label in {"id": "", "text": "", **labels}.items():
            mapped = [heading for heading, target in mapping.items() if target == field]
            if len(mapped) > 1:
                raise TriageError(f"The columns {listed(mapped)} are all mapped to {field}. Choose one.")
            self.names[field] = [folded(name) for name in mapped or (field, label) if name]
        for heading, target in mapping.items():
            if target not in self.names:
                raise TriageError(f"Cannot map {heading!r} to {target!r}. Choose one of: {', '.join(self.names)}.")
        for field, names in self.names.items():
            if field not in mapping.values():
                others = [folded(name) for name in (*mapping, *self.names) if name != field]
                self.names[field] = [name for name in names if name not in others]
        self.text = next((heading for heading, target in mapping.items() if target == "text"), "text")
        self.found: set[str] = set()
        self.first: Sequence[str] = []

    def is_header(self, cells: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
        """Under a row as full as itself, a row that says "text" is data: titles have a cell or two."""
        if folded(self.text) not in map(folded, cells):
            return False
        return all(len(filled(row)) < max(len(filled(cells)), 3) for row in above)

    def locate(self, headings: Sequence[str]) -> dict[str, int]:
        """Each field's position. A field's own name goes before its label."""
        known = [folded(heading) for heading in headings]
        places = {}
        for field, names in self.names.items():
            if name := next((name for name in names if name in known), None):
                if known.count(name) > 1:
                    raise TriageError(f"Two columns are called {name!r}. Rename or remove one.")
                places[field] = known.index(name)
        self.found.update(places)
        self.first = self.first or headings
        return places

    def missing(self, heading: str, headings: Sequence[str]) -> TriageError:
        return TriageError(
            f"There is no column {heading!r}, only {listed(headings) or 'empty rows'}. Give a column that name."
        )

    def require_mapped(self) -> None:
        for heading, field in self.mapping.items():
            if field not in self.found:
                raise self.missing(heading, self.first)
