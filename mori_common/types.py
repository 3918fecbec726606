"""Type names, kept apart so that the hook path need not import `typing`."""

from typing import Any, TypedDict

Json = dict[str, Any]  # Someone else's document, such as a harness's payload.


class EventData(TypedDict, total=False):
    """What an event may say beside its text. `events.scrub_event` holds each field's limit."""

    harness: str
    client: str
    machine: str
    cwd: str
    worktree: str
    branch: str
    source: str  # Why a session started or ended.
    brief: str  # Whether the session's brief came in time.
    instructions: str
    handoff_found: str
    handoff_missing: str
    tool: str
    input: str
    failed: bool
    shell: bool
    edited: bool
    subagent: bool
    mid_turn: bool
    files: list[str]
    plan: list[str]
    uncommitted: list[str]
    unmerged: list[str]
    rewound: list[str]  # Earlier prompts that the user took back, each as its `prompt_mark`.
    # The receipt of what this event recalled.
    recalled: list[str]  # Each is `id:version`.
    recalled_for: str  # A prompt, failure, subagent or file.
    recalled_bytes: int
    called_for: list[str]  # Ids that bore on it too, but had been told already.
    precedents: list[str]  # The ids of those that it was told.
    guards: list[str]  # What became of guards, each as `outcome id:version`.
    utc_offset: int  # Minutes, where it happened.


class _WithKind(EventData):
    kind: str


class HookEvent(_WithKind, total=False):
    """As a harness's adapter reads it from a payload, not yet redacted."""

    text: str
    call: str  # The harness's id of a tool call.
    late: str  # Where to look for a reply that the hook was not given.
    at: str


class CanonEntry(TypedDict):
    """An approved memory, as recall handles it."""

    id: int
    version: int
    name: str
    title: str
    body: str
    text: str  # As it is told.
    label: str
    doubt: str
    paths: list[str]
    anchors: list[str]
    is_own: bool  # The project's, and not a group's or global: its anchors are in this checkout.
    distilled: bool  # Its anchors were picked out of a text, and not given by someone.


# A check that is part of a memory. See `docs/guards.md`. "with" is a keyword, hence this form.
Guard = TypedDict(
    "Guard",
    {
        "command": str,
        "after": str,
        "edit": str,
        "adds": str,
        "with": str,
        "unless": str,
        "action": str,
        "ci": bool,
    },
    total=False,
)


class Binding(TypedDict):
    """A guard, with what it takes to apply it and to say why."""

    guard: Guard
    needle: str  # Text that any breaking command or new text holds: a quick first test.
    id: int  # Its memory's.
    version: int
    paths: list[str]
    rule: str  # What its memory says.


class Candidate(CanonEntry):
    score: float  # Log-odds that it bears on the work.
    explain: Json  # Empty, unless it was asked for.


class ToldPrecedent(TypedDict):
    id: int
    text: str  # Fenced, as it is told.
    is_the_last_word: bool  # If it is not told, nor is the one before it.
    # For the client to check against its checkout:
    said: str
    files: list[str]
    named: list[str]


class EventContent(EventData):
    text: str


class _Spooled(EventContent, total=False):
    at: str
    local: Json  # For the drainer; never sent.


class SentEvent(_Spooled):
    """As it is in the spool, and in a batch."""

    id: str
    session_id: str
    project: str
    kind: str


class ProjectPolicy(TypedDict, total=False):
    enabled: bool
    assistant_text: bool
    ignore_paths: list[str]
    redact: list[str]
    instructions: bool
    models: bool
