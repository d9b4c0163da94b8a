"""`POST /v1/systemone`: the same answers over HTTP, in the shapes of TypeSafe's System One API."""

import asyncio
import hmac
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Self

from aiohttp import web
from pydantic import BaseModel, Field, StringConstraints, ValidationError, field_validator, model_validator

from triage_bot.classifier.cleaning import MAX_CHARACTERS, UnreadableTextError, check_length
from triage_bot.classifier.engine import Classifier
from triage_bot.config.errors import TriageError, explain
from triage_bot.config.questions import MAX_QUESTIONS, Question

MAX_BODY = 512 * 1024
MAX_WAITING = 16
MAX_NEW_CHARACTERS = 2 * MAX_CHARACTERS  # each question that is not a configured one reads the whole text again
MAX_TOTAL_OPTIONS = 200

Name = Annotated[str, StringConstraints(min_length=1, max_length=200)]


def _as_text(value: object) -> str:
    """The API lets any JSON stand where words do; its values are read in order."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(_as_text, value)))
    return "" if value is None else str(value)


def _in_words(question: Any) -> Any:
    if not isinstance(question, dict):
        return question
    criteria = question.get("criteria") or {}
    if isinstance(criteria, dict):
        criteria = {option: _as_text(description) for option, description in criteria.items()}
    elif isinstance(criteria, list):
        criteria = [_as_text(description) for description in criteria]
    return question | {"instructions": _as_text(question.get("instructions")), "criteria": criteria}


class Request(BaseModel):
    state: str | dict[str, Any] | list[Any]
    questions: Annotated[dict[Name, Question], Field(min_length=1, max_length=MAX_QUESTIONS)] | None = None
    assets: None = None  # images cannot be read, and ignoring them would answer another question

    @field_validator("questions", mode="before")
    @classmethod
    def _worded(cls, questions: Any) -> Any:
        return {name: _in_words(q) for name, q in questions.items()} if isinstance(questions, dict) else questions

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if not self.text.strip():
            raise ValueError("state: the text is empty")
        if sum(len(question.options) for question in (self.questions or {}).values()) > MAX_TOTAL_OPTIONS:
            raise ValueError(f"questions: more than {MAX_TOTAL_OPTIONS} options in all; split the request")
        return self

    @property
    def text(self) -> str:
        return _as_text(self.state)


def _refuse(status: int, message: str, headers: dict[str, str] | None = None) -> web.Response:
    return web.json_response({"error": {"message": message}}, status=status, headers=headers)


class Api:
    """It has a thread of its own, so Slack's messages never queue behind a request."""

    def __init__(self, token: str, classifier: Callable[[], Classifier | None]) -> None:
        self._token, self._classifier = token.encode(), classifier
        self._thread = ThreadPoolExecutor(1, "api")
        self._waiting = 0

    async def answer(self, request: web.Request) -> web.Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.encode(errors="replace"), self._token):
            return _refuse(401, "Send TRIAGE_BOT_API_TOKEN as a bearer token.", {"WWW-Authenticate": "Bearer"})
        try:
            body = await request.clone(client_max_size=MAX_BODY).read()
        except web.HTTPRequestEntityTooLarge:
            return _refuse(413, f"The body is over {MAX_BODY // 1024} KB.")
        if self._waiting >= MAX_WAITING:
            return _refuse(503, "Too many requests are waiting. Try again shortly.", {"Retry-After": "1"})
        try:
            asked = Request.model_validate_json(body)
            check_length(asked.text)
        except ValidationError as error:
            return _refuse(422, explain(error))
        except TriageError as error:
            return _refuse(413, str(error))
        if (classifier := self._classifier()) is None:
            return _refuse(503, "The model is not ready. Try again shortly.", {"Retry-After": "10"})
        if len(classifier.unconfigured(asked.questions or {})) * len(asked.text) > MAX_NEW_CHARACTERS:
            return _refuse(413, f"New questions times characters is over {MAX_NEW_CHARACTERS:,}. Split the request.")
        return await self._classify(classifier, asked)

    async def _classify(self, classifier: Classifier, asked: Request) -> web.Response:
        self._waiting += 1
        try:
            loop = asyncio.get_running_loop()
            result = await loop.run_in_executor(self._thread, classifier.classify, asked.text, asked.questions)
        except UnreadableTextError as error:
            return _refuse(422, str(error))
        except TriageError as error:
            return _refuse(503, str(error))
        finally:
            self._waiting -= 1
        return web.json_response(text=result.model_dump_json(exclude={"id"}))

    async def close(self, _: web.Application) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


def register(app: web.Application, token: str | None, classifier: Callable[[], Classifier | None]) -> None:
    async def off(_: web.Request) -> web.Response:
        return _refuse(404, "This endpoint is off. Set TRIAGE_BOT_API_TOKEN where the bot runs to turn it on.")

    if token:
        api = Api(token, classifier)
        app.on_cleanup.append(api.close)
    app.router.add_post("/v1/systemone", api.answer if token else off)
