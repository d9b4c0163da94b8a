"""Which model answers, and the way to a better one."""

from dataclasses import dataclass
from datetime import datetime

from triage_bot.bot.blocks import kit
from triage_bot.bot.blocks.ids import Models
from triage_bot.bot.blocks.kit import Json
from triage_bot.classifier.learning.registry import SHIPPED, Comparison


@dataclass(frozen=True)
class Trained:
    version: str
    created: datetime
    rows: int
    comparison: Comparison

    @property
    def origin(self) -> str:
        when = kit.when(self.created.timestamp(), "{date_short_pretty} {time}")
        return f"trained {when} on {kit.count(self.rows, 'row')}"


@dataclass(frozen=True)
class Shelf:
    active: Trained | None
    """None for the shipped model."""
    previous: str | None
    candidate: Trained | None

    @property
    def version(self) -> str:
        return self.active.version if self.active else SHIPPED


def section(shelf: Shelf, unlearned: int, training: bool, failure: str | None) -> list[Json]:
    back = kit.button(f"Roll back to {shelf.previous}", Models.ROLL_BACK, shelf.version) if shelf.previous else None
    active = kit.dotted(f"Active model: *{shelf.version}*", shelf.active.origin if shelf.active else None)
    blocks = [kit.header("Models"), kit.section(active, back)]
    if training:
        return [*blocks, kit.section("*Training…* The bot keeps answering, and the result will appear here.")]
    waiting = f"{kit.count(unlearned, 'approved label')} not yet learned by the active model."
    blocks.append(kit.section(waiting, kit.button("Train", Models.TRAIN, shelf.version)))
    if failure:
        blocks.append(kit.section(f"*The last training failed.* {kit.escape(failure, 600)}"))
    return [*blocks, _candidate(shelf.candidate)] if shelf.candidate else blocks


def _candidate(model: Trained) -> Json:
    text = f"Candidate: *{model.version}* · {model.origin}\nOn labels left out of its training, it {model.comparison}."
    if model.comparison.worse:
        return kit.section(
            f"{text}\n*Significantly worse,* so it cannot be activated. Look for mistakes in the labels."
        )
    return kit.section(text, kit.button(f"Activate {model.version}", Models.ACTIVATE, model.version, primary=True))
