"""The tables. Migrations are append-only. Times are Unix seconds, and a `ts` is Slack's identifier, kept as text.

Message text stands in three places: `messages.text`, `labels.text` and, until it is processed, `inbox.payload`.
"""

from sqlite_utils import Database, Migrations

migrations = Migrations("triage")


def run(db: Database, script: str) -> None:
    """Statements end with a semicolon at the end of a line. `executescript` would commit the migration half done."""
    for statement in script.split(";\n"):
        db.execute(statement)


@migrations()
def create_desk(db: Database) -> None:
    run(
        db,
        """
        CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);

        CREATE TABLE inbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            key TEXT NOT NULL UNIQUE,
            channel TEXT NOT NULL,
            ts TEXT NOT NULL,
            payload TEXT NOT NULL,
            attempts INTEGER NOT NULL DEFAULT 0,
            not_before REAL NOT NULL DEFAULT 0
        );
        CREATE INDEX inbox_channel ON inbox (channel, id, not_before);

        CREATE TABLE requests (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            channel TEXT NOT NULL,
            thread_ts TEXT NOT NULL,
            created REAL NOT NULL,
            state TEXT NOT NULL DEFAULT 'new',
            in_thread INTEGER NOT NULL DEFAULT 0,
            revision INTEGER NOT NULL DEFAULT 1,
            classified INTEGER NOT NULL DEFAULT 0,
            model TEXT,
            problem TEXT,
            suggested TEXT,
            team TEXT,
            routed_by TEXT,
            routed_at REAL,
            dismissed_by TEXT,
            reopened INTEGER NOT NULL DEFAULT 0,
            owner TEXT,
            taken_at REAL,
            remind_at REAL,
            prediction TEXT
        );
        CREATE INDEX requests_state ON requests (state, created);
        CREATE INDEX requests_thread ON requests (channel, thread_ts);
        CREATE INDEX requests_unclassified ON requests (id) WHERE revision > classified;
        CREATE INDEX requests_reminders ON requests (remind_at) WHERE remind_at IS NOT NULL;

        CREATE TABLE messages (
            channel TEXT NOT NULL,
            ts TEXT NOT NULL,
            kind TEXT NOT NULL,
            thread_ts TEXT,
            author TEXT,
            author_name TEXT,
            version REAL NOT NULL,
            received REAL NOT NULL,
            request INTEGER REFERENCES requests (id),
            unread INTEGER NOT NULL DEFAULT 0,
            text TEXT,
            PRIMARY KEY (channel, ts)
        );
        CREATE INDEX messages_request ON messages (request) WHERE request IS NOT NULL;
        CREATE INDEX messages_thread ON messages (channel, thread_ts) WHERE thread_ts IS NOT NULL;
        CREATE INDEX messages_unread ON messages (received) WHERE unread;

        CREATE TABLE alerts (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            request INTEGER NOT NULL REFERENCES requests (id),
            question TEXT NOT NULL,
            reply_ts TEXT NOT NULL,
            ping REAL NOT NULL,
            created REAL NOT NULL,
            UNIQUE (request, question, reply_ts)
        );
        CREATE INDEX alerts_ping ON alerts (ping);

        CREATE TABLE labels (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            request INTEGER REFERENCES requests (id),
            author TEXT,
            labels TEXT NOT NULL,
            who TEXT NOT NULL,
            at REAL NOT NULL,
            status TEXT NOT NULL DEFAULT 'candidate',
            kind TEXT NOT NULL,
            model TEXT,
            rubric INTEGER NOT NULL,
            reason TEXT,
            prediction TEXT,
            text TEXT NOT NULL
        );
        CREATE UNIQUE INDEX labels_person ON labels (request, who) WHERE status != 'blind';
        CREATE INDEX labels_request ON labels (request);
        CREATE INDEX labels_status ON labels (status, kind, at);

        CREATE TABLE label_history (
            id INTEGER PRIMARY KEY,
            label INTEGER NOT NULL,
            action TEXT NOT NULL,
            who TEXT NOT NULL,
            at REAL NOT NULL,
            labels TEXT NOT NULL,
            status TEXT NOT NULL
        );
        CREATE INDEX label_history_label ON label_history (label);
        CREATE TRIGGER label_history_no_update BEFORE UPDATE ON label_history
            BEGIN SELECT RAISE(ABORT, 'label_history is append-only'); END;
        CREATE TRIGGER label_history_no_delete BEFORE DELETE ON label_history
            BEGIN SELECT RAISE(ABORT, 'label_history is append-only'); END;

        CREATE TABLE outbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            key TEXT NOT NULL UNIQUE,
            kind TEXT NOT NULL,
            request INTEGER REFERENCES requests (id),
            data TEXT NOT NULL,
            place TEXT NOT NULL,
            thread_ts TEXT,
            priority INTEGER NOT NULL,
            revision INTEGER NOT NULL DEFAULT 1,
            sent INTEGER NOT NULL DEFAULT 0,
            changed REAL NOT NULL,
            state TEXT NOT NULL DEFAULT 'absent',
            channel TEXT,
            ts TEXT,
            digest TEXT,
            attempted REAL,
            failures INTEGER NOT NULL DEFAULT 0,
            not_before REAL NOT NULL DEFAULT 0
        );
        CREATE INDEX outbox_due ON outbox (place, state, priority, id, not_before) WHERE revision > sent;
        CREATE INDEX outbox_request ON outbox (request) WHERE request IS NOT NULL;
        CREATE INDEX outbox_channel ON outbox (channel) WHERE channel IS NOT NULL""",
    )


@migrations()
def add_blind_checks(db: Database) -> None:
    run(
        db,
        """
        CREATE TABLE blind_draws (
            id INTEGER PRIMARY KEY,
            request INTEGER NOT NULL UNIQUE REFERENCES requests (id) ON DELETE CASCADE,
            day REAL NOT NULL
        );
        CREATE TABLE blind_scores (question TEXT NOT NULL, at REAL NOT NULL, correct INTEGER NOT NULL);
        CREATE INDEX blind_scores_at ON blind_scores (question, at, correct);
        CREATE INDEX labels_blind ON labels (id) WHERE status = 'blind';
        CREATE INDEX requests_traffic ON requests (created, state, suggested, team, routed_by, routed_at);
        CREATE INDEX alerts_created ON alerts (created, question, request)""",
    )


@migrations()
def create_review(db: Database) -> None:
    """Triggers keep what is derived from `labels`, so that it is right whichever program changes a label.

    The queue holds each candidate, and for a request in dispute only the first. `doubt` is the highest probability
    that the model gave to an option other than the person's.
    """
    run(
        db,
        """
        CREATE VIEW labels_in_dispute AS
            SELECT id, request, status FROM labels mine WHERE +status IN ('candidate', 'approved') AND EXISTS (
                SELECT 1 FROM labels other CROSS JOIN json_each(other.labels) theirs, json_each(mine.labels) ours
                WHERE other.request = mine.request AND other.id != mine.id
                    AND +other.status IN ('candidate', 'approved')
                    AND theirs.key = ours.key AND theirs.value != ours.value);

        CREATE TABLE review_queue (label INTEGER PRIMARY KEY, pile TEXT NOT NULL, doubt REAL NOT NULL);
        CREATE INDEX review_queue_order ON review_queue (pile, doubt DESC, label);

        CREATE TABLE review_steps (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            who TEXT NOT NULL,
            summary TEXT NOT NULL,
            changes TEXT NOT NULL
        );
        CREATE INDEX review_steps_who ON review_steps (who);

        CREATE TABLE label_approvals (id INTEGER PRIMARY KEY AUTOINCREMENT, label INTEGER NOT NULL UNIQUE)""",
    )
    enqueue = """INSERT INTO review_queue
        SELECT id, iif(first IS NULL AND kind = 'confirmation', 'confirmations', 'corrections'), coalesce((
            SELECT max(coalesce(
                abs((given.value = 'true') - json_extract(answer.value, '$.noul')),
                (SELECT max(value) FROM json_each(answer.value, '$.probabilities') WHERE key != given.value)))
            FROM json_each(waiting.labels) given JOIN json_each(waiting.prediction) answer USING (key)
            WHERE json_extract(answer.value, '$.abstained') IS NOT 'unsupported_language'), 0)
        FROM (SELECT id, kind, labels, prediction, (
            SELECT min(id) FROM labels_in_dispute WHERE request = one.request AND +status = 'candidate'
                AND EXISTS (SELECT 1 FROM labels_in_dispute WHERE id = one.id)) AS first
            FROM labels one WHERE +status = 'candidate' AND (id = {row}.id OR request = {row}.request)) waiting
        WHERE first IS NULL OR first = id"""
    approve = "INSERT INTO label_approvals (label) SELECT new.id WHERE new.status = 'approved';"
    for name, event, row, last in (
        ("added", "INSERT", "new", approve),
        ("changed", "UPDATE OF labels, status, kind, prediction, text", "new", approve),
        ("removed", "DELETE", "old", ""),
    ):
        db.execute(
            f"""CREATE TRIGGER review_label_{name} AFTER {event} ON labels BEGIN
                DELETE FROM review_queue WHERE label = {row}.id;
                DELETE FROM review_queue WHERE label IN (SELECT id FROM labels WHERE request = {row}.request);
                {enqueue.format(row=row)};
                DELETE FROM label_approvals WHERE label = {row}.id;
                {last}
            END"""
        )


@migrations()
def add_expiry_and_views(db: Database) -> None:
    """A row leaves these indexes when it expires. The views are for people who read the file with other tools."""
    run(
        db,
        """
        CREATE INDEX messages_expiring ON messages (received) WHERE text IS NOT NULL OR author_name IS NOT NULL;
        CREATE INDEX labels_expiring ON labels (at) WHERE status IN ('candidate', 'rejected');

        CREATE VIEW label_answers AS
            SELECT label, request, question, answer, coalesce(
                    (SELECT key FROM json_each(guess, '$.probabilities') ORDER BY value DESC, key LIMIT 1),
                    CASE json_extract(guess, '$.noul') > 0.5 WHEN 1 THEN 'true' WHEN 0 THEN 'false' END) AS predicted,
                json_extract(guess, '$.abstained') AS abstained,
                status, kind, who, datetime(at, 'unixepoch') AS given_at, model, rubric, reason, text
            FROM (SELECT labels.*, labels.id AS label, given.key AS question, given.value AS answer,
                    (SELECT value FROM json_each(prediction) WHERE key = given.key) AS guess
                FROM labels, json_each(labels.labels) given);

        CREATE VIEW request_outcomes AS
            SELECT id AS request, channel, thread_ts, datetime(created, 'unixepoch') AS created_at, state,
                CASE WHEN dismissed_by IS NOT NULL THEN 'dismissed'
                    WHEN team IS NULL THEN iif(state = 'quiet', 'quiet', 'not routed')
                    WHEN routed_by = 'automatic' THEN 'automatic'
                    WHEN suggested IS NULL THEN 'picked'
                    ELSE iif(team = suggested, 'confirmed', 'changed') END AS outcome,
                suggested, team, routed_by, round(routed_at - created) AS seconds_to_route,
                owner, round(taken_at - created) AS seconds_to_take, model, problem,
                (SELECT group_concat(text, char(10))
                    FROM (SELECT text FROM messages WHERE request = requests.id ORDER BY ts)) AS text
            FROM requests WHERE state != 'deleted'""",
    )
