"""What stands between a set-up and a working bot, each with its fix."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from triage_bot.bot.data.agreement import disagreements_in
from triage_bot.bot.slack.api import RefusedError, SlackApi, connect, patiently
from triage_bot.bot.slack.directory import Channel, Directory, is_id
from triage_bot.bot.slack.gate import ClosedError, admit
from triage_bot.config.errors import TriageError
from triage_bot.config.manifest import SCOPES
from triage_bot.config.settings import Config, Environment


@dataclass(frozen=True)
class Finding:
    ok: bool
    text: str
    warning: bool = False
    """The bot will work, but someone should know."""


def missing_settings(config: Config, environment: Environment) -> list[str]:
    """What `serve` needs besides the bot token."""
    missing = []
    if not config.slack.feed:
        missing.append(
            'No feed is set. Put feed = "#triage" under [slack] in a TOML file, and pass it with --config '
            "or TRIAGE_BOT_CONFIG."
        )
    if not (environment.slack_app_token or environment.slack_signing_secret):
        missing.append(
            "Set SLACK_APP_TOKEN (xapp-...) for Socket Mode, or SLACK_SIGNING_SECRET for HTTP. "
            "Both are on your Slack app's Basic Information page."
        )
    return missing


async def socket_url(api: SlackApi, app_token: str) -> str:
    try:
        return (await patiently(api.call, "apps.connections.open", token=app_token))["url"]
    except RefusedError as error:
        raise TriageError(
            f"Slack rejected SLACK_APP_TOKEN ({error.code}). On your Slack app's Basic Information page, generate "
            "an app-level token (xapp-...) with the scope connections:write."
        ) from error


async def check(config: Config, environment: Environment) -> AsyncIterator[Finding]:
    """It posts nothing."""
    for problem in missing_settings(config, environment) + disagreements_in(environment.triage_bot_home, config):
        yield Finding(False, problem)
    async with connect(environment) as api:
        yield Finding(True, f"The bot token works: @{api.me.get('user')} in {api.me.get('team')}.")
        if environment.slack_app_token:
            try:
                await socket_url(api, environment.slack_app_token.get_secret_value())
                yield Finding(True, "The app token works.")
            except TriageError as error:
                yield Finding(False, str(error))
        if not api.scopes:
            yield Finding(True, f"Slack listed no scopes. See that the app has {', '.join(SCOPES)}.", warning=True)
        for scope in sorted(set(SCOPES) - api.scopes) if api.scopes else []:
            yield Finding(
                False, f"The scope {scope} is missing. Add it under OAuth & Permissions, and reinstall the app."
            )
        directory = Directory(api, config)
        for findings in (_channels(directory, config), _people(directory, config)):
            async for finding in findings:
                yield finding


async def _find(directory: Directory, reference: str) -> Channel | None:
    channel = await directory.channel_id(reference)
    return await patiently(directory.channel, channel) if channel else None


async def _guests(directory: Directory, channel: Channel) -> str | None:
    """A guest can press nothing, but reads whatever is posted in their channel."""
    try:
        members = await directory.api.pages("conversations.members", "members", channel=channel.id)
    except RefusedError as error:
        return f"may have guests, who can read cards: Slack would not list its members ({error.code}). Look yourself."
    people = [await patiently(directory.person, member) for member in map(str, members)]
    if guests := [person.name for person in people if person and not person.staff]:
        return f"has guests, who can read every card there: {', '.join(guests)}. Remove them, or use another channel."
    return None


async def _channels(directory: Directory, config: Config) -> AsyncIterator[Finding]:
    for reference in [*config.destinations, *config.slack.thread_cards]:
        try:
            admit(channel := await _find(directory, reference))
            yield Finding(True, f"{reference} is internal, and the bot can post there.")
        except ClosedError as error:
            yield Finding(False, f"{reference} {error}.")
            continue
        if channel and (warning := await _guests(directory, channel)):
            yield Finding(True, f"{reference} {warning}", warning=True)
    for reference in config.slack.watch or []:
        if not (channel := await _find(directory, reference)) or not channel.member:
            yield Finding(False, f"{reference} cannot be watched. Check its name, and run `/invite` for the bot there.")
    if watched := [f"#{each.name}" for each in await directory.joined() if directory.watches(each.id, each.name)]:
        yield Finding(True, f"Watching {', '.join(watched)}.")
    else:
        yield Finding(False, "No channel is watched. Run `/invite` for the bot where customers' messages arrive.")


async def _people(directory: Directory, config: Config) -> AsyncIterator[Finding]:
    fix = "Give a user group's handle or a member ID (in Slack: profile, ⋮, Copy member ID)."
    for lead in config.slack.leads:
        if is_id(lead, "UW"):
            person = await patiently(directory.person, lead)
            known, problem = bool(person and person.staff), "is not on your staff"
        else:
            known, problem = bool(await patiently(directory.group_id, lead)), "is no user group"
        yield Finding(known, f"{lead} can lead." if known else f"The lead {lead} {problem}. {fix}")
    if not config.slack.leads:
        yield Finding(True, "No leads are set, so nobody can pause the bot or review. Set leads under [slack].")
    if not (group := config.alerts.group):
        yield Finding(True, "Alerts mark the card but ping nobody. To ping, set group under [alerts].")
    elif await patiently(directory.mention, group):
        yield Finding(True, f"Alerts ping {group}.")
    else:
        yield Finding(False, f"The alert group {group} cannot be found. {fix}")
