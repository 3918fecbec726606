"""One port: `/mcp` and its `/oauth/` go to the MCP SDK, and the rest to Django."""

import asyncio
import logging
import os
from importlib import import_module
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mori.settings")

REQUEST_THREADS = 16


class _OnFirstUse:
    """Loads the MCP app lazily: it is an eighth of the server's RAM, and hooks do not need it."""

    def __init__(self) -> None:
        self._wanted, self._built = asyncio.Event(), asyncio.Event()
        self._application: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(scope, receive, send)
            return
        self._wanted.set()
        await self._built.wait()
        if self._application is None:
            raise RuntimeError("The MCP server could not start. The log above has the cause.")
        await self._application(scope, receive, send)

    async def _live(self, scope: Scope, receive: Receive, send: Send) -> None:
        await receive()
        running = asyncio.create_task(self._run(scope))
        await send({"type": "lifespan.startup.complete"})
        await receive()
        running.cancel()
        await send({"type": "lifespan.shutdown.complete"})

    async def _run(self, scope: Scope) -> None:
        """The SDK's own lifespan, from the first request until it is cancelled."""
        messages: asyncio.Queue[Message] = asyncio.Queue()
        messages.put_nowait({"type": "lifespan.startup"})

        async def started(message: Message) -> None:
            self._built.set()

        await self._wanted.wait()
        try:
            tools = await asyncio.to_thread(import_module, "mori.mcp_tools.server")
            self._application = application = tools.build_mcp_application()
            await application(scope, messages.get, started)
        except Exception:
            logging.getLogger(__name__).exception("The MCP server failed.")
            self._built.set()


def build_application() -> ASGIApp:
    # As WSGI on threads: Django's own ASGI handler costs about twice the CPU.
    django: Any = WSGIMiddleware(get_wsgi_application(), workers=REQUEST_THREADS)  # type: ignore[arg-type]

    from mori.web.asgi_middleware import Edge

    mcp = _OnFirstUse()

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "/mcp")  # The lifespan has none.
        is_mcp = path.rstrip("/") == "/mcp" or path.startswith("/oauth/")
        await (mcp if is_mcp else django)(scope, receive, send)

    if not settings.MORI_CORS_ORIGINS:
        return Edge(route)
    origins = settings.MORI_CORS_ORIGINS
    return CORSMiddleware(
        Edge(route), allow_origins=origins, allow_methods=["*"], allow_headers=["*"]
    )


application = build_application()
