"""The ways in which the Web API can be told to misbehave."""

import random
from dataclasses import dataclass


@dataclass
class Fault:
    """One planned mishap. Without an `error`, the connection drops instead of an answer."""

    method: str
    times: int = 1
    rate: float | None = None
    error: str | None = None
    status: int = 200
    retry_after: int | None = None
    takes_effect: bool = False


class Faults:
    """Each fault hits the next `times` calls of a method ("*" for any), or a seeded share `rate` of all its calls."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        self._planned: list[Fault] = []

    def rate_limit(self, method: str, times: int = 1, *, rate: float | None = None, retry_after: int = 1) -> None:
        self._planned.append(Fault(method, times, rate, "ratelimited", 429, retry_after))

    def lose_reply(self, method: str, times: int = 1, *, rate: float | None = None) -> None:
        """The call takes effect, then the connection drops."""
        self._planned.append(Fault(method, times, rate, takes_effect=True))

    def fail(
        self,
        method: str,
        error: str,
        times: int = 1,
        *,
        rate: float | None = None,
        status: int = 200,
        takes_effect: bool = False,
    ) -> None:
        """Answer with any error. Slack's `fatal_error` can follow a call that took effect."""
        self._planned.append(Fault(method, times, rate, error, status, takes_effect=takes_effect))

    def clear(self) -> None:
        self._planned.clear()

    def draw(self, method: str) -> Fault | None:
        """The fault that hits this call, if any."""
        for fault in self._planned:
            if fault.method not in (method, "*"):
                continue
            if fault.rate is None and fault.times > 0:
                fault.times -= 1
                return fault
            if fault.rate is not None and self.random.random() < fault.rate:
                return fault
        return None
