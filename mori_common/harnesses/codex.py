from __future__ import annotations

from mori_common.harnesses.base import Harness, claude_events_without
from mori_common.harnesses.tool_calls import as_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json


class Codex(Harness):
    name = "codex"
    title = "Codex"
    tested_version = "0.177.3"
    note = "Runs a hook only once it is trusted. Exit codes come from the transcript."
    events = {**claude_events_without("PostToolUseFailure"), "Interrupt": "reply"}
    prompts_subagents = True
    guarded_tools = ("Bash", "apply_patch")
    warns_before = True
    injection_record = '"developer"'
    instruction_files = (("AGENTS.override.md",), ("AGENTS.md",))
    instructions_limit = 30_000  # It stops reading at 32 KiB.

    program = "codex"
    folder_path = "~/.codex"
    folder_variable = "CODEX_HOME"
    transcripts = "sessions/**/*.jsonl"
    hooks_file = "hooks.json"
    hook_timeout = 3  # The most that it allows at a session's end.
    mcp_file = "config.toml"
    mcp_table = "mcp_servers"

    def command_failed(self, local: Json) -> bool | None:
        from mori_common.harnesses.transcripts import records_backwards

        for record in records_backwards(local.get("transcript", ""), local.get("call") or "\0"):
            item = as_object(record.get("payload")).get("item") or {}
            if item.get("type") == "CommandExecution":
                return bool(item.get("exit_code"))
        return None

    def cut_in(self, record: Json) -> str:
        """A limit or an error fires no hook."""
        from mori_common.harnesses.cut_turns import INTERRUPT, cause_of

        happened = as_object(record.get("payload"))
        if happened.get("type") == "task_complete" and happened.get("error"):
            return cause_of(happened["error"])
        return INTERRUPT if happened.get("type") == "turn_aborted" else ""

    def mcp_entry(self, command: list[str]) -> Json:
        # Codex gives a server only the variables that it names.
        proxies = [case(f"{n}_proxy") for n in ("https", "http", "no") for case in (str.upper, str)]
        names = ["MORI_SERVER_URL", "MORI_CLIENT_KEY", *proxies]
        return {**super().mcp_entry(command), "env_vars": names}
