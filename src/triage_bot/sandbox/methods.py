"""The Web API's methods. Each takes the call's arguments, and returns its answer or raises `SlackError`."""

from collections.abc import Callable
from decimal import Decimal, InvalidOperation

from triage_bot.sandbox.blocks import checked_view
from triage_bot.sandbox.interactions import Interactions, show_view
from triage_bot.sandbox.timeline import checked_content
from triage_bot.sandbox.wire import BOT_ID, BOT_USER_ID, TEAM_DOMAIN, TEAM_ID, Json, SlackError, only, without
from triage_bot.sandbox.workspace import Channel

Method = Callable[[Interactions, Json], Json]

METHODS: dict[str, Method] = {}
WORKSPACE_URL = f"https://{TEAM_DOMAIN}.slack.example/"


def method(name: str, scope: str | None = None) -> Callable[[Method], Method]:
    def register(function: Method) -> Method:
        def guarded(slack: Interactions, args: Json) -> Json:
            if scope:
                _need(slack, scope)
            return function(slack, args)

        METHODS[name] = guarded
        return function

    return register


@method("auth.test")
def auth_test(slack: Interactions, args: Json) -> Json:
    bot = {"user": slack.users[BOT_USER_ID].handle, "user_id": BOT_USER_ID, "bot_id": BOT_ID}
    return {"url": WORKSPACE_URL, "team": "Sandbox", "team_id": TEAM_ID, "is_enterprise_install": False, **bot}


@method("apps.connections.open")
def open_connection(slack: Interactions, args: Json) -> Json:
    return {"url": f"{slack.url.replace('http', 'ws', 1)}/socket?ticket={slack.app_token}"}


@method("chat.postMessage", "chat:write")
def post_message(slack: Interactions, args: Json) -> Json:
    channel = _writable(slack, args)
    message = slack.post_as_bot(channel, checked_content(args))
    return {"channel": channel.id, "ts": message["ts"], "message": without(message, "channel")}


@method("chat.update", "chat:write")
def update_message(slack: Interactions, args: Json) -> Json:
    message = _own_message(slack, args, "cant_update_message")
    content = without(checked_content(args), "thread_ts")
    if len(content.get("text", "")) > 4000:
        raise SlackError("msg_too_long")
    slack.update_as_bot(message, content)
    return {**only(message, "channel", "ts", "text"), "message": without(message, "channel")}


@method("chat.delete", "chat:write")
def delete_message(slack: Interactions, args: Json) -> Json:
    message = _own_message(slack, args, "cant_delete_message")
    slack.echo(_channel(slack, args), slack.remove(message))
    return only(message, "channel", "ts")


@method("chat.getPermalink")
def get_permalink(slack: Interactions, args: Json) -> Json:
    channel = _channel(slack, args)
    message = _message(channel, args.get("message_ts"))
    link = f"{WORKSPACE_URL}archives/{channel.id}/p{message['ts'].replace('.', '')}"
    if _is_reply(message):
        link += f"?thread_ts={message['thread_ts']}&cid={channel.id}"
    return {"channel": channel.id, "permalink": link}


@method("conversations.info")
def conversation_info(slack: Interactions, args: Json) -> Json:
    channel = _channel(slack, args)
    _need(slack, f"{_family(channel)}:read")
    return {"channel": {**_describe(channel), "is_member": channel.has_bot}}


@method("conversations.members")
def members(slack: Interactions, args: Json) -> Json:
    channel = _channel(slack, args)
    _need(slack, f"{_family(channel)}:read")
    present = [{"id": user.id} for user in slack.users.values() if user.is_staff or user.id in channel.visitors]
    answer = _page(slack, args, "members", present, "id")
    return answer | {"members": [each["id"] for each in answer["members"]]}


@method("conversations.history")
def history(slack: Interactions, args: Json) -> Json:
    messages = slack.messages(_readable(slack, args).id)
    shown = [each for each in messages if not _is_reply(each) or each.get("subtype") == "thread_broadcast"]
    return _message_page(slack, args, _within(args, shown), newest_first=True)


@method("conversations.replies")
def replies(slack: Interactions, args: Json) -> Json:
    channel = _readable(slack, args)
    root = _message(channel, args.get("ts"), "thread_not_found")
    return _message_page(slack, args, [root, *_within(args, channel.thread(root["ts"]))], newest_first=False)


@method("users.conversations")
def user_conversations(slack: Interactions, args: Json) -> Json:
    types = args.get("types", "public_channel").split(",")
    families = [
        family for kind, family in (("public_channel", "channels"), ("private_channel", "groups")) if kind in types
    ]
    for family in families:
        _need(slack, f"{family}:read")
    found = [each for each in slack.channels.values() if each.has_bot and _family(each) in families]
    listed = [_describe(each) for each in found if not (each.archived and _flag(args, "exclude_archived"))]
    return _page(slack, args, "channels", listed, "id")


@method("users.info", "users:read")
def user_info(slack: Interactions, args: Json) -> Json:
    if not (user := slack.users.get(args.get("user", ""))):
        raise SlackError("user_not_found")
    names = {"id": user.id, "team_id": user.team_id, "name": user.handle, "real_name": user.name}
    flags = {"deleted": False, "is_bot": user.id == BOT_USER_ID, "is_restricted": user.guest}
    profile = {"real_name": user.name, "display_name": user.name, "team": user.team_id}
    return {"user": {**names, **flags, "is_ultra_restricted": False, "profile": profile}}


@method("usergroups.list", "usergroups:read")
def list_groups(slack: Interactions, args: Json) -> Json:
    groups = [{"id": each.id, "handle": each.handle, "name": each.handle} for each in slack.groups.values()]
    return {"usergroups": groups}


@method("usergroups.users.list", "usergroups:read")
def list_group_users(slack: Interactions, args: Json) -> Json:
    if not (group := slack.groups.get(args.get("usergroup", ""))):
        raise SlackError("no_such_subteam")
    return {"users": group.users}


@method("files.info", "files:read")
def file_info(slack: Interactions, args: Json) -> Json:
    if not (file := slack.files.get(args.get("file", ""))):
        raise SlackError("file_not_found")
    return {"file": file}


@method("views.open")
def open_view(slack: Interactions, args: Json) -> Json:
    view = show_view({}, checked_view(args.get("view"), "modal"))
    slack.modal_stacks[slack.redeem_trigger(args.get("trigger_id", ""))] = [view]
    return {"view": view}


@method("views.push")
def push_view(slack: Interactions, args: Json) -> Json:
    return {"view": slack.push_modal(slack.redeem_trigger(args.get("trigger_id", "")), args.get("view", {}))}


@method("views.update")
def update_view(slack: Interactions, args: Json) -> Json:
    for view in (*slack.homes.values(), *(view for stack in slack.modal_stacks.values() for view in stack)):
        if view["id"] == args.get("view_id"):
            return {"view": show_view(view, checked_view(args.get("view"), view["type"]))}
    raise SlackError("not_found")


@method("views.publish")
def publish_view(slack: Interactions, args: Json) -> Json:
    if (user_id := args.get("user_id", "")) not in slack.users:
        raise SlackError("user_not_found")
    view = checked_view(args.get("view"), "home")
    return {"view": show_view(slack.homes.setdefault(user_id, {}), view)}


def _need(slack: Interactions, scope: str) -> None:
    if scope not in slack.scopes:
        raise SlackError("missing_scope", needed=scope, provided=",".join(sorted(slack.scopes)))


def _flag(args: Json, name: str) -> bool:
    return str(args.get(name)).lower() in ("1", "true")


def _family(channel: Channel) -> str:
    return "groups" if channel.private else "channels"


def _is_reply(message: Json) -> bool:
    return message.get("thread_ts", message["ts"]) != message["ts"]


def _describe(channel: Channel) -> Json:
    shared = bool(channel.shared_with)
    kind = {"is_channel": True, "is_im": False, "is_private": channel.private, "is_archived": channel.archived}
    sharing = {
        "is_shared": shared,
        "is_ext_shared": shared,
        "is_org_shared": False,
        "is_pending_ext_shared": channel.invited,
    }
    return {"id": channel.id, "name": channel.name, **kind, **sharing}


def _channel(slack: Interactions, args: Json) -> Channel:
    """By ID only. A private channel does not exist for a bot outside it."""
    channel = slack.channels.get(args.get("channel", ""))
    if not channel or (channel.private and not channel.has_bot):
        raise SlackError("channel_not_found")
    return channel


def _joined(slack: Interactions, args: Json) -> Channel:
    if not (channel := _channel(slack, args)).has_bot:
        raise SlackError("not_in_channel")
    return channel


def _readable(slack: Interactions, args: Json) -> Channel:
    _need(slack, f"{_family(_channel(slack, args))}:history")
    return _joined(slack, args)


def _writable(slack: Interactions, args: Json) -> Channel:
    """Posting, alone, also takes a channel's name."""
    ids, given = {channel.name: channel.id for channel in slack.channels.values()}, args.get("channel", "")
    if (channel := _joined(slack, {"channel": ids.get(given.lstrip("#"), given)})).archived:
        raise SlackError("is_archived")
    return channel


def _message(channel: Channel, ts: str | None, error: str = "message_not_found") -> Json:
    if not (message := channel.messages.get(ts or "")):
        raise SlackError(error)
    return message


def _own_message(slack: Interactions, args: Json, error: str) -> Json:
    message = _message(_joined(slack, args), args.get("ts"))
    if message.get("subtype") == "tombstone":
        raise SlackError("message_not_found")
    if message.get("bot_id") != BOT_ID:
        raise SlackError(error)
    return message


def _bound(args: Json, name: str, default: str) -> Decimal:
    try:
        return Decimal(str(args.get(name) or 0)) or Decimal(default)
    except InvalidOperation:
        raise SlackError(f"invalid_ts_{name}") from None


def _within(args: Json, messages: list[Json]) -> list[Json]:
    oldest, latest = _bound(args, "oldest", "0"), _bound(args, "latest", "Infinity")
    return [each for each in messages if oldest < Decimal(each["ts"]) < latest]


def _message_page(slack: Interactions, args: Json, messages: list[Json], *, newest_first: bool) -> Json:
    answer = _page(slack, args, "messages", messages, "ts", descending=newest_first)
    answer["messages"] = [without(message, "channel") for message in answer["messages"]]
    for message in answer["messages"]:
        if "metadata" in message and not _flag(args, "include_all_metadata"):
            message["metadata"] = only(message["metadata"], "event_type")
    return answer


def _page(slack: Interactions, args: Json, name: str, items: list[Json], key: str, *, descending: bool = False) -> Json:
    """A cursor names the next item's key, so that it survives additions and deletions between pages."""
    items = sorted(items, key=lambda item: item[key], reverse=descending)
    if cursor := args.get("cursor"):
        prefix, _, start = cursor.partition(":")
        if prefix != "next":
            raise SlackError("invalid_cursor")
        items = [item for item in items if (item[key] <= start if descending else item[key] >= start)]
    size = min(int(args.get("limit") or 100), slack.page_size)
    following = f"next:{items[size][key]}" if len(items) > size else ""
    return {name: items[:size], "has_more": bool(following), "response_metadata": {"next_cursor": following}}
