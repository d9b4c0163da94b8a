"""The state of the workspace: what tests arrange beforehand and read afterwards."""

import asyncio
import re
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from triage_bot.sandbox.delivery import Delivery
from triage_bot.sandbox.faults import Faults
from triage_bot.sandbox.wire import BOT_USER_ID, TEAM_ID, Json, new_id

T = TypeVar("T")

SCOPES = (
    *("channels:history", "channels:read", "groups:history", "groups:read"),
    *("chat:write", "commands", "files:read", "usergroups:read", "users:read"),
)


@dataclass
class User:
    id: str
    handle: str
    name: str
    team_id: str = TEAM_ID
    guest: bool = False

    @property
    def is_staff(self) -> bool:
        return self.team_id == TEAM_ID and not self.guest


@dataclass
class Group:
    id: str
    handle: str
    users: list[str]


@dataclass
class Channel:
    """Staff are in every channel; guests and outsiders only where `visitors` has their ID."""

    id: str
    name: str
    shared_with: str | None = None
    invited: bool = False  # another organisation is invited, and has yet to accept
    private: bool = False
    has_bot: bool = True
    archived: bool = False
    visitors: set[str] = field(default_factory=set)
    messages: dict[str, Json] = field(default_factory=dict, repr=False)

    def thread(self, ts: str) -> list[Json]:
        """The replies to a root, oldest first."""
        replies = [each for each in self.messages.values() if each.get("thread_ts") == ts != each["ts"]]
        return sorted(replies, key=lambda reply: reply["ts"])


@dataclass
class Call:
    """One request from the bot. `error` is None if it was answered ok; `lost` if the answer never left."""

    method: str
    args: Json
    response: Json
    lost: bool = False
    time: float = field(default_factory=time.time)

    @property
    def error(self) -> str | None:
        return self.response.get("error")


class Workspace:
    team_id = TEAM_ID
    bot_user_id = BOT_USER_ID

    def __init__(self) -> None:
        self.url = ""
        self.bot_token = f"xoxb-{secrets.token_hex(12)}"
        self.app_token = f"xapp-{secrets.token_hex(12)}"
        self.signing_secret = secrets.token_hex(16)
        self.scopes = set(SCOPES)
        self.page_size = 100
        self.trigger_lifetime = 3.0
        self.delivery = Delivery(self.signing_secret)
        self.faults = Faults()
        self.calls: list[Call] = []
        self.channels: dict[str, Channel] = {}
        self.users: dict[str, User] = {}
        self.groups: dict[str, Group] = {}
        self.files: dict[str, Json] = {}
        self.homes: dict[str, Json] = {}
        self.modal_stacks: dict[str, list[Json]] = defaultdict(list)
        self.ephemerals_by_user: dict[str, list[Json]] = defaultdict(list)
        self._last_microsecond = 0
        self._furnish()

    def _furnish(self) -> None:
        self.users[BOT_USER_ID] = User(BOT_USER_ID, "triage_bot", "Triage")
        self.users["USLACKBOT"] = User("USLACKBOT", "slackbot", "Slackbot")
        for handle, name in (("lead", "Lead"), ("agent_a", "Agent A"), ("agent_b", "Agent B")):
            self.add_user(handle, name)
        self.add_group("oncall", "agent_a")
        self.add_group("leads", "lead")
        for name in ("triage", "support", "billing", "technical", "sales"):
            self.add_channel(name)
        guest = self.add_user("guest", "Guest", guest=True)
        for name in ("triage", "support"):
            self.channel(name).visitors.add(guest.id)
        for company in ("acme", "globex"):
            customer = self.add_user(company, f"{company.title()} customer", team_id=_id("T", company))
            self.add_channel(f"ext-{company}", shared_with=customer.team_id, visitors={customer.id})

    def add_user(self, handle: str, name: str = "", *, team_id: str = TEAM_ID, guest: bool = False) -> User:
        user = User(_id("U", handle), handle, name or handle, team_id, guest)
        self.users[user.id] = user
        return user

    def add_channel(self, name: str, **settings: Any) -> Channel:
        """`settings` are fields of `Channel`."""
        channel = Channel(settings.pop("id", _id("C", name)), name.lstrip("#"), **settings)
        self.channels[channel.id] = channel
        return channel

    def add_group(self, handle: str, *users: str) -> Group:
        group = Group(_id("S", handle), handle, [self.user(user).id for user in users])
        self.groups[group.id] = group
        return group

    def user(self, name: str) -> User:
        return _find(self.users, name, lambda user: user.handle)

    def channel(self, name: str) -> Channel:
        return _find(self.channels, name, lambda channel: channel.name)

    def group(self, name: str) -> Group:
        return _find(self.groups, name, lambda group: group.handle)

    def messages(self, channel: str) -> list[Json]:
        """Everything in a channel, thread replies included, oldest first."""
        return [message for _, message in sorted(self.channel(channel).messages.items())]

    def ephemerals(self, user: str) -> list[Json]:
        return list(self.ephemerals_by_user[self.user(user).id])

    def modal(self, user: str) -> Json | None:
        stack = self.modal_stacks[self.user(user).id]
        return stack[-1] if stack else None

    def home(self, user: str) -> Json | None:
        return self.homes.get(self.user(user).id)

    def calls_to(self, method: str) -> list[Call]:
        return [call for call in self.calls if call.method == method]

    async def until(self, predicate: Callable[[], T | None], timeout: float = 30) -> T:
        """Wait for `predicate` to return something true, and return that."""
        deadline = time.monotonic() + timeout
        while not (result := predicate()):
            if time.monotonic() > deadline:
                refused = [(call.method, call.response) for call in self.calls if call.error]
                raise TimeoutError(f"Still not so after {timeout} s. The last refused calls: {refused[-3:]}")
            await asyncio.sleep(0.02)
        return result

    def next_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06d}".format(*divmod(self._last_microsecond, 1_000_000))

    def add_file(self, **fields: Any) -> Json:
        file = {"id": new_id("F"), "created": int(time.time()), "file_access": "visible", **fields}
        self.files[file["id"]] = file
        return file


def _id(prefix: str, name: str) -> str:
    """Readable, and the same on every run, so that a bot's database outlives the sandbox."""
    letters = re.sub(r"[^A-Za-z0-9]", lambda found: f"{ord(found[0]):X}", re.sub(r"^#|[-_ ]", "", name))
    return f"{prefix}0{letters.upper():X<7}"


def _find(things: dict[str, T], name: str, name_of: Callable[[T], str]) -> T:
    if name in things:
        return things[name]
    for thing_id, thing in things.items():
        if name.lstrip("#@") in (thing_id, name_of(thing)):
            return thing
    raise LookupError(f"The sandbox has no {name!r}, only {[name_of(thing) for thing in things.values()]}.")
