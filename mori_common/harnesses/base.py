"""What an adapter declares. The defaults are Claude Code's dialect, which most harnesses copy."""

from __future__ import annotations

import json
import os

from mori_common.harnesses.tool_calls import as_a_path, as_object, objects, text_of, tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from mori_common.types import HookEvent, Json

ADAPTERS: dict[str, type[Harness]] = {}
AGENTS = ("claude-code", "codex", "gemini-cli")  # Those that `headless` can run as a model.
MODEL_CALL_VARIABLE = "MORI_MODEL_CALL"  # Set during such a model call.
FOLDER_VARIABLE = "MORI_FOLDER"  # Tells the MCP bridge where the work is.
RESERVED_VARIABLE = "MORI_RESERVED_ARGUMENT"  # An argument name that the MCP host rejects.

CLAUDE_EVENTS = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "",
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool",
    "Stop": "reply",
    "PreCompact": "compact",
    "SessionEnd": "session_end",
}
# The events that report a turn which was cut off. A plugin gives `cut_off` with its reply instead.
_CUTS = ("StopFailure", "Interrupt", "stop", "on_session_end")


def claude_events_without(*names: str) -> dict[str, str]:
    return {name: kind for name, kind in CLAUDE_EVENTS.items() if name not in names}


def permission(reason: str, *, asks: bool) -> Json:
    return {"permissionDecision": "ask" if asks else "deny", "permissionDecisionReason": reason}


class Harness:
    name = ""
    title = ""
    tested_version = ""  # Empty: written from its documentation, and not run.
    note = ""
    next_step = ""  # What its user must still do after `mori install`.

    # Capture: the harness's event names, each with the kind of event that it becomes, if any.
    events: Mapping[str, str] = CLAUDE_EVENTS
    session_key = "session_id"
    prompt_key = "prompt"
    reply_key = "last_assistant_message"

    # Delivery: the events whose output reaches the model.
    brief_at: tuple[str, ...] = ("SessionStart", "UserPromptSubmit")
    recall_at: tuple[str, ...] = ("PostToolUse", "PostToolUseFailure")
    # Events that fire before a subagent starts and can add to its task, each with its tool names.
    task_at: Mapping[str, tuple[str, ...]] = {}
    task_key = "updatedInput"
    recalls_at_failure = True
    prompts_subagents = False  # Its prompt event also fires for subagents, and identifies them.
    overlaps_hooks = False  # It reports the first prompt while its start hook still runs.
    output_key = ""  # A top-level key to print the text under; empty for the nested shape.
    prints_plainly = False  # It takes plain text, not JSON.
    injection_record = ""  # Marks the transcript lines that hold delivered text, if any do.

    # Guards: the event before a tool call whose output can refuse it, and the tools to check.
    guard_at = "PreToolUse"
    guarded_tools: tuple[str, ...] = ("Bash", "Edit", "MultiEdit", "Write", "NotebookEdit")
    refusal = ""  # The `decision` that refuses a call; empty for the nested shape.
    can_ask = False  # It puts a call to its user when told to, and never runs it unasked.
    warns_before = False  # That event's output can also add to the model's context.
    holds_turn_by = "block"  # The `decision` that keeps a turn going; empty if nothing does.

    # Instruction files that it loads by itself: the first of these sets in which a file exists.
    instruction_files: tuple[tuple[str, ...], ...] = ()
    instructions_upward = True  # From each folder up to the repository's root, not just its own.
    instructions_limit = 200_000
    loads_for_files = False  # Reading a file loads the instructions beside it and for its path.
    follows_imports = False  # It loads the file that a line such as `@docs/style.md` names.

    # Wiring. Paths are relative to `folder_path`, which `folder_variable` can move.
    program = ""
    folder_path = ""
    folder_variable = ""
    hooks_file = "settings.json"
    hooks_style = "groups"  # See `install.layouts`.
    plugin = ""  # For the "plugin" style: the asset, if it is not named after the harness.
    hook_timeout = 10
    mcp_file = "settings.json"
    mcp_table = "mcpServers"
    mcp_header: Mapping[str, object] = {}  # Fields that go before the command in our MCP entry.
    mcp_options: Mapping[str, object] = {}  # Fields that go after it.
    lists_mcp_servers = False  # `mcp_table` is a list of named entries, not a mapping.
    skills_folder = "~/.agents/skills"
    commands_format = ""  # For a harness whose slash commands are not its skills.

    transcripts = ""  # A glob for its records of past sessions, below `folder_path`.

    def __init_subclass__(cls) -> None:
        ADAPTERS[cls.name] = cls

    def home(self) -> str:
        return os.path.expanduser(os.environ.get(self.folder_variable) or self.folder_path)

    def session_id(self, payload: Json) -> str:
        return text_of(payload.get(self.session_key))[:200]

    def folder(self, payload: Json) -> str:
        roots = payload.get("workspace_roots") or payload.get("workspacePaths")
        named = payload.get("cwd") or payload.get("working_dir") or roots
        return as_a_path(text_of(named).partition("\n")[0])

    def transcript(self, payload: Json) -> str:
        return text_of(payload.get("transcript_path") or payload.get("transcriptPath"))

    def is_subagent(self, payload: Json) -> bool:
        return bool(self.subagent_id(payload))

    def reader(self, name: str, payload: Json) -> str:
        """Whose context this hook adds to. A subagent that has yet to start is a new reader."""
        if name in self.task_at:
            return os.urandom(4).hex()
        return f"sub {self.subagent_id(payload)}" if self.is_subagent(payload) else "main"

    def subagent_id(self, payload: Json) -> str:
        return text_of(payload.get("agent_id"))

    def can_tell(self, name: str) -> bool:
        return name in (*self.brief_at, *self.recall_at, *self.task_at)

    def matcher(self, name: str) -> str:
        """The tools that a hook is for, so that no other call waits for it. Empty for all."""
        tools = (*self.task_at.get(name, ()), *self.guarded_tools * (name == self.guard_at))
        return f"^({'|'.join(tools)})$" if tools else ""

    def hook_group(self, name: str, handler: Json) -> Json:
        matcher = self.matcher(name)
        return {**({"matcher": matcher} if matcher else {}), "hooks": [handler]}

    def tool_call(self, payload: Json) -> tuple[str, object]:
        """The name and the arguments of the tool that is about to run, or has run."""
        return text_of(payload.get("tool_name")), payload.get("tool_input")

    def foreign_host(self, payload: Json) -> str:
        """The harness that is really running this hook, if it is not this one."""
        return ""

    def read(self, name: str, payload: Json) -> list[HookEvent]:
        """The events in one hook's input, not yet redacted."""
        kind = self.events[name]
        if name in self.task_at:
            task = as_object(payload.get("tool_input")).get("prompt")
            is_task = payload.get("tool_name") in self.task_at[name] and isinstance(task, str)
            return [{"kind": kind, "text": str(task)}] if is_task else []
        if not kind:
            return []
        if kind == "tool":
            return [self.read_tool(name, payload)]
        if kind == "prompt":
            text = self.read_prompt(payload)
            return [{"kind": kind, "text": text}] if text.strip() else []
        if kind == "reply" and (name in _CUTS or payload.get("cut_off")):
            return self.read_cut(name, payload)
        if kind == "reply":
            return [{"kind": kind, "text": self.read_reply(payload)}]
        source = payload.get("source") or payload.get("trigger") or payload.get("reason")
        return [{"kind": kind, "source": text_of(source)}]

    def read_cut(self, name: str, payload: Json) -> list[HookEvent]:
        from mori_common.harnesses.cut_turns import INTERRUPT, cause_of, cut_reply

        said = [payload.get(key) for key in ("cut_off", "error", "error_type", "error_message")]
        is_interrupt = name == "Interrupt" or said[0] == "aborted"
        cause = INTERRUPT if is_interrupt else cause_of(said)
        return [cut_reply(cause, text_of(payload.get("said_meanwhile")))]

    def words_in(self, record: Json) -> str | None:
        """What the agent says in a line of its transcript; None if the line is not the agent's."""
        message = as_object(record.get("message") or record.get("payload"))
        if message.get("role") not in ("assistant", "model"):
            return None
        parts = objects(message.get("content") or message.get("parts"))
        return text_of([part.get("text") for part in parts if not part.get("thought")])

    def cut_in(self, record: Json) -> str:
        """The cause, if a line of its transcript shows that the turn was cut off."""
        return ""

    def read_prompt(self, payload: Json) -> str:
        return text_of(payload.get(self.prompt_key))

    def read_reply(self, payload: Json) -> str:
        return text_of(payload.get(self.reply_key))

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        error = payload.get("error") or payload.get("error_message") or payload.get("tool_error")
        result = error or payload.get("tool_response") or payload.get("tool_output")
        reports_failures = "PostToolUseFailure" in self.events
        failed = bool(error) or name.endswith("Failure")
        return tool_event(
            payload.get("tool_name"),
            payload.get("tool_input"),
            result,
            failed=failed if failed or reports_failures else None,
            call=payload.get("tool_use_id") or payload.get("tool_call_id"),
        )

    def catch_up(self, name: str, session: Json) -> list[HookEvent]:
        """What has happened since the last hook and fired none, from the harness's own record.

        `name` is empty once the agent has gone. It may keep its place in `session`.
        """
        return []

    def command_failed(self, local: Json) -> bool | None:
        """Asked later, off the hook's path, about a command whose hook gave no sign."""
        return None

    def late_reply(self, local: Json) -> str | None:
        """Asked later about a reply that `read` marked as `late`. None: it is not there yet."""
        return None

    def unreported(self, local: Json) -> list[HookEvent]:
        """Asked later, at a turn's end, for the events of that turn which fire no hook."""
        return []

    def rewound(self, local: Json) -> list[str]:
        """Asked later, at a turn's end, for the prompts that the user has taken back."""
        return []

    def render(self, name: str, text: str, warning: str) -> str:
        """Exactly what this harness expects on standard output."""
        if self.prints_plainly:
            return text
        if self.output_key:
            return json.dumps({self.output_key: text})
        output: Json = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
        return json.dumps(output | {"systemMessage": warning} if warning else output)

    def render_task(self, name: str, payload: Json, text: str) -> str:
        """The call's input, with the text after its task. It decides nothing about permission."""
        given = as_object(payload["tool_input"])
        changed = {**given, "prompt": f"{given['prompt']}\n\n{text}"}
        return json.dumps({"hookSpecificOutput": {"hookEventName": name, self.task_key: changed}})

    def render_refusal(self, name: str, reason: str, *, asks: bool = False) -> str:
        """Nothing here ever says "allow", which would skip the user's own permission prompt."""
        if self.refusal:
            return json.dumps({"decision": self.refusal, "reason": reason})
        verdict = {"hookEventName": name, **permission(reason, asks=asks)}
        return json.dumps({"hookSpecificOutput": verdict})

    def render_hold(self, name: str, reason: str) -> str:
        """At a turn's end, what has the agent go on."""
        return json.dumps({"decision": self.holds_turn_by, "reason": reason})

    def mcp_entry(self, command: list[str]) -> Json:
        return {**self.mcp_header, "command": command[0], "args": command[1:], **self.mcp_options}
