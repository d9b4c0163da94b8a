"""Putting messages on cards, and taking them off. Repeats and any order of arrival end in the same state."""

from dataclasses import replace

from triage_bot.bot import alerting, routing
from triage_bot.bot.store import Database, labels, messages, outbox, requests, state
from triage_bot.bot.store.messages import Kind, Message
from triage_bot.bot.store.requests import Request, State
from triage_bot.config.settings import Config

MERGEABLE = (State.NEW, State.UNROUTED, State.QUIET)  # once someone has dealt with a card, more words need a new one


def file_message(db: Database, config: Config, message: Message, in_thread: bool = False) -> None:
    """A message that is new, or a later version of one."""
    known = messages.get(db, message.channel, message.ts)
    if known and (known.kind == Kind.DELETED or known.version >= message.version):
        return
    if known and known.request:
        text = known.text if None in (known.text, message.text) else message.text  # expired text stays gone
        messages.save(db, replace(known, version=message.version, text=text))
        if text != known.text:
            requests.text_changed(db, known.request)
    elif message.kind == Kind.IGNORED or (message.kind == Kind.STAFF and not message.thread_ts):
        messages.save(db, replace(message, text=None))
    elif message.thread_ts:
        _file_reply(db, config, message, message.thread_ts)
    else:
        open_request(db, config, message, in_thread, _burst(db, config, message))


def open_request(
    db: Database, config: Config, message: Message, in_thread: bool = False, joining: int | None = None
) -> int:
    thread_ts = message.thread_ts or message.ts
    request = joining or requests.create(db, message.channel, thread_ts, float(message.ts), in_thread)
    if joining:
        requests.text_changed(db, joining)
    messages.save(db, replace(message, request=request, unread=False))
    for reply in messages.staff_replies(db, message.channel, thread_ts):  # a reply can overtake its message
        if reply.author and reply.author != message.author and reply.ts > message.ts:
            routing.take(db, config, request, reply.author)
    return request


def file_by_hand(db: Database, config: Config, message: Message) -> bool:
    """Give any message a card. False if it has one, which is then shown again in case it was deleted."""
    known = messages.get(db, message.channel, message.ts)
    if known and known.request:
        outbox.doubt(db, known.request)
        routing.settle(db, config, known.request)
    elif not known or known.kind != Kind.DELETED:
        open_request(db, config, message)
        return True
    return False


def delete_message(db: Database, config: Config, channel: str, ts: str) -> None:
    """Erase a message's text wherever it is stored, and take it off its card. The last one takes the card with it."""
    known = messages.get(db, channel, ts)
    messages.save(db, Message(channel, ts, Kind.DELETED))
    state.put(db, state.UNSCRUBBED, True)
    if known and known.request:
        for label in labels.given_since(db, known.request, known.received):
            labels.remove(db, label.id, "erased", "deletion")
        if messages.of_request(db, known.request):
            requests.text_changed(db, known.request)
        else:
            Request.update(db, known.request, state=State.DELETED, prediction=None, remind_at=None)
            alerting.withdraw(db, config, known.request)
        outbox.touch(db, known.request)
    elif known and known.thread_ts and (request := requests.in_thread(db, channel, known.thread_ts)):
        alerting.withdraw(db, config, request.id, ts)
        routing.settle(db, config, request.id)


def continues(first: Message, message: Message, config: Config) -> bool:
    """Whether a message is part of the burst that `first` began. E-mails and integrations share an author."""
    return (
        first.kind == message.kind == Kind.PERSON
        and message.author is not None
        and first.author == message.author
        and not first.thread_ts
        and abs(float(message.ts) - float(first.ts)) <= config.timing.burst_seconds
    )


def _burst(db: Database, config: Config, message: Message) -> int | None:
    at, window = float(message.ts), config.timing.burst_seconds
    if message.kind != Kind.PERSON:
        return None
    for other in messages.first_messages_by(db, message.channel, message.author, at - window, at + window):
        request = requests.get(db, other.request) if other.request and continues(other, message, config) else None
        if request and request.state in MERGEABLE and not request.owner:
            return request.id
    return None


def _file_reply(db: Database, config: Config, reply: Message, thread_ts: str) -> None:
    """A colleague's reply takes the request. Anyone else's, the asker's own included, is read for alerts."""
    root = messages.get(db, reply.channel, thread_ts)
    if reply.kind == Kind.STAFF and root and root.kind == Kind.PERSON and root.author == reply.author:
        reply = replace(reply, kind=Kind.PERSON)
    unread = reply.kind != Kind.STAFF and bool(reply.text and config.alerts.when)
    messages.save(db, replace(reply, unread=unread, text=reply.text if unread else None))
    request = requests.in_thread(db, reply.channel, thread_ts)
    if reply.kind == Kind.STAFF and reply.author and request:
        routing.take(db, config, request.id, reply.author)
