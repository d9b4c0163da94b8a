"""The one error that people are meant to read."""

from pydantic import ValidationError


class TriageError(Exception):
    """A failure whose message names the cause and the fix. It is shown without a traceback."""


def explain(error: ValidationError) -> str:
    """What pydantic refused and where, without the input, which may be a secret or a customer's text."""
    problems = []
    for problem in error.errors():
        where = ".".join(map(str, problem["loc"]))
        what = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            what = "unknown key; check its spelling or remove it"
        problems.append(f"{where}: {what}" if where else what)
    return "; ".join(problems)
