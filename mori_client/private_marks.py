"""Marks of what each session has seen that is private, so that no repeat of it leaves here."""

from __future__ import annotations

from mori_common.home import append_to, fingerprint, home_path, list_folder, read_state, read_text
from mori_common.redaction.secret_files import secret_files_in
from mori_common.redaction.secret_names import word_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Set
    from typing import TypeVar

    from mori_common.types import HookEvent

    Value = TypeVar("Value")

ENDING = ".private"
_PROSE = word_set("""
    text input plan files uncommitted prompt previous title body description reason question goal
    state decisions failed_attempts open_questions next_steps evidence
""")


def _path(session_id: str) -> str:
    return home_path("sessions", fingerprint(session_id) + ENDING)


def note_private(session_id: str, event: HookEvent) -> None:
    text, is_typed = f"{event.get('text', '')}\n{event.get('input', '')}", event["kind"] == "prompt"
    shows_secrets = event["kind"] == "tool" and secret_files_in(event)
    if shows_secrets or "<private" in text.lower():
        from mori_common.redaction.repeats import marks_of_private, marks_of_values

        # In a file, a tag that is never closed is more likely code than a wish.
        marks = marks_of_private(text, only_closed=not is_typed)
        marks |= marks_of_values(text) if shows_secrets else set()
        if new := marks - marks_of(session_id):
            append_to(_path(session_id), "".join(f"{mark}\n" for mark in new).encode())


def marks_of(session_id: str) -> set[str]:
    in_the_home = home_path("", "sessions", fingerprint(session_id) + ENDING)  # Beside a stand-in.
    return {mark for path in {_path(session_id), in_the_home} for mark in read_text(path).split()}


def marks_of_running_sessions(project: object) -> set[str]:
    """For a tool call or a command, which says only which project it is for."""
    names = (name for name in list_folder(home_path("sessions")) if name.endswith(ENDING))
    states = (read_state("sessions", name.replace(ENDING, ".json")) for name in names)
    there = (s for s in states if s.get("process") and s["origin"]["project"] == project)
    return {mark for state in there for mark in marks_of(state["id"])}


def unrepeated(value: Value, marks: Set[str]) -> Value:
    if not marks:
        return value
    from mori_common.redaction.repeats import without_repeats_in

    return without_repeats_in(value, marks)  # type: ignore[return-value]


def prose_unrepeated(fields: Value, marks: Set[str]) -> Value:
    """Of an event or a request, only the fields that hold what someone has said or done."""
    if not (marks and isinstance(fields, dict)):
        return fields
    prose = {name: unrepeated(fields[name], marks) for name in fields.keys() & _PROSE}
    return {**fields, **prose}  # type: ignore[return-value]
