"""The identities and shapes that every part of the sandbox shares."""

import secrets
from typing import Any

Json = dict[str, Any]

TEAM_ID = "T0SANDBOX"
TEAM_DOMAIN = "sandbox"
APP_ID = "A0TRIAGE"
BOT_ID = "B0TRIAGE"
BOT_USER_ID = "U0TRIAGE"


class SlackError(Exception):
    """An `ok: false` answer of the Web API."""

    def __init__(self, error: str, **details: Any) -> None:
        super().__init__(error)
        self.body: Json = {"ok": False, "error": error, **details}


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(6).upper()


def without(source: Json, *keys: str) -> Json:
    return {key: value for key, value in source.items() if key not in keys}


def only(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if source.get(key) is not None}
