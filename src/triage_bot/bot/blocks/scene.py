"""A case, with what only Slack knows about it: the link to its source, and people's names."""

from dataclasses import dataclass

from triage_bot.bot.blocks import wording
from triage_bot.bot.blocks.kit import dotted, escape, link
from triage_bot.bot.cases import Case

NAME_LIMIT = 60
SNIPPET_LIMIT = 100


@dataclass(frozen=True)
class Scene:
    case: Case
    link: str
    names: dict[str, str]

    def name(self, user: str | None) -> str:
        return escape(self.names.get(user or "", ""), NAME_LIMIT)

    @property
    def source(self) -> str:
        """Who wrote, where, and the way there."""
        first = self.case.messages[0]
        return dotted(escape(first.author_name or "", NAME_LIMIT), f"<#{first.channel}>", link(self.link, "Open"))

    @property
    def snippet(self) -> str:
        return f"“{escape(self.case.text, SNIPPET_LIMIT)}”" if self.case.text else ""

    @property
    def flags(self) -> list[str]:
        return wording.flags(self.case.config, self.case.answers, self.case.given, self.case.reply_alerts)

    @property
    def taken(self) -> str | None:
        return f"taken by {self.name(self.case.request.owner)}" if self.case.request.owner else None
