"""`/triage`. Anything that is not a subcommand is a text to classify."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp

from triage_bot.bot import pausing, reading, rendering
from triage_bot.bot.blocks import details, kit
from triage_bot.bot.desk import Desk
from triage_bot.bot.review import leading, review_queue
from triage_bot.bot.slack.api import Json
from triage_bot.bot.trust import showing
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import Noul
from triage_bot.handlers.slack.access import require_lead
from triage_bot.handlers.slack.replies import answer, say

COMMAND = "/triage"
MAX_QUESTION = 300


@dataclass(frozen=True)
class Subcommand:
    run: Callable[[Desk, str, str], Awaitable[list[Json]]]
    """Takes the desk, the user and the rest of the line. Its blocks are shown to that user alone."""
    summary: str
    arguments: str = ""
    """Without any, it must stand alone: "open the invoice" is a text."""
    for_leads: bool = False


async def _help(desk: Desk, user: str, rest: str) -> list[Json]:
    lines = [f"`{COMMAND} text` shows what the model makes of a text. Only you see it, and nothing is stored."]
    for name, each in SUBCOMMANDS.items():
        usage = f"{COMMAND} {name} {each.arguments}".strip()
        lines.append(f"`{usage}` {each.summary}{' Leads only.' if each.for_leads else ''}")
    about = (
        "Each customer message gets a card in the feed. Click a team to route it: your click is also kept as a label "
        "that the model can learn from. For any other message, use its shortcut *Triage this message*."
    )
    return [kit.section(about), kit.section("\n".join(lines))]


async def _open(desk: Desk, user: str, rest: str) -> list[Json]:
    return await rendering.open_list(desk)


async def _stats(desk: Desk, user: str, rest: str) -> list[Json]:
    return await showing.last_seven_days(desk)


async def _check(desk: Desk, user: str, rest: str) -> list[Json]:
    return await showing.for_leads(desk, user)


async def _review(desk: Desk, user: str, rest: str) -> list[Json]:
    await desk.store.write(review_queue.rewind, user)
    return await leading.review_section(desk, user)


async def _ask(desk: Desk, user: str, rest: str) -> list[Json]:
    question, _, text = (part.strip() for part in rest.partition("|"))
    if not question or not text or len(question) > MAX_QUESTION:
        raise TriageError(
            f"Give a yes-or-no question of up to {MAX_QUESTION} characters, a | and the text: "
            f"`{COMMAND} ask Is a deadline mentioned? | We need this by Friday.`"
        )
    result = await desk.answering.classify(text, {"ask": Noul(instructions=question)})
    return details.asked(question, text, result.answers["ask"])


async def _set_paused(paused: bool, desk: Desk, user: str, rest: str) -> list[Json]:
    changed = await desk.store.write(pausing.set_paused, paused, await desk.directory.name(user))
    return say(f"Triage is {'now' if changed else 'already'} {'paused' if paused else 'running'}.")


SUBCOMMANDS = {
    "ask": Subcommand(_ask, "answers a yes-or-no question of your own, unmeasured.", "question | text"),
    "open": Subcommand(_open, "lists what has no team or no owner."),
    "stats": Subcommand(_stats, "shows the last seven days in figures."),
    "check": Subcommand(_check, "opens the blind checks, and shows what is ready to auto-route.", for_leads=True),
    "review": Subcommand(_review, "shows the labels that wait for approval.", for_leads=True),
    "pause": Subcommand(partial(_set_paused, True), "holds all new posts; nothing is lost.", for_leads=True),
    "resume": Subcommand(partial(_set_paused, False), "posts what was held, and carries on.", for_leads=True),
    "help": Subcommand(_help, "shows this."),
}


def register(app: AsyncApp) -> None:
    app.command(COMMAND)(triage)


async def triage(ack: AsyncAck, desk: Desk, body: Json) -> None:
    await ack()
    await answer(desk, body, partial(_run, desk, body["user_id"], reading.plain(body.get("text") or "").strip()))


async def _run(desk: Desk, user: str, line: str) -> list[Json]:
    name, *rest = line.split(maxsplit=1) or ["help"]
    subcommand = SUBCOMMANDS.get(name.lower())
    if not subcommand or (rest and not subcommand.arguments):
        return details.private_answer(desk.config, line, await desk.answering.classify(line))
    if subcommand.for_leads:
        await require_lead(desk, user)
    return await subcommand.run(desk, user, "".join(rest))
