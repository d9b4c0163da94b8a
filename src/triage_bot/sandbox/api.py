"""The Web API's wire: arguments, tokens, faults and the record of calls."""

import json
from collections.abc import Callable
from copy import deepcopy

from aiohttp import web

from triage_bot.sandbox.interactions import Interactions
from triage_bot.sandbox.methods import METHODS
from triage_bot.sandbox.wire import Json, SlackError
from triage_bot.sandbox.workspace import Call

JSON_ARGUMENTS = ("blocks", "attachments", "metadata", "view")


class WebApi:
    def __init__(self, slack: Interactions) -> None:
        self.slack = slack

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/{method}", self.call),
            web.post("/api/{method}", self.call),
            web.post("/response/{ticket}", self.respond),
            web.get("/socket", self.socket),
        ]

    async def call(self, request: web.Request) -> web.Response:
        name, args = request.match_info["method"], await _arguments(request)
        token = args.pop("token", None) or request.headers.get("Authorization", "").removeprefix("Bearer ")
        return self._answer(request, name, args, lambda: self._run(name, token, args))

    async def respond(self, request: web.Request) -> web.Response:
        args = await _arguments(request)
        ticket = request.match_info["ticket"]
        return self._answer(request, "response_url", args, lambda: self.slack.respond(ticket, args), refusal=404)

    async def socket(self, request: web.Request) -> web.WebSocketResponse:
        if request.query.get("ticket") != self.slack.app_token:
            raise web.HTTPUnauthorized(text="Get this address from apps.connections.open.")
        return await self.slack.delivery.serve_socket(request)

    def _run(self, name: str, token: str, args: Json) -> Json:
        if name not in METHODS:
            raise SlackError("unknown_method")
        if token not in (self.slack.bot_token, self.slack.app_token):
            raise SlackError("invalid_auth" if token else "not_authed")
        if (token == self.slack.app_token) != (name == "apps.connections.open"):
            raise SlackError("not_allowed_token_type")
        return METHODS[name](self.slack, args)

    def _answer(
        self, request: web.Request, name: str, args: Json, run: Callable[[], Json], refusal: int = 200
    ) -> web.Response:
        fault = self.slack.faults.draw(name)
        headers = {"x-oauth-scopes": ",".join(sorted(self.slack.scopes))}
        body: Json = {}
        status = 200
        if not fault or fault.takes_effect:
            try:
                body = {"ok": True, **deepcopy(run())}
            except SlackError as error:
                body, status = error.body, refusal
        if fault and fault.error:
            body, status = SlackError(fault.error).body, fault.status
            if fault.retry_after is not None:
                headers["Retry-After"] = str(fault.retry_after)
        lost = bool(fault and not fault.error)
        self.slack.calls.append(Call(name, args, body, lost))
        if lost and request.transport:
            request.transport.abort()
        return web.json_response(body, status=status, headers=headers)


async def _arguments(request: web.Request) -> Json:
    try:
        body = await request.text() if request.content_type == "application/json" else None
        args: Json = {**request.query, **(json.loads(body) if body else await request.post())}
        return args | {name: json.loads(args[name]) for name in JSON_ARGUMENTS if isinstance(args.get(name), str)}
    except (ValueError, TypeError):
        raise web.HTTPOk(text=json.dumps(SlackError("invalid_json").body), content_type="application/json") from None
