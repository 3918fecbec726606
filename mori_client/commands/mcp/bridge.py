"""`mori mcp`: MCP over stdio, passed to the server with this folder's project attached."""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote

from mori_client.commands.common import current_policy
from mori_client.commands.mcp.local_tools import run_locally
from mori_client.commands.mcp.roots import Roots
from mori_client.hooks.spool.drainer import flush
from mori_client.private_marks import marks_of_running_sessions, prose_unrepeated
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.harnesses.base import RESERVED_VARIABLE
from mori_common.redaction import redact_values
from mori_common.types import Json

_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


class Bridge:
    def __init__(self) -> None:
        self._protocol = ""
        self._output = threading.Lock()
        self._reserved = os.environ.get(RESERVED_VARIABLE, "")  # Exposed with a trailing `_`.
        self._roots = Roots(self._answer)

    def run(self) -> None:
        """Relays until the host closes standard input, so this process never outlives it."""
        with ThreadPoolExecutor(4) as pool:
            for line in filter(bytes.strip, sys.stdin.buffer):
                try:
                    message = dict(json.loads(line))
                except (ValueError, TypeError):
                    self._answer(_error(None, -32700, "That line is not a JSON-RPC message."))
                    continue
                self._roots.hear(message)  # Not in the pool: all its threads may be awaiting this.
                if "method" in message and "id" in message:  # The server needs only requests.
                    pool.submit(self._relay, message)

    def _relay(self, message: Json) -> None:
        try:
            answer = json.loads(self._send(message))
        except ServerError as error:
            answer = error.answer if "jsonrpc" in error.answer else _failure(message, error)
        except Exception as error:  # Whatever went wrong, the host is waiting for an answer.
            answer = _failure(message, error)
        if message["method"] == "initialize":
            self._protocol = answer.get("result", {}).get("protocolVersion", "")
        for tool in answer.get("result", {}).get("tools", []) if self._reserved else ():
            _rename(tool["inputSchema"]["properties"], self._reserved, f"{self._reserved}_")
        self._answer({**answer, "id": message["id"]})

    def _send(self, message: Json) -> bytes:
        server, params = Server.configured(timeout=300), message.get("params") or {}
        headers = {"Accept": "application/json, text/event-stream", "Mcp-Method": message["method"]}
        if protocol := params.get("_meta", {}).get(_VERSION_KEY) or self._protocol:
            headers["Mcp-Protocol-Version"] = protocol
        self._roots.wait()
        workspace = Workspace(os.getcwd())
        policy = current_policy(workspace)
        # A desktop host starts us in `/` or the home folder, which is no project.
        if policy.allowed_here and workspace.root not in ("/", os.path.expanduser("~")):
            headers["X-Mori-Origin"] = quote(json.dumps(workspace.origin()))
        if message["method"] == "tools/call":
            headers["Mcp-Name"] = quote(str(params.get("name")))
            arguments = params.get("arguments") or {}
            _rename(arguments, f"{self._reserved}_", self._reserved)
            if text := run_locally(params.get("name", ""), arguments, server, workspace):
                result = {"content": [{"type": "text", "text": text}], "resultType": "complete"}
                return json.dumps({"jsonrpc": "2.0", "result": result}).encode()
            public = prose_unrepeated(arguments, marks_of_running_sessions(workspace.project))
            params["arguments"] = redact_values(public, policy.redact)
            with suppress(ClientError):  # So that a search or a dream sees this very session.
                flush(Server.configured(timeout=5))
        return server.send("POST", "/mcp", json.dumps(message).encode(), headers)

    def _answer(self, answer: Json) -> None:
        with self._output:
            print(json.dumps(answer), flush=True)


def _rename(names: Json, old: str, new: str) -> None:
    if old in names:
        names[new] = names.pop(old)


def _failure(message: Json, error: Exception) -> Json:
    return _error(message["id"], -32000, f"Mori: {error}")


def _error(request_id: object, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
