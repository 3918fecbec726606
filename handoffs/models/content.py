from typing import NotRequired, TypedDict


class FailedCommand(TypedDict):
    command: str
    error: str
    passed: str  # The command with which it later passed, if it did.
    tests: NotRequired[list[str]]  # The failing tests that its output names.
    is_before_edits: NotRequired[bool]  # Files have been edited since it ran.


class HandoffContent(TypedDict, total=False):
    """What a handoff says. `handoffs.tracking.parts` explains each part."""

    goal: str
    follows: str
    opening: str
    said: str
    leans: bool
    request: str
    state: str
    last_action: str
    cut_off: str
    has_spoken: bool
    plan: list[str]
    decisions: list[str]
    findings: list[str]
    commands: list[FailedCommand]
    failed_attempts: list[str]
    open_questions: list[str]
    next_steps: list[str]
    files: list[str]
    uncommitted: list[str]
    branch: str
    side_branches: list[str]
    left_for: str
