"""Noticing a burst of events, so that acknowledging them comes before sorting them out."""

import asyncio
import time
from collections import deque

EVENTS, SECONDS = 10, 0.1  # twelve times the rate that Slack sustains, so a rush always ends


class Rush:
    def __init__(self) -> None:
        self._arrivals: deque[float] = deque(maxlen=EVENTS)

    def count(self) -> None:
        self._arrivals.append(time.monotonic())

    async def over(self) -> None:
        while len(self._arrivals) == EVENTS and (left := self._arrivals[0] + SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(left)
