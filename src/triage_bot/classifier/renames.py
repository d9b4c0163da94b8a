"""Identifiers that a team has renamed or merged. Trained heads keep their old names and are followed through here."""

from pydantic import RootModel


class Renames(RootModel[list[tuple[str, str]]]):
    """(old, new) pairs, oldest first. A name is `question` or `question.option`."""

    root: list[tuple[str, str]] = []

    def since(self, count: int) -> "Renames":
        """The renames that a model trained after the first `count` of them has not seen."""
        return Renames(self.root[count:])

    def question(self, question: str) -> str:
        return self._follow(question, "")[0]

    def option(self, question: str, option: str) -> str:
        """Today's name of an option, given its own and its question's old names."""
        return self._follow(question, option)[1]

    def labels(self, labels: dict[str, str]) -> dict[str, str]:
        return dict(self._follow(question, option) for question, option in labels.items())

    def _follow(self, question: str, option: str) -> tuple[str, str]:
        for old, new in self.root:
            if old == question:
                question = new
            elif old == f"{question}.{option}":
                option = new.partition(".")[2]
        return question, option
