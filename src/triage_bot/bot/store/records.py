"""Rows as dataclasses. Dicts and lists are stored as JSON."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from sqlite_utils import Database


class Record:
    table: ClassVar[str]
    json_columns: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def select(cls, db: Database, clause: str, *values: object) -> list[Self]:
        """`clause` is the SQL after the table's name, and never holds a value."""
        cursor = db.execute(f"SELECT * FROM {cls.table} {clause}", values)
        names = [column[0] for column in cursor.description]
        rows = [dict(zip(names, row, strict=True)) for row in cursor]
        return [cls(**row | {name: json.loads(row[name] or "null") for name in cls.json_columns}) for row in rows]

    @classmethod
    def first(cls, db: Database, clause: str, *values: object) -> Self | None:
        return next(iter(cls.select(db, f"{clause} LIMIT 1", *values)), None)

    @classmethod
    def insert(cls, db: Database, conflict: str = "", /, **columns: Any) -> int | None:
        """The new row's ID, or None if the `conflict` clause did nothing."""
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {cls.table} ({', '.join(columns)}) VALUES ({marks}) {conflict}"
        cursor = db.execute(sql, _stored(columns))
        return cursor.lastrowid if cursor.rowcount else None

    @classmethod
    def update(cls, db: Database, row_id: int, /, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        db.execute(f"UPDATE {cls.table} SET {assignments} WHERE id = ?", [*_stored(columns), row_id])


def _stored(columns: Mapping[str, Any]) -> list[Any]:
    return [json.dumps(value) if isinstance(value, dict | list) else value for value in columns.values()]
