from mori_client.harnesses.base import Harness


class Cursor(Harness):
    name = "cursor"
    title = "Cursor"
    note = "It also runs Claude Code's hooks; Mori's stand down there."
    events = {
        "sessionStart": "session_start",
        "beforeSubmitPrompt": "prompt",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "afterAgentResponse": "reply",
        "preCompact": "compact",
        "sessionEnd": "session_end",
    }
    session_key = "conversation_id"
    reply_key = "text"
    brief_at = ("sessionStart", "postToolUse")
    recall_at = ("postToolUse",)
    recalls_at_failure = False  # Its docs give that event no output.
    output_key = "additional_context"
    instruction_files = (("AGENTS.md",),)

    program = "cursor-agent"
    folder_path = "~/.cursor"
    hooks_file = "hooks.json"
    hooks_style = "cursor"
    mcp_file = "mcp.json"
    skills_folder = "skills"
