"""The classifier, kept off the event loop."""

import asyncio
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from triage_bot.classifier.answers import Result
from triage_bot.classifier.cleaning import MAX_CHARACTERS, clean
from triage_bot.classifier.engine import Classifier, Thresholds
from triage_bot.classifier.languages import lane_of
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import Question

T = TypeVar("T")

REFRESH_SECONDS = 1.0
RETRY_SECONDS = 30.0

log = logging.getLogger(__name__)


class Answering:
    def __init__(self, load: Callable[[], Classifier]) -> None:
        self.classifier: Classifier | None = None
        """The warm classifier in use; None while it is building or offline."""
        self.frozen = ""
        """Its `frozen` as it was loaded. The property follows the disk, where new thresholds arrive sooner."""
        self.settled = asyncio.Event()
        """Set once the first attempt to load it has ended, one way or the other."""
        self.detoured = 0
        """How many texts are waiting for an encoder to be built."""
        self._load = load
        self._quick = ThreadPoolExecutor(1, "classify")
        self._slow = asyncio.Lock()
        self.problem: str | None = None
        """Why the last attempt to load it failed."""

    async def classify(self, text: str, questions: Mapping[str, Question] | None = None) -> Result:
        """A text whose encoder has yet to be built steps aside, so that it holds up no other."""
        if not (classifier := self.classifier):
            raise TriageError(f"Model offline: {self.problem or 'it is still being built. Try again shortly.'}")

        def if_ready() -> Result | None:
            return classifier.classify(text, questions) if classifier.is_ready(text, questions) else None

        if result := await asyncio.wrap_future(self._quick.submit(if_ready)):
            return result
        self.detoured += 1
        try:
            async with self._slow:
                return await _in_background(lambda: classifier.classify(text, questions))
        finally:
            self.detoured -= 1

    async def thresholds(self, text: str, model: str | None) -> Thresholds:
        """Those that applied to a text; none if another model answered it, or if finding them could take long."""
        classifier = self.classifier
        if not classifier or classifier.hash != model or not text or len(text) > MAX_CHARACTERS:
            return {}

        def find() -> Thresholds:
            return classifier.thresholds(lane_of(clean(text)) or "english") if classifier.is_ready(text) else {}

        return await asyncio.to_thread(find)

    async def refresh(self) -> float:
        """Load the model, or swap in one that was activated since. Returns the seconds until the next time."""
        try:
            self.classifier = await _in_background(self.classifier.refreshed if self.classifier else self._warmed)
        except Exception as error:
            problem = str(error) if isinstance(error, TriageError) else f"{type(error).__name__} while loading it."
            if problem != self.problem:
                log.exception("The model cannot be loaded; trying again now and then", extra={"why": problem})
            self.problem = problem
        else:
            self.problem, self.frozen = None, self.classifier.frozen
        self.settled.set()
        return RETRY_SECONDS if self.problem else REFRESH_SECONDS

    def close(self) -> None:
        self._quick.shutdown(wait=False, cancel_futures=True)

    def _warmed(self) -> Classifier:
        classifier = self._load()
        classifier.warm()
        return classifier


async def _in_background(work: Callable[[], T]) -> T:
    """On a daemon thread: a build takes minutes, is safe to interrupt, and must not hold up a shutdown."""
    done: Future[T] = Future()

    def run() -> None:
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again by the await
                done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(done)
