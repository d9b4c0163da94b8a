"""Alerts, which wait for no click. Those that come close together share one ping."""

import time

from triage_bot.bot.store import Database, alerts, outbox
from triage_bot.bot.store.outbox import Priority
from triage_bot.config.settings import Config

PING = "ping"


def raise_alerts(db: Database, config: Config, request: int, questions: list[str], reply_ts: str = "") -> None:
    """They join a recent ping about the same thing, which updates without pinging again; otherwise they start one."""
    raised = {alert.question for alert in alerts.of_request(db, request) if alert.reply_ts == reply_ts}
    now = time.time()
    since = now - 60 * config.alerts.flood_minutes
    recent = {name: alerts.latest_ping(db, name, since) for name in questions if name not in raised}
    for name, ping in recent.items():
        ping = ping if ping and all(recent.values()) else now
        alerts.add(db, request, name, reply_ts, ping)
        _show(db, config, ping)


def withdraw(db: Database, config: Config, request: int, reply_ts: str | None = None) -> None:
    """Forget the alerts of a deleted reply or, without one, of the whole request."""
    for alert in alerts.of_request(db, request):
        if reply_ts in (None, alert.reply_ts):
            alerts.remove(db, alert)
            _show(db, config, alert.ping)


def _show(db: Database, config: Config, ping: float) -> None:
    if config.alerts.group:
        outbox.want(db, f"{PING}:{ping:.6f}", PING, data={"ping": ping}, priority=Priority.PING)
