"""Labels put straight into a home's database, and a lead's view of them."""

import time

from triage_bot.bot.store import labels, open_database, requests, transaction
from triage_bot.classifier.answers import make_answer
from triage_bot.classifier.bank import QUESTIONS
from triage_bot.sandbox import text_of


def give(db, text, given, sure=0.9, **columns):
    """A label on a text that the model put in billing."""
    question = QUESTIONS["department"]
    chances = {option: sure if option == "billing" else (1 - sure) / 3 for option in question.options}
    defaults = {
        "who": "Sam",
        "at": time.time(),
        "rubric": 1,
        "kind": "confirmation" if given == {"department": "billing"} else "correction",
        "prediction": {"department": make_answer(question, chances, None).model_dump()},
    }
    return labels.add(db, "given", "Sam", text=text, labels=given, **defaults | columns)


def new_request(db):
    return requests.create(db, "C1", "1.0", 1.0)


def store(home, *rows):
    """Each row is a text, its department and, optionally, other columns."""
    with open_database(home) as db, transaction(db):
        for text, team, *columns in rows:
            give(db, text, {"department": team}, **dict(*columns))


async def home_showing(slack, words, user="lead", timeout=30):
    await slack.until(lambda: words in text_of(slack.home(user) or {}), timeout)
    return slack.home(user)


async def open_home(slack, words, user="lead"):
    await slack.open_home(user)
    return await home_showing(slack, words, user)


async def told(slack, words, user="lead"):
    """Wait for a modal with these words, and close it."""
    await slack.until(lambda: words in text_of(slack.modal(user) or {}))
    await slack.close_modal(user)
