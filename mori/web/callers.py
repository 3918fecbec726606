"""Whether a request is from someone whom this server knows, from its headers alone.

It only decides whether their body is worth reading. The route still checks their rights.
"""

import time

from anyio import CapacityLimiter, to_thread
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections
from starlette.datastructures import Headers
from starlette.requests import cookie_parser

from governance.access import keys, oauth_grants
from mori_core.errors import Unauthorized

_REMEMBERED_SECONDS = 60
_MOST_REMEMBERED = 10_000


class Callers:
    def __init__(self) -> None:
        self._known_until: dict[str, float] = {}
        self._threads = CapacityLimiter(2)

    async def is_known(self, headers: Headers) -> bool:
        secret = keys.secret_in(headers.get("x-api-key", ""), headers.get("authorization", ""))
        cookie = cookie_parser(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
        if not (secret or cookie):
            return False
        digest = keys.sha256(f"{secret} {cookie}")
        if self._known_until.get(digest, 0) > time.monotonic():
            return True
        if not await to_thread.run_sync(_look_up, secret, cookie, limiter=self._threads):
            return False
        if len(self._known_until) > _MOST_REMEMBERED:
            self._known_until.clear()
        self._known_until[digest] = time.monotonic() + _REMEMBERED_SECONDS
        return True


def _look_up(secret: str, cookie: str) -> bool:
    try:
        return bool(
            (cookie and SESSION_KEY in SessionStore(cookie)) or oauth_grants.authenticate(secret)
        )
    except Unauthorized:
        return False
    finally:
        close_old_connections()  # Nothing else returns this thread's connection to the pool.
