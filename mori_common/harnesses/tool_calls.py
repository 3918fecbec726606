"""Reads a tool call the same way, whichever harness made it."""

from __future__ import annotations

import json
import re

from mori_common.redaction.private_tags import without_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json

_TEXT_KEYS = ("llmContent", "textResultForLlm", "text", "result", "output", "content", "file")
_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "TargetFile")
_EDITING_WORDS = ("write", "edit", "create", "replace", "patch", "insert", "delete")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_PLAN_MARKS = {"completed": "x", "done": "x", "in_progress": "~", "cancelled": "-"}
_FAILURE_SIGNS = (
    "No such file or directory",
    "command not found",
    "Permission denied",
    "Traceback (most recent call last)",
    "npm error",
    "FAILED ",
    "fatal: ",
)


def text_of(value: object, depth: int = 0) -> str:
    """The readable text in a string, a list of parts, or a result object."""
    if value is None or isinstance(value, str):
        return value or ""
    if depth < 4 and isinstance(value, list):
        return "\n".join(filter(None, (text_of(item, depth + 1) for item in value)))
    if depth < 4 and isinstance(value, dict):
        if "base64" in value or "inlineData" in value or value.get("type") == "image":
            return "[image]"
        if "stdout" in value:
            return text_of([value["stdout"], value.get("stderr")], depth + 1)
        for key in _TEXT_KEYS:
            if key in value:
                return text_of(value[key], depth + 1)
    return json.dumps(value, ensure_ascii=False)


def tool_event(
    name: object, arguments: object, result: object, *, failed: bool | None, call: object = None
) -> HookEvent:
    """If `failed` is None (the harness does not say), an exit code in the output decides."""
    tool, given = text_of(name), as_object(arguments)
    event: HookEvent = {
        "kind": "tool",
        "tool": tool,
        "text": text_of(result),
        "call": text_of(call),
    }
    command = text_of(given.get("command") or given.get("commands") or given.get("CommandLine"))
    patch = command or text_of(given.get("patchText") or given.get("patch") or given.get("input"))
    files = paths_in(given)
    files += [text_of(item.get("path")) for item in objects(given.get("files"))]
    if "*** Begin Patch" in patch:
        headers = (line for line in patch.splitlines() if line.startswith(_PATCH_HEADERS))
        files = [line.partition(": ")[2].strip() for line in headers]
        event |= {"input": patch, "edited": True}
    elif command and not files:
        event |= {"input": command, "shell": True}
        files = _files_named_in(command)
    elif options := [o for q in objects(given.get("questions")) for o in objects(q.get("options"))]:
        # Keep only the labels, so that none is cut off: they tell a picked answer from a typed one.
        labels = [{"label": option.get("label")} for option in options]
        event["input"] = json.dumps({"options": labels}, ensure_ascii=False)
    else:
        event["input"] = json.dumps(given, ensure_ascii=False) if given else ""
        event["edited"] = bool(files) and is_an_editor(tool)
    if files := [path for path in files if path]:
        event["files"] = files
    if steps := objects(given.get("todos") or given.get("plan")):
        event["plan"] = [_plan_line(step) for step in steps]
    if failed is None and event.get("shell"):
        failed = _exited_badly(event["text"])
    if failed is not None:
        event["failed"] = failed
    return event


def paths_in(given: Json) -> list[str]:
    return [as_a_path(given[key]) for key in _PATH_KEYS if isinstance(given.get(key), str)]


def is_an_editor(tool: str) -> bool:
    return any(word in tool.lower() for word in _EDITING_WORDS)


def as_a_path(path: str) -> str:
    """Editors built on VS Code give a Windows path as in its URI: `/c:/work`."""
    return path[1:] if path[:1] == "/" and path[1:2].isalpha() and path[2:4] == ":/" else path


def looks_failed(output: str) -> bool:
    """The last resort, for a command whose exit status is recorded nowhere."""
    ending = "\n".join(output.strip().splitlines()[-3:])
    return any(sign in ending for sign in _FAILURE_SIGNS)


def _exited_badly(output: str) -> bool | None:
    ending = output[-200:].lower()
    for phrase in ("exit code", "exited with code"):
        if phrase in ending and (code := re.match(r":? (-?\d+)", ending.rpartition(phrase)[2])):
            return code[1] != "0"
    return None


def _files_named_in(command: str) -> list[str]:
    """Some harnesses read files only through the shell: `sed -n 1,40p src/app.py`."""
    words = (word.strip("\"';") for word in without_private(command[:2_000]).split())
    return [word for word in words if _looks_like_file(word)][:10]


def _looks_like_file(word: str) -> bool:
    stem, _, extension = word.rpartition(".")
    plain = "://" not in word and not any(character in word for character in "=*$()<>|@")
    return plain and bool(stem) and word[0] != "-" and extension.isalpha() and len(extension) < 6


def as_object(arguments: object) -> Json:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except ValueError:
            return {"input": arguments}
    return arguments if isinstance(arguments, dict) else {}


def objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _plan_line(step: Json) -> str:
    text = step.get("content") or step.get("step") or step.get("description") or step.get("title")
    return f"[{_PLAN_MARKS.get(text_of(step.get('status')), ' ')}] {text_of(text)}"
