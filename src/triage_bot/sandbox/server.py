"""The sandbox as one object: a workspace, served on loopback."""

from typing import Self

from aiohttp import web

from triage_bot.sandbox.api import WebApi
from triage_bot.sandbox.interactions import Interactions
from triage_bot.sandbox.page import Page, loopback_only

HOST = "127.0.0.1"


class Sandbox(Interactions):
    """Port 0 takes any free port. A port in use raises `OSError` on entering."""

    def __init__(self, port: int = 0) -> None:
        super().__init__()
        self._port = port
        app = web.Application(middlewares=[loopback_only])
        app.add_routes([*WebApi(self).routes(), *Page(self).routes()])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    @property
    def api_url(self) -> str:
        return f"{self.url}/api/"

    @property
    def events_url(self) -> str | None:
        """Where signed HTTP requests go while no websocket is connected."""
        return self.delivery.events_url

    @events_url.setter
    def events_url(self, url: str | None) -> None:
        self.delivery.events_url = url

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        await web.TCPSite(self._runner, HOST, self._port).start()
        self.url = f"http://{HOST}:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.delivery.close()
        await self._runner.cleanup()
