from mori_common.harnesses.base import CLAUDE_EVENTS, Harness


class QwenCode(Harness):
    name = "qwen-code"
    title = "Qwen Code"
    tested_version = "0.24.4"
    note = "Reports no end when headless; Mori notices that its process has gone."
    events = {**CLAUDE_EVENTS, "StopFailure": "reply"}
    guarded_tools = ("run_shell_command", "write_file", "edit")
    can_ask = True
    instruction_files = (("QWEN.md", "AGENTS.md"),)
    follows_imports = True

    program = "qwen"
    folder_path = "~/.qwen"
    folder_variable = "QWEN_HOME"
    hook_timeout = 10_000  # Milliseconds.
    commands_format = "qwen"
    transcripts = "projects/*/chats/*.jsonl"
