"""What `/metrics` reports."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from triage_bot.bot.store import Database, inbox, outbox, requests, state

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.events = Counter("triage_events", "Events stored and acknowledged.", registry=registry)
        self.classified = Counter("triage_classified", "Texts read, by outcome.", ["outcome"], registry=registry)
        self.classify_seconds = Histogram(
            "triage_classify_seconds", "Time to classify a text, queueing included.", buckets=SECONDS, registry=registry
        )
        self.posted = Counter("triage_posted", "Messages posted, by kind.", ["kind"], registry=registry)
        self.send_failures = Counter(
            "triage_send_failures", "Writes to Slack that must be tried again, by cause.", ["cause"], registry=registry
        )
        self.inbox = Gauge("triage_inbox_backlog", "Events not yet processed.", registry=registry)
        self.outbox = Gauge("triage_outbox_backlog", "Messages waiting to be sent.", registry=registry)
        self.open = Gauge("triage_open_requests", "Requests that need someone.", ["state"], registry=registry)
        self.ready = Gauge("triage_model_ready", "1 while the model can classify.", registry=registry)
        self.paused = Gauge("triage_paused", "1 while a lead has paused the bot.", registry=registry)

    def measure(self, db: Database) -> None:
        self.inbox.set(inbox.backlog(db))
        self.outbox.set(outbox.backlog(db))
        self.paused.set(state.get(db, state.PAUSED, False))
        for waiting in requests.OPEN:
            self.open.labels(waiting).set(requests.count(db, waiting))
