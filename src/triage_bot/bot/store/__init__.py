"""The SQLite file. Each module holds plain functions over one group of tables, taking the connection first.

The server runs them through `Store.read` and `Store.write`; a command uses `open_database` and `transaction`.
"""

from triage_bot.bot.store.connection import Database, Store, StoreError, open_database, scrub, transaction

__all__ = ["Database", "Store", "StoreError", "open_database", "scrub", "transaction"]
