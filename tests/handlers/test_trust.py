"""Blind checks, certification, auto-routing and the week's figures."""

import copy
import time
from datetime import UTC, datetime

import pytest

from tests.kit import BUG, OUTAGE, QUOTE, REFUND, SWAHILI, THANKS, THREAT, both_transports, cards, of_kind, whispered
from triage_bot.bot.store import labels
from triage_bot.bot.trust import certifying, schedule
from triage_bot.bot.trust.sampling import DAY
from triage_bot.bot.trust.stats import WEEK
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.learning.registry import Comparison, ModelInfo, text_key
from triage_bot.sandbox import labels_of, text_of

QUICK = {"budget": 0.3}  # twelve checks certify, where the default takes eighty
READY = "Billing: ready, at most 30% wrong"


@pytest.fixture
def start(start, desk_classifier):
    """Certificates are written to the model's folder, so each bot has its own, and shares only the loaded encoder."""

    def load(config, home):
        classifier = Classifier(config, home)
        classifier.model.readers = desk_classifier.model.readers
        if not classifier.registry.stamp():
            classifier.record_thresholds("english", desk_classifier.thresholds())
        return classifier

    return lambda **tables: start(load=load, **tables)


async def traffic(bot, texts):
    for text in texts:
        await bot.slack.integration("#support", text)
    await bot.idle()


async def time_passes(bot, seconds):
    await bot.desk.store.write(schedule.turn_to, bot.config, time.time() + seconds)


async def a_day_of(bot, texts, day=1):
    """Requests made on a coming day, which then ends."""
    await traffic(bot, texts)
    sql = "UPDATE requests SET created = created + ? WHERE id > (SELECT max(id) FROM requests) - ?"
    await bot.desk.store.write(lambda db: db.execute(sql, [(day - 1) * DAY, len(texts)]))
    await time_passes(bot, day * DAY)


async def home_shows(slack, words, user="lead"):
    published = len(slack.calls_to("views.publish"))
    await slack.open_home(user)
    await slack.until(lambda: len(slack.calls_to("views.publish")) > published)
    return await slack.until(lambda: words in text_of(slack.home(user) or {}) and slack.home(user))


async def check_all(bot, teams):
    await bot.open_form("lead", await home_shows(bot.slack, f"{len(teams)} waiting"), "Start checking")
    for team in teams:
        await bot.slack.submit("lead", {"Team": team})
    assert "All done" in text_of(bot.slack.modal("lead"))
    await bot.slack.close_modal("lead")
    await scored(bot)


async def scored(bot):
    sql = "SELECT 1 FROM state WHERE key = ? AND value + 0 = (SELECT max(id) FROM labels WHERE status = 'blind')"
    await bot.slack.until(lambda: bot.rows(sql, certifying.SCORED_UNTIL), timeout=120)


async def import_sample(bot, texts, team="billing"):
    def insert(db):
        columns = {"labels": {"department": team}, "who": "file", "at": time.time(), "kind": "import", "rubric": 1}
        for text in texts:
            labels.add(db, "imported", "file", status="blind", text=text, **columns)

    await bot.desk.store.write(insert)
    await scored(bot)


async def noticed(slack, words):
    await slack.until(lambda: any(words in text_of(notice) for notice in of_kind(slack, "notice")))


async def switch_on(bot, ready=READY):
    await bot.slack.until(lambda: bot.desk.answering.classifier.classify(REFUND).answers["department"].certified)
    await bot.slack.click("lead", await home_shows(bot.slack, ready), "Auto-route Billing")
    await noticed(bot.slack, "switched on auto-routing for Billing")


async def card_for(bot, text):
    await traffic(bot, [text])
    return cards(bot.slack)[-1]


@pytest.fixture
async def trusted(start):
    bot = await start(model=QUICK, alerts={"group": "@oncall"})
    await import_sample(bot, [REFUND] * 12)
    await switch_on(bot)
    return bot


async def test_each_finished_day_is_drawn_once_from_every_readable_request(slack, start):
    bot = await start()
    await traffic(bot, [REFUND, THANKS, SWAHILI, BUG])
    await bot.click("agent_a", next(card for card in cards(slack) if BUG in text_of(card)), "Not a request", "Agent A")
    await slack.screenshot("acme", "#ext-acme")
    await slack.delete((await bot.card_for(QUOTE, "globex", "#ext-globex"))[0])
    await bot.idle()
    await time_passes(bot, 0)
    assert bot.rows("SELECT * FROM blind_draws") == []

    await time_passes(bot, DAY)
    drawn = bot.rows("SELECT text FROM blind_draws JOIN messages USING (request)")
    assert {row["text"] for row in drawn} == {REFUND, THANKS, SWAHILI, BUG}
    await traffic(bot, [OUTAGE])
    await bot.stop()
    await bot.start()
    await time_passes(bot, DAY)
    assert len(bot.rows("SELECT * FROM blind_draws")) == 4
    await time_passes(bot, 9 * DAY)
    assert bot.rows("SELECT * FROM blind_draws") == []


@both_transports
async def test_a_lead_checks_blind_and_in_drawn_order(slack, start):
    bot = await start(labels={"blind_per_day": 3})
    await a_day_of(bot, [REFUND, BUG, QUOTE, THANKS, OUTAGE])
    drawn = bot.rows("SELECT text FROM blind_draws JOIN messages USING (request) ORDER BY blind_draws.id")
    first, second, third = (row["text"] for row in drawn)
    await slack.command("lead", "/triage check")
    modal = await bot.open_form("lead", await whispered(slack, "lead", "3 waiting"), "Start checking")
    assert first in text_of(modal) and "%" not in text_of(modal) and "initial_option" not in str(modal)
    assert "Answer at least one" in str((await slack.submit("lead")).body)

    fields = {block["block_id"] for block in modal["blocks"] if block["type"] == "input"}
    stale = copy.deepcopy(modal)
    await slack.submit("lead", {"Team": "Sales", "Asks for refund": "No"})
    assert second in text_of(modal) and not fields & {block["block_id"] for block in modal["blocks"]}
    await bot.click("lead", modal, "Can't tell", shows=third)
    await slack.click("lead", stale, "Can't tell")
    await slack.until(lambda: "checked by someone else" in text_of(modal))
    assert third in text_of(modal)
    [row] = bot.labels()
    assert (row["status"], row["text"]) == ("blind", first)
    assert row["labels"] == {"department": "sales", "refund_requested": "false"}
    assert not any("Change" in labels_of(card) and THANKS not in text_of(card) for card in cards(slack))


async def test_only_leads_check_or_switch(slack, trusted):
    await a_day_of(trusted, [BUG])
    home = await home_shows(slack, "1 waiting")
    assert "Blind checks" not in text_of(await home_shows(slack, "Waiting for a team", "agent_a"))
    for label in ("Start checking", "Stop auto-routing Billing"):
        await slack.click("agent_a", home, label)
        await slack.until(lambda: "Only leads" in text_of(slack.modal("agent_a") or {}))
        await slack.close_modal("agent_a")
    slack.push_modal(slack.user("agent_a").id, await trusted.open_form("lead", home, "Start checking"))
    assert "Only leads" in str((await slack.submit("agent_a", {"Team": "Sales"})).body)
    assert "routed automatically" in text_of(await card_for(trusted, REFUND))


async def test_a_team_earns_auto_routing_and_loses_it_to_drift(slack, start):
    bot = await start(labels={"blind_per_day": 80})
    await a_day_of(bot, [REFUND] * 21)
    await check_all(bot, ["Billing"] * 21)
    assert "Auto-route Billing" not in labels_of(await home_shows(slack, "Billing: 21 of 80 checks"))
    await a_day_of(bot, [REFUND] * 59, day=2)
    await check_all(bot, ["Billing"] * 59)
    await noticed(slack, "Billing is ready")
    before = copy.deepcopy(await home_shows(slack, "Billing: ready, at most 5% wrong"))
    assert "Billing?" in text_of(await card_for(bot, REFUND))

    await switch_on(bot, "Billing: ready")
    await a_day_of(bot, [REFUND] * 5, day=3)
    assert len(of_kind(slack, "handoff", "#billing")) == 5
    await check_all(bot, ["Sales"] * 5)  # such messages now belong to another team
    await noticed(slack, "Auto-routing for Billing is suspended:* the latest blind checks")
    assert "Billing?" in text_of(await card_for(bot, REFUND))
    await home_shows(slack, "starting over: 0 of 160 checks")
    await slack.until(lambda: not bot.desk.answering.classifier.classify(REFUND).answers["department"].certified)
    await slack.click("lead", before, "Auto-route Billing")
    await slack.until(lambda: "Billing is not ready" in text_of(slack.modal("lead") or {}))


async def test_an_auto_routed_request_alerts_teaches_nothing_and_can_be_changed(slack, trusted):
    card = await card_for(trusted, f"{REFUND} Otherwise we will cancel our subscription.")
    [handoff] = of_kind(slack, "handoff", "#billing")
    assert "routed automatically" in text_of(card) and "sent automatically" in text_of(handoff)
    assert of_kind(slack, "ping") and {row["status"] for row in trusted.labels()} == {"blind"}
    assert "Technical?" in text_of(await card_for(trusted, BUG))
    await trusted.click("agent_a", card, "Change", shows="Now Billing")
    await trusted.click("agent_a", card, "Sales", shows="Sales (was Billing)")
    assert of_kind(slack, "handoff", "#billing") == []


async def test_pause_and_the_switch_stop_auto_routing_and_a_restart_does_not(slack, trusted):
    await slack.command("lead", "/triage pause")
    await noticed(slack, "paused triage")
    await slack.integration("#support", REFUND)
    await trusted.idle(sent=False)
    await slack.command("lead", "/triage resume")
    assert "Billing?" in text_of((await slack.until(lambda: cards(slack)))[0])
    await trusted.stop()
    await trusted.start()
    assert "routed automatically" in text_of(await card_for(trusted, REFUND))
    await trusted.click("lead", await home_shows(slack, "is on"), "Stop auto-routing", shows="Auto-route Billing")
    assert "Billing?" in text_of(await card_for(trusted, REFUND))


async def test_a_new_model_starts_from_zero_and_rolling_back_leaves_the_switch_off(slack, trusted):
    answering = trusted.desk.answering
    registry, learned = answering.classifier.registry, f"Hello. {REFUND}"
    comparison = Comparison(against="shipped", labels=1, fixes=0, breaks=0, p_worse=1)
    info = ModelInfo(
        created=datetime.now(UTC), comparison=comparison, lessons={}, renames_seen=0, held_out={text_key(learned): {}}
    )
    version = registry.add(info, {}, None).version
    prepared = Classifier(trusted.config, trusted.home, version)
    prepared._thresholds = answering.classifier._thresholds  # spares measuring them on the bank
    prepared.record_thresholds("english", {})
    registry.use(version)
    await noticed(slack, "Auto-routing for Billing is suspended:* the model or its thresholds changed")
    assert "Billing?" in text_of(await card_for(trusted, REFUND))
    await import_sample(trusted, [learned, REFUND, "\u200b"])
    await home_shows(slack, "Billing: 1 of 12 checks")

    registry.rollback()
    await slack.until(lambda: answering.classifier.version == "shipped")
    assert "Auto-route Billing" in labels_of(await home_shows(slack, READY))
    assert "Billing?" in text_of(await card_for(trusted, REFUND))


async def test_stats_and_one_digest_a_week(slack, start):
    bot = await start()
    await slack.command("agent_b", "/triage stats")
    assert "unmeasured" in text_of(await whispered(slack, "agent_b", "0 requests"))
    await bot.click("agent_a", await card_for(bot, REFUND), "Sales", shows="Agent A")
    await traffic(bot, [BUG, SWAHILI, f"{BUG} {THREAT}"])
    await import_sample(bot, [REFUND, REFUND, REFUND, BUG])
    await slack.command("agent_a", "/triage stats")
    stats = await whispered(slack, "agent_a", "4 requests")
    for _ in range(2):
        await time_passes(bot, WEEK)
        await bot.idle()
        await bot.stop()
        await bot.start()
    [digest] = of_kind(slack, "digest")
    for shown in map(text_of, (stats, digest)):
        assert "Team suggested: 3 (75%) · unsure: 1 (25%)" in shown and "Suggestions changed: 1 (33%)" in shown
        assert "Billing changed to Sales, 1 time" in shown and "Median time to route" in shown
        assert "May be threatening to cancel: 1" in shown and "Team: 3 of 4, 75% (likely 19% to 99%)" in shown
        assert "Agent A" not in shown and "<!" not in shown and "<@" not in shown


async def test_the_report_measures_on_blind_rows_and_plots_finished_weeks(start, process):
    bot = await start()
    await traffic(bot, [REFUND, BUG])
    await bot.desk.store.write(lambda db: db.execute("UPDATE requests SET created = created - id * ?", [WEEK]))
    await import_sample(bot, [REFUND, BUG])
    status, printed = await process.run("report", "--out", str(page := bot.home / "report.html"))
    assert status == 0 and "blind checks that the model has not learned from: 2" in printed
    assert 'alt="Requests, by week"' in page.read_text() and BUG in page.read_text()
