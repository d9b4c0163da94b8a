"""A labelled text."""

from collections.abc import Mapping
from dataclasses import dataclass

from triage_bot.config.questions import Question, Value


@dataclass(frozen=True)
class Row:
    id: str
    text: str
    labels: dict[str, str]
    """Option identifiers by question. A question that nobody answered is absent."""

    def record(self, questions: Mapping[str, Question]) -> dict[str, Value | None]:
        """The row as files hold it: `id`, `text` and one field per question."""
        labels = {
            name: question.value(self.labels[name]) if self.labels.get(name) in question.options else None
            for name, question in questions.items()
        }
        return {"id": self.id, "text": self.text, **labels}
