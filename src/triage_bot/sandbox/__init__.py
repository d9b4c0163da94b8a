"""A small stand-in for Slack on loopback, shared by the demo and the tests. It knows nothing of the bot.

    async with Sandbox() as slack:
        ...  # start a bot on slack.api_url, .bot_token and .signing_secret (or .app_token, for Socket Mode)
        slack.events_url = "http://127.0.0.1:3000/slack/events"  # unused while a websocket is connected
        sent = await slack.say("acme", "#ext-acme", "We were charged twice.")
        [card] = await slack.until(lambda: slack.messages("#triage"))
        await slack.click("lead", card, "Billing")
        await slack.until(lambda: "Change" in labels_of(card))

Channels are named by "#name" or ID: #triage, #support, #billing, #technical, #sales, and the Slack Connect channels
#ext-acme and #ext-globex. Users are named by handle or ID: lead, agent_a, agent_b, guest, and the outsiders acme and
globex. The user groups are oncall and leads.

Messages and views are Slack's own dicts (messages also carry "channel"). They are live: an update changes the dict you
hold, so deep-copy one to click on a stale card. Whatever a person does returns a `Receipt` once the bot has
acknowledged it or failed to; the bot's work usually comes later, so wait for it with `until`.

    workspace.py     channels, users, messages, the record of calls: what tests arrange and read
    timeline.py      how messages come, change and go, and the events that say so
    people.py        writing, editing, deleting, sharing channels
    interactions.py  clicks, modals, commands, shortcuts, App Home
    surfaces.py      reading a message or view as a person sees it
    delivery.py      `slack.delivery`: signed HTTP, Socket Mode, retries, downtime
    faults.py        `slack.faults`: 429s, lost replies, errors
    api.py           the Web API's wire; methods.py has the methods and blocks.py Block Kit's limits
    page.py          the demo's page, at `slack.url`
"""

from triage_bot.sandbox.delivery import Receipt
from triage_bot.sandbox.server import Sandbox
from triage_bot.sandbox.surfaces import labels_of, text_of

__all__ = ["Receipt", "Sandbox", "labels_of", "text_of"]
