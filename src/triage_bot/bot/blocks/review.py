"""The review: corrections one by one, confirmations a line each, and their modals."""

from collections.abc import Mapping
from dataclasses import dataclass

from triage_bot.bot.blocks import forms, kit, wording
from triage_bot.bot.blocks.ids import Review
from triage_bot.bot.blocks.kit import Json, dotted, escape
from triage_bot.bot.blocks.scene import NAME_LIMIT
from triage_bot.bot.cases import answers_of
from triage_bot.bot.review.review_queue import Item, Page
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.review import Pile, Step
from triage_bot.config.settings import Config

CLIP = 280
SKIM = 160
MAX_PARTIES = 20  # a row holds 25 buttons
NO_LEADS = "No leads are set. List their user IDs or user groups as `leads` under [slack] in the bot's config."


@dataclass(frozen=True)
class Sheet:
    config: Config
    names: Mapping[str, str]
    """Of those who gave the labels."""

    def blocks(self, pages: list[Page], last: Step | None) -> list[Json]:
        blocks = []
        for page in pages:
            blocks.append(
                kit.header(f"{page.pile.capitalize()} to review: {f'{page.total:,}' if page.total else 'none'}")
            )
            if page.pile == Pile.CORRECTIONS:
                blocks += [block for item in page.items for block in ({"type": "divider"}, *self._correction(item))][1:]
            else:
                blocks += map(self._confirmation, page.items)
            blocks += _page_controls(page)
        if last:
            blocks.insert(1, kit.section(f"You {last.summary}.", kit.button("Undo", Review.UNDO, str(last.id))))
        return blocks

    def whole(self, item: Item) -> Json:
        """A text may have been edited between two people's labels; then each version is shown."""
        blocks = [self._comparison(item, forms.REASON_LIMIT)]
        for text in dict.fromkeys(label.text for label in item.parties):
            blocks += [{"type": "divider"}, *kit.in_full(text)]
        return kit.modal("The whole text", blocks)

    def form(self, item: Item, metadata: str) -> Json:
        """What people dispute starts empty."""
        label = item.parties[0]
        agreed = {
            name: option
            for name, option in label.labels.items()
            if all(other.labels.get(name, option) == option for other in item.parties)
        }
        blocks = [
            kit.quote(label.text, limit=2000, lines=20),
            self._comparison(item, forms.REASON_LIMIT),
            kit.context("What you leave empty stays unlabelled. Your answers overrule any that contradict them."),
            *forms.label_fields(self.config, agreed),
        ]
        return kit.form("Edit and approve", blocks, Review.FORM, "Approve", metadata)

    def _correction(self, item: Item) -> list[Json]:
        ticket, text = item.ticket(), item.parties[0].text
        quote = kit.quote(text, CLIP, lines=4)
        controls = [kit.button("Approve", Review.APPROVE, ticket, primary=True)]
        if item.conflict:
            controls = [
                kit.button(f"{self._name(label)} is right", f"{Review.APPROVE}:{place}", item.ticket(label))
                for place, label in enumerate(item.parties[:MAX_PARTIES])
            ]
        controls.append(kit.button("Edit", Review.EDIT, ticket))
        controls.append(kit.button("Reject all" if item.conflict else "Reject", Review.REJECT, ticket))
        controls.append(kit.button("Read all", Review.READ, ticket))
        return [quote, self._comparison(item, SKIM), kit.actions(f"review:{ticket}", controls)]

    def _confirmation(self, item: Item) -> Json:
        [label] = item.parties
        choices = {"Read all": Review.READ, "Approve": Review.APPROVE, "Edit": Review.EDIT, "Reject": Review.REJECT}
        options = [kit.option(words, f"{action} {item.ticket()}") for words, action in choices.items()]
        said = dotted(*(self._answer(*answer) for answer in label.labels.items()), self._name(label))
        return {
            "type": "section",
            "text": kit.plain(f"✓ {said}\n“{kit.shorten(' '.join(label.text.split()), SKIM)}”"),
            "accessory": {"type": "overflow", "action_id": Review.MENU, "options": options},
        }

    def _comparison(self, item: Item, reason_limit: int) -> Json:
        lines = ["*Conflict: these people disagree.*"] if item.conflict else []
        lines.append(f"Model: {self._prediction(item)}")
        for label in item.parties:
            answers = dotted(*(escape(self._answer(*answer)) for answer in label.labels.items()))
            standing = "already approved" if label.status == "approved" else None
            reason = f"“{escape(label.reason, reason_limit)}”" if label.reason else None
            lines.append(dotted(f"{escape(self._name(label))}: *{answers}*", standing, reason))
        return kit.section("\n".join(lines))

    def _prediction(self, item: Item) -> str:
        """For the questions that people answered."""
        answers = answers_of(item.parties[0].prediction, self.config)
        guesses = [
            f"{escape(self._answer(name, answer.best))} {kit.percent(answer.distribution[answer.best])}"
            + (" (unsure)" if answer.abstained else "")
            for name, answer in answers.items()
            if any(name in label.labels for label in item.parties)
        ]
        return dotted(*guesses) if guesses and not wording.is_unsupported(answers) else "no guess"

    def _answer(self, name: str, option: str) -> str:
        if not self.config.has(name, option):
            return f"{name}: {option} (no longer in the config)"
        question = self.config.questions[name]
        if name == self.config.policy.route_by:
            return question.name(option)
        return f"{self.config.title(name)}: {question.name(option)}"

    def _name(self, label: Label) -> str:
        return kit.shorten(self.names[label.who], NAME_LIMIT)


def _page_controls(page: Page) -> list[Json]:
    controls = []
    if tickets := [item.ticket() for item in page.items if not item.conflict]:
        but = "" if len(tickets) == len(page.items) else ", no conflicts"
        controls.append(kit.button(f"Approve this page ({len(tickets)}{but})", Review.APPROVE_PAGE, " ".join(tickets)))
    for words, number in (("Previous", page.number - 1), ("Next", page.number + 1)):
        if 1 <= number <= page.pages:
            label = f"{words}: page {number:,} of {page.pages:,}"
            controls.append(kit.button(label, f"{Review.TURN}:{words}", f"{page.pile} {number}"))
    return [kit.actions(f"review:{page.pile}", controls)] if controls else []
