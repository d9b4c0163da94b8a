"""What `report` takes from the store."""

import time
from contextlib import suppress
from datetime import date

from triage_bot.bot.data.home import has_database
from triage_bot.bot.store import checks, open_database
from triage_bot.bot.trust import stats
from triage_bot.bot.trust.certifying import is_unseen
from triage_bot.classifier.cleaning import UnreadableTextError, clean
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.rows import Row

MAX_ROWS = 5_000


def blind_rows_and_trends(classifier: Classifier) -> tuple[list[Row], dict[str, list[tuple[date, float]]]]:
    """The newest blind rows that can measure this classifier. It makes no database where there is none."""
    if not has_database(classifier.home):
        return [], {}
    with open_database(classifier.home) as db:
        stored, trends = checks.newest_rows(db, MAX_ROWS), stats.trends(db, classifier.config, time.time())
    rows, questions = [], classifier.config.questions
    for label in stored:
        given = {name: option for name, option in label.labels.items() if name in questions}
        with suppress(UnreadableTextError):
            if given and clean(label.text) and is_unseen(classifier, label.text):
                rows.append(Row(str(label.id), label.text, given))
    return rows, trends
