"""`mori mcp`: MCP over stdio, passed to the server with this folder's project attached."""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote

from mori_client.commands.local_tools import run_locally
from mori_client.common.errors import ClientError
from mori_client.common.redaction import redact_values
from mori_client.common.shapes import Json
from mori_client.hooks.drainer import flush
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace

_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


class Bridge:
    def __init__(self) -> None:
        self._protocol = ""
        self._output = threading.Lock()

    def run(self) -> None:
        """Until the host closes standard input, so this process never outlives it."""
        with ThreadPoolExecutor(4) as pool:
            for line in sys.stdin.buffer:
                if line.strip():
                    pool.submit(self._relay, line)

    def _relay(self, line: bytes) -> None:
        try:
            message = json.loads(line)
            wants_answer = "method" in message and "id" in message
        except (ValueError, TypeError):
            self._answer(_error(None, -32700, "That line is not a JSON-RPC message."))
            return
        if not wants_answer:
            return  # The server keeps no session, so it has no use for notifications.
        try:
            answer = json.loads(self._send(message))
        except ServerError as error:
            answer = error.answer if "jsonrpc" in error.answer else _failure(message, error)
        except Exception as error:  # Whatever went wrong, the host is waiting for an answer.
            answer = _failure(message, error)
        if message["method"] == "initialize":
            self._protocol = answer.get("result", {}).get("protocolVersion", "")
        self._answer({**answer, "id": message["id"]})

    def _send(self, message: Json) -> bytes:
        server, params = Server.configured(timeout=300), message.get("params") or {}
        headers = {"Accept": "application/json, text/event-stream", "Mcp-Method": message["method"]}
        if protocol := params.get("_meta", {}).get(_VERSION_KEY) or self._protocol:
            headers["Mcp-Protocol-Version"] = protocol
        workspace = Workspace(os.getcwd())
        policy = workspace.policy()
        # A desktop host starts us in `/` or the home folder, which is no project.
        if policy.allowed_here and workspace.root not in ("/", os.path.expanduser("~")):
            headers["X-Mori-Origin"] = quote(json.dumps(workspace.origin()))
        if message["method"] == "tools/call":
            headers["Mcp-Name"] = quote(str(params.get("name")))
            arguments = params.get("arguments") or {}
            if text := run_locally(params.get("name", ""), arguments, server, workspace):
                result = {"content": [{"type": "text", "text": text}], "resultType": "complete"}
                return json.dumps({"jsonrpc": "2.0", "result": result}).encode()
            params["arguments"] = redact_values(arguments, policy.redact)
            with suppress(ClientError):  # So that a search or a dream sees this very session.
                flush(Server.configured(timeout=5))
        return server.send("POST", "/mcp", json.dumps(message).encode(), headers)

    def _answer(self, answer: Json) -> None:
        with self._output:
            print(json.dumps(answer), flush=True)


def _failure(message: Json, error: Exception) -> Json:
    return _error(message["id"], -32000, f"Mori: {error}")


def _error(request_id: object, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
