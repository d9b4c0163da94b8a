"""The identifiers that tie a control to its listener. A control's value is a request's ID, a colon and a choice."""

from enum import StrEnum


class Action(StrEnum):
    TEAM = "team"  # followed by a colon and the button's place, since a block's action IDs must differ
    MORE = "more"
    CHANGE = "change"
    KEEP = "keep"
    TAKE = "take"
    WRONG_TEAM = "wrong_team"


class More(StrEnum):
    EDIT = "edit"
    DETAILS = "details"
    DISMISS = "dismiss"
    ROUTE_ONLY = "route_only"


class Form(StrEnum):
    LABELS = "edit_labels"
    WRONG_TEAM = "wrong_team"
    ROUTE_ONLY = "route_only"


class Trust(StrEnum):
    START = "blind_start"
    CANT_TELL = "blind_cant_tell"
    FORM = "blind_check"
    ON = "auto_on"  # like OFF, followed by a colon and the team's place
    OFF = "auto_off"


class Review(StrEnum):
    APPROVE = "review_approve"  # in a conflict, followed by a colon and the button's place
    APPROVE_PAGE = "review_approve_page"
    EDIT = "review_edit"
    REJECT = "review_reject"
    READ = "review_read"
    MENU = "review_menu"
    UNDO = "review_undo"
    TURN = "review_turn"
    FORM = "review_form"


class Models(StrEnum):
    TRAIN = "models_train"
    ACTIVATE = "models_activate"
    ROLL_BACK = "models_roll_back"


def pack(request: int, choice: str | None = None) -> str:
    return f"{request}:{choice or ''}"


def unpack(value: str) -> tuple[int, str]:
    request, _, choice = value.partition(":")
    return int(request), choice
