"""HTTP to the Mori server. Redirects are not followed, so the key goes nowhere else."""

from __future__ import annotations

import http.client
import json
from typing import Any
from urllib.parse import urlencode, urlsplit

from mori_client.config import credentials
from mori_client.copies import forget_copies
from mori_client.private_marks import marks_of_running_sessions, prose_unrepeated
from mori_client.proxies import Proxy, proxy_for
from mori_common import VERSION
from mori_common.errors import ClientError
from mori_common.redaction.private_tags import without_private, without_private_values
from mori_common.types import Json


class ServerError(ClientError):
    """The server refused, or could not be reached (`status` 0)."""

    def __init__(
        self, message: str, status: int = 0, retry_after: float = 0, answer: Json | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.answer = answer or {}

    @property
    def is_refusal(self) -> bool:
        """Whether Mori itself has said no to this key. A proxy's page is only an outage."""
        return self.status == 401 or (self.status in (403, 404) and "detail" in self.answer)

    @property
    def may_pass(self) -> bool:
        """Whether the same request is worth trying again."""
        return self.status in (0, 429) or self.status >= 500


class Server:
    def __init__(self, url: str, key: str, timeout: float = 30) -> None:
        try:
            self._address = urlsplit(url)
            self._host, self._port = self._address.hostname or "", self._address.port
        except ValueError as error:
            raise ClientError(f"{url!r} is not a URL: {error}") from error
        if self._address.scheme not in ("http", "https") or not self._host:
            raise ClientError(f"{url!r} is not a server URL. It looks like http://127.0.0.1:8968")
        if not (key.isascii() and key.isprintable()):
            raise ClientError("The key holds characters that no Mori key has. Copy it again.")
        self.url, self.key, self.timeout = url, key, timeout

    @classmethod
    def configured(cls, timeout: float = 30) -> Server:
        url, key = credentials()
        if not url or not key:
            raise ServerError("This machine is not connected. Run `mori up` or `mori connect URL`.")
        return cls(url, key, timeout)

    def get(self, path: str, /, **query: object) -> Any:
        return self.call("GET", path, query=query)

    def post(self, path: str, body: Json | None = None, **query: object) -> Any:
        return self.call("POST", path, body or {}, query=query)

    def call(self, method: str, path: str, body: Json | None = None, *, query: Json) -> Any:
        # `<private>` text is stripped here, so that no command can forget to.
        given = {n: without_private(str(v)) for n, v in query.items() if v not in (None, "", False)}
        target = f"{path}?{urlencode(given, errors='replace')}" if given else path
        marks = marks_of_running_sessions(body.get("project")) if body else set()
        public = prose_unrepeated(without_private_values(body), marks)
        sent = None if body is None else json.dumps(public).encode()
        data = self.send(method, target, sent)
        try:
            return json.loads(data)
        except ValueError as error:
            raise ServerError(f"{self.url} did not answer like a Mori server.") from error

    def send(
        self, method: str, target: str, body: bytes | None, headers: dict[str, str] | None = None
    ) -> bytes:
        connection, base, proxy = self._connection()
        headers = {
            "X-Api-Key": self.key,
            "Content-Type": "application/json",
            "User-Agent": f"mori/{VERSION}",
            **(proxy.headers if proxy and self._address.scheme == "http" else {}),
            **(headers or {}),
        }
        try:
            connection.request(method, base + target, body, headers)
            response = connection.getresponse()
            data = response.read()
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            cause += f"; through the proxy {proxy.host}, which NO_PROXY can avoid" if proxy else ""
            raise ServerError(f"The server at {self.url} cannot be reached ({cause}).") from error
        finally:
            connection.close()
        if response.status >= 300:
            raise self._refusal(response.status, response.getheader("Retry-After", ""), data)
        return data

    def _connection(self) -> tuple[http.client.HTTPConnection, str, Proxy | None]:
        """The connection, the prefix for request paths, and the proxy if there is one."""
        secure, base = self._address.scheme == "https", self._address.path.rstrip("/")
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        try:
            proxy = proxy_for(self._address)
        except ClientError as error:
            raise ServerError(str(error)) from error
        if proxy is None:
            return connect(self._host, self._port, timeout=self.timeout), base, None
        connection = connect(proxy.host, proxy.port, timeout=self.timeout)
        if secure:
            connection.set_tunnel(self._host, self._port or 443, proxy.headers)
        return connection, base if secure else f"http://{self._address.netloc}{base}", proxy

    def _refusal(self, status: int, retry_after: str, data: bytes) -> ServerError:
        try:
            answer = dict(json.loads(data))
        except (ValueError, TypeError):
            answer = {}
        fallback = f"The server at {self.url} answered with status {status}."
        message = str(answer.get("detail") or answer.get("error") or fallback)
        if status == 401 and (self.url, self.key) == credentials():
            forget_copies()
        if status == 401:
            message = f"The server refused the key. {message} Run `mori connect {self.url}`."
        return ServerError(
            message, status, int(retry_after) if retry_after.isdigit() else 0, answer
        )
