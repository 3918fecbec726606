"""Moves the MCP bridge to the folder that its host is working in, which MCP calls a root."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from mori_client.checkout import find_checkout
from mori_client.workspace import is_inside
from mori_common.harnesses.base import FOLDER_VARIABLE
from mori_common.harnesses.tool_calls import as_a_path, as_object, objects, text_of
from mori_common.types import Json

_REQUEST = "mori-roots"
_PATIENCE_SECONDS = 2
_TIMES_TO_ASK = ("notifications/initialized", "notifications/roots/list_changed")


class Roots:
    def __init__(self, send: Callable[[Json], None]) -> None:
        self._send, self._has_roots, self._asked = send, False, 0
        self._known = threading.Event()
        self._known.set()
        _move_to([as_a_path(os.path.expanduser(os.environ.get(FOLDER_VARIABLE, "")))])

    def hear(self, message: Json) -> None:
        method = message.get("method")
        if method == "initialize":
            capabilities = as_object(message.get("params")).get("capabilities")
            self._has_roots = "roots" in as_object(capabilities)
        elif method in _TIMES_TO_ASK and self._has_roots:
            self._known.clear()
            self._asked += 1
            self._send(
                {"jsonrpc": "2.0", "id": f"{_REQUEST}-{self._asked}", "method": "roots/list"}
            )
        elif method is None and message.get("id") == f"{_REQUEST}-{self._asked}":
            roots = objects(as_object(message.get("result")).get("roots"))
            _move_to([_path_of(text_of(root.get("uri"))) for root in roots])
            self._known.set()

    def wait(self) -> None:
        self._known.wait(_PATIENCE_SECONDS)
        self._known.set()  # A host that never answers delays only the first request.


def _path_of(uri: str) -> str:
    return as_a_path(unquote(urlsplit(uri).path)) if uri.startswith("file:") else ""


def _move_to(paths: list[str]) -> None:
    """Changes to the first of these folders, preferring repositories, unless inside one already."""
    folders = [os.path.realpath(path) for path in paths if os.path.isdir(path)]
    best = list(filter(find_checkout, folders)) or folders
    if best and not any(is_inside(os.getcwd(), folder) for folder in best):
        os.chdir(best[0])
