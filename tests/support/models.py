"""Scripted language models: HTTP servers on loopback."""

import json
import threading
from collections import namedtuple
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import dialects

HANG, LIMIT = object(), object()
Saying = namedtuple("Saying", "words step")  # What an agent says on its way to a call.
_SHELLS = (
    *("Bash", "bash", "exec_command", "shell_command", "run_shell_command", "run_commands"),
    *("Execute", "terminal"),
)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = json.loads(sent) if sent.startswith(b"{") else {}
        status, content, headers = self.server.answer(self.path.partition("?")[0], body, self)
        is_stream = isinstance(content, list)
        text = "".join(map(_as_event, content)) if is_stream else content
        data = (text if isinstance(text, str) else json.dumps(text)).encode()
        kind = "text/event-stream" if is_stream else "application/json"
        with suppress(OSError):
            self.send_response(status)
            for header in {"Content-Type": kind, "Content-Length": len(data), **headers}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST


def _as_event(item):
    if isinstance(item, str):
        return f"data: {item}\n\n"
    return (f"event: {item['type']}\n" if "type" in item else "") + f"data: {json.dumps(item)}\n\n"


class Scripted(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.hanging, self.released = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def hang(self):
        self.hanging.set()
        self.released.wait(200)
        return 500, {}, {}

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


class Provider(Scripted):
    """What Mori's gateway talks to. A reply is text, HANG, (status, body, headers), or a
    function from the request to one of those. The last reply repeats.
    """

    def __init__(self):
        super().__init__()
        self.replies, self.requests, self.headers = ['{"memories": []}'], [], []
        self.pages = {}  # What a GET of each path gives.

    def answer(self, path, body, request):
        if request.command == "GET":
            return (200, self.pages[path], {}) if path in self.pages else (404, {}, {})
        self.requests.append(body)
        self.headers.append(request.headers)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if reply is HANG:
            return self.hang()
        reply = reply(body) if callable(reply) else reply
        return reply if isinstance(reply, tuple) else completion(reply)


def completion(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 500, "completion_tokens": 50}}, {}


def memories(*quotes, **fields):
    """A dream's reply, with a memory for each quote."""
    item = {"reason": "It was settled.", "type": "decision", "anchors": [], "confidence": 0.8}
    found = [{**item, "title": q, "body": q, "quotes": [q], **fields} for q in quotes]
    return json.dumps({"memories": found})


class AgentModel(Scripted):
    """What an agent CLI talks to. A step is a shell command, (tool's ending, input), a `Saying`,
    HANG, or LIMIT: the plan's usage limit, from then on.
    """

    def script(self, *steps, reply="Done."):
        self.steps, self.reply, self.turns = list(steps), reply, []
        self.hanging.clear()

    def answer(self, path, body, request):
        if path.lower().endswith("tokens"):
            return 200, {"input_tokens": 100, "totalTokens": 100}, {}
        speak = dialects.for_path(path)
        if speak is None:
            return 404, {}, {}
        tools, call, words = dialects.offered_tools(body.get("tools")), None, ""
        # A request that offers no shell is a side request: a title, say.
        if shell := next((name for name in _SHELLS if name in tools), None):
            self.turns.append(json.dumps(body, ensure_ascii=False))
            step = self.steps.pop(0) if self.steps else None
            if step is HANG:
                return self.hang()
            if step is LIMIT:
                return self._refuse()
            words, step = step if isinstance(step, Saying) else ("", step)
            call = self._call(step, shell, tools)
        return 200, speak(path, body, call, words if call else self.reply), {}

    def _refuse(self):
        self.steps.insert(0, LIMIT)
        self.hanging.set()
        error = {"type": "usage_limit_reached", "message": "You have hit your usage limit."}
        error["code"] = "insufficient_quota"
        return 429, {"type": "error", "error": error}, {"x-should-retry": "false"}

    def _call(self, step, shell, tools):
        if isinstance(step, str):
            given = {"command": step, "cmd": step, "commands": [step], "description": "A step"}
            given |= {"riskLevelReason": "A test", "riskLevel": "low", "security_risk": "LOW"}
            given["summary"] = "A step"
            return shell, {key: value for key, value in given.items() if key in tools[shell]}
        if step and "." in step[0]:  # A deferred tool, by its namespace and name.
            return step
        if step:
            tool = min((name for name in tools if name.endswith(step[0])), key=len)
            return tool, step[1] | dict.fromkeys({"security_risk"} & {*tools[tool]}, "LOW")
        if "submit_and_exit" in tools:  # The only way to end a turn of Cline's.
            return "submit_and_exit", {"summary": self.reply, "verified": True}
        return None
