"""Small facts that outlive a restart, as JSON by key."""

import json
from typing import Any

from sqlite_utils import Database

PAUSED = "paused"
UNSCRUBBED = "unscrubbed"  # text was erased, and the write-ahead log may still hold it


def get(db: Database, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM state WHERE key = ?", [key]).fetchone()
    return json.loads(row[0]) if row else default


def put(db: Database, key: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [key, json.dumps(value)])


def setdefault(db: Database, key: str, value: Any) -> None:
    db.execute("INSERT OR IGNORE INTO state VALUES (?, ?)", [key, json.dumps(value)])
