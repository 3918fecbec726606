"""ASGI middleware that refuses bad hosts and origins, overload and huge bodies before Django."""

import asyncio
import tempfile
from typing import IO
from urllib.parse import parse_qs

from django.conf import settings
from django.db import OperationalError
from django.http.request import split_domain_port, validate_host
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mori import ram_tuning
from mori.web.callers import Callers

MAX_IN_FLIGHT = 64
MAX_UPLOAD_BYTES = 200 * 1024 * 1024
UPLOAD_PATHS = ("/api/ingest/upload", "/ingest")
_CHUNK = 1024 * 1024
_NEED_A_KEY = ("/api/", "/mcp", "/intake/")
_PATIENCE_SECONDS, _SLOWEST_BYTES_A_SECOND = 20, 8_192
_ANONYMOUS_SECONDS, _ANONYMOUS_BYTES = 10, _CHUNK // 4


class Refused(Exception):
    def __init__(self, status: int, error: str, detail: str) -> None:
        headers = {"Retry-After": "1"} if status in (429, 503) else None
        self.response = JSONResponse({"error": error, "detail": detail}, status, headers)


class Edge:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.in_flight = 0
        self._callers = Callers()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        if scope["path"] == "/health":  # Answered under any load, and for any Host header.
            await JSONResponse({"status": "ok", "service": "mori"})(scope, receive, send)
            return
        try:
            headers = Headers(scope=scope)
            _check(scope, headers)
            with tempfile.SpooledTemporaryFile(_CHUNK * 2) as body:
                await self._serve(scope, headers, receive, send, body)
        except Refused as refused:
            await refused.response(scope, receive, send)

    async def _serve(
        self, scope: Scope, headers: Headers, receive: Receive, send: Send, body: IO[bytes]
    ) -> None:
        """An anonymous caller may send only a small body, and takes no slot while it arrives."""
        limit = _limit_for(scope["path"])
        if (declared := int(headers.get("content-length", 0))) > limit:
            raise _too_large(limit)
        has_body = bool(declared) or "transfer-encoding" in headers
        try:
            is_known = has_body and await self._callers.is_known(headers)
        except OperationalError as error:
            raise Refused(503, "Unavailable", "The database is down, busy or full.") from error
        # On routes that need a key, an anonymous body is left unread, and Django refuses it.
        if has_body and not is_known and not scope["path"].startswith(_NEED_A_KEY):
            if declared > _ANONYMOUS_BYTES:
                raise Refused(401, "Unauthorized", "Sign in first, then send this again.")
            await _read_body(receive, body, _ANONYMOUS_BYTES, _ANONYMOUS_SECONDS)
        if self.in_flight >= MAX_IN_FLIGHT:
            raise Refused(429, "Too many requests", "The server is busy. Try again in a second.")
        self.in_flight += 1
        try:
            if is_known or not has_body:
                await _read_body(receive, body, limit, _PATIENCE_SECONDS)
            # Django reads a body by its length, so a chunked one would otherwise seem empty.
            size, framing = body.tell(), (b"content-length", b"transfer-encoding")
            kept = [header for header in scope["headers"] if header[0] not in framing]
            sized = {**scope, "headers": [*kept, (b"content-length", b"%d" % size)]}
            await self.app(sized, _replay(body, size, receive), send)
        finally:
            self.in_flight -= 1
            if declared > _CHUNK * 2:  # Free a large body's memory before the next arrives.
                ram_tuning.give_back()


def _check(scope: Scope, headers: Headers) -> None:
    host = headers.get("host", "")
    if scope["path"] != "/ready" and not validate_host(
        split_domain_port(host)[0], settings.ALLOWED_HOSTS
    ):
        raise Refused(
            421, "Unknown host", "This server does not answer to that name. See MORI_ALLOWED_HOSTS."
        )
    if {"api-key", "api_key"} & parse_qs(scope["query_string"].decode("latin-1")).keys():
        raise Refused(400, "Key in URL", "URLs get logged. Send the key as X-Api-Key.")
    origin = headers.get("origin")
    known = (
        f"http://{host}",
        f"https://{host}",
        *settings.CSRF_TRUSTED_ORIGINS,
        *settings.MORI_CORS_ORIGINS,
    )
    if origin and origin not in known and scope["path"].startswith(("/api/", "/mcp")):
        raise Refused(
            403, "Forbidden", "That origin may not call this server. See MORI_CORS_ORIGINS."
        )


def _limit_for(path: str) -> int:
    return MAX_UPLOAD_BYTES if path in UPLOAD_PATHS else int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _too_large(limit: int) -> Refused:
    return Refused(413, "Too large", f"A request here may hold {limit / _CHUNK:g} MiB at most.")


async def _read_body(receive: Receive, body: IO[bytes], limit: int, patience: float) -> None:
    """Each chunk extends the deadline, to at most `patience` seconds from now."""
    loop, more = asyncio.get_running_loop(), True
    deadline = loop.time() + patience
    while more:
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError as error:
            raise Refused(408, "Timeout", "The request's body arrived too slowly.") from error
        if message["type"] == "http.disconnect":
            raise Refused(400, "Invalid request", "The request was cut short.")
        earned = body.write(message.get("body", b"")) / _SLOWEST_BYTES_A_SECOND
        deadline = min(deadline + earned, loop.time() + patience)
        more = message.get("more_body", False)
        if body.tell() > limit:
            raise _too_large(limit)


def _replay(body: IO[bytes], size: int, receive: Receive) -> Receive:
    body.seek(0)
    finished = False

    async def next_message() -> Message:
        nonlocal finished
        if finished:
            return await receive()
        chunk = body.read(_CHUNK)
        finished = body.tell() >= size
        return {"type": "http.request", "body": chunk, "more_body": not finished}

    return next_message
