"""The manifest asks for what the source uses, and for nothing else."""

import re
from pathlib import Path

import triage_bot
from triage_bot.bot import intake
from triage_bot.config.manifest import SCOPES, manifest

READ, HISTORY = {"channels:read", "groups:read"}, {"channels:history", "groups:history"}
METHODS = {
    **dict.fromkeys(["auth.test", "apps.connections.open", "chat.getPermalink"], frozenset()),
    **dict.fromkeys(["views.open", "views.push", "views.update", "views.publish"], frozenset()),
    **dict.fromkeys(["chat.postMessage", "chat.update", "chat.delete"], frozenset({"chat:write"})),
    **dict.fromkeys(["conversations.info", "conversations.members", "users.conversations"], READ),
    **dict.fromkeys(["conversations.history", "conversations.replies"], HISTORY),
    **dict.fromkeys(["usergroups.list", "usergroups.users.list"], frozenset({"usergroups:read"})),
    "users.info": {"users:read"},
    "files.info": {"files:read"},
}
FAMILIES = "admin|apps|auth|bookmarks|bots|chat|conversations|files|pins|reactions|search|team|usergroups|users|views"
PACKAGE = Path(triage_bot.__file__).parent
SOURCE = "\n".join(path.read_text() for part in ("bot", "handlers") for path in (PACKAGE / part).rglob("*.py"))


def test_the_scopes_are_those_of_the_methods_called():
    called = set(re.findall(r'\.(?:call|pages)[(,]\s*"(\w+\.[\w.]+)"', SOURCE))
    called |= set(re.findall(rf'"((?:{FAMILIES})(?:\.[a-zA-Z]+)+)"', SOURCE))
    assert called <= METHODS.keys(), "Add the method to METHODS, with the scopes that Slack documents for it."
    assert {"commands"}.union(*(METHODS[method] for method in called)) == set(SCOPES)
    assert not re.search(rf"client\.(?:{FAMILIES})_", SOURCE), "Call Slack through SlackApi.call."


def test_the_events_are_those_listened_to():
    heard = {*intake.EVENTS, *re.findall(r'app\.event\("(\w+)"', SOURCE)} - {"message"}
    subscribed = manifest()["settings"]["event_subscriptions"]["bot_events"]
    assert set(subscribed) == heard | {"message.channels", "message.groups"}


def test_the_shortcuts_are_those_listened_to():
    declared = {shortcut["callback_id"] for shortcut in manifest()["features"]["shortcuts"]}
    assert declared == set(re.findall(r'app\.shortcut\("(\w+)"', SOURCE))
