"""Getting payloads to the bot: over Socket Mode while a websocket is connected, otherwise as signed HTTP."""

import asyncio
import hashlib
import hmac
import json
import time
from collections.abc import Coroutine, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from triage_bot.sandbox.wire import APP_ID, Json, new_id


@dataclass
class Receipt:
    """What became of one payload. Retries of an event keep updating it."""

    payload: Json
    message: Json = field(default_factory=dict)
    acked: bool = False
    body: Json = field(default_factory=dict)
    status: int | None = None  # HTTP only
    attempts: int = 0
    failure: str = ""

    @property
    def ts(self) -> str:
        return self.message["ts"]

    @property
    def channel(self) -> str:
        return self.message["channel"]


def _kind(payload: Json) -> str:
    if "command" in payload:
        return "slash_commands"
    return "events_api" if payload.get("type") in ("event_callback", "url_verification") else "interactive"


class Delivery:
    """Set `muted` for downtime: nothing arrives, and what is said meanwhile is in history only."""

    def __init__(self, signing_secret: str) -> None:
        self.signing_secret = signing_secret
        self.events_url: str | None = None
        self.muted = False
        self.ack_timeout = 3.0
        self.retry_delays: Sequence[float] = (0, 60, 300)
        self.receipts: list[Receipt] = []
        self._sockets: dict[web.WebSocketResponse, web.Request] = {}
        self._acks: dict[str, asyncio.Future[Json]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def connected(self) -> bool:
        """Whether a Socket Mode websocket is open."""
        return bool(self._sockets)

    async def send(self, payload: Json, message: Json | None = None) -> Receipt:
        """Make the first attempt. Like Slack, go on retrying an event, but never an interaction."""
        receipt = Receipt(deepcopy(payload), message or {})
        self.receipts.append(receipt)
        if self.muted:
            return receipt
        await self.attempt(receipt)
        if not receipt.acked and _kind(payload) == "events_api":
            self.in_background(self._retry(receipt))
        return receipt

    async def attempt(self, receipt: Receipt) -> None:
        """Every attempt after the first is marked as a retry."""
        retry, reason = receipt.attempts, receipt.failure or "http_timeout"
        receipt.attempts += 1
        receipt.status = None
        transport = self._over_socket if self._sockets else self._over_http
        try:
            async with asyncio.timeout(self.ack_timeout):
                receipt.failure = await transport(receipt, retry, reason)
        except TimeoutError:
            receipt.failure = "http_timeout"
        except (aiohttp.ClientError, ConnectionError):
            receipt.failure = "connection_failed"
        receipt.acked = not receipt.failure

    def in_background(self, work: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def drop_socket(self, *, abruptly: bool = False) -> None:
        """Close every websocket; `abruptly` sends no close frame, which clients take longer to notice."""
        sockets, self._sockets = self._sockets, {}
        for socket, request in sockets.items():
            if abruptly and request.transport:
                request.transport.abort()
            else:
                await socket.close()

    async def serve_socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        self._sockets[socket] = request
        try:
            hello = {"type": "hello", "num_connections": len(self._sockets), "connection_info": {"app_id": APP_ID}}
            await socket.send_json(hello)
            async for frame in socket:
                if frame.type is aiohttp.WSMsgType.TEXT:
                    ack = frame.json()
                    waiting = self._acks.get(ack.get("envelope_id"))
                    if waiting and not waiting.done():
                        waiting.set_result(ack.get("payload") or {})
        finally:
            self._sockets.pop(socket, None)
        return socket

    async def close(self) -> None:
        self.muted = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.drop_socket(abruptly=True)

    async def _retry(self, receipt: Receipt) -> None:
        for delay in self.retry_delays:
            await asyncio.sleep(delay)
            if not (self.muted or receipt.acked):
                await self.attempt(receipt)
            if receipt.acked:
                return

    async def _over_socket(self, receipt: Receipt, retry: int, reason: str) -> str:
        kind, envelope_id = _kind(receipt.payload), new_id("envelope-")
        envelope: Json = {"envelope_id": envelope_id, "type": kind, "payload": receipt.payload}
        envelope["accepts_response_payload"] = kind != "events_api"
        if kind == "events_api":
            envelope |= {"retry_attempt": retry, "retry_reason": reason if retry else ""}
        ack = self._acks[envelope_id] = asyncio.get_running_loop().create_future()
        try:
            await next(reversed(self._sockets)).send_json(envelope)
            receipt.body = await ack
        finally:
            del self._acks[envelope_id]
        return ""

    async def _over_http(self, receipt: Receipt, retry: int, reason: str) -> str:
        if not self.events_url:
            return "connection_failed"
        body, headers = self._signed(receipt.payload)
        if retry:
            headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": reason}
        async with aiohttp.request("POST", self.events_url, data=body, headers=headers, allow_redirects=False) as reply:
            text = await reply.text()
        receipt.status = reply.status
        if reply.status >= 300:
            return "http_error"
        if text:
            receipt.body = json.loads(text) if reply.content_type == "application/json" else {"text": text}
        return ""

    def _signed(self, payload: Json) -> tuple[str, dict[str, str]]:
        kind = _kind(payload)
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        now = str(int(time.time()))
        digest = hmac.new(self.signing_secret.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256).hexdigest()
        return body, {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": now,
            "X-Slack-Signature": f"v0={digest}",
        }
