"""What the user answered when an agent asked through a tool, and whether they typed it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

_TOOLS = ("askuserquestion", "askuser", "requestuserinput", "question", "askquestion")
_ANSWER = re.compile(
    r'(?s)"(?!, ")((?:(?!"="|", ").){1,2000}?)"="(.*?)"(?=, "|\.\s|\.?\s*$| selected| user)'
    r'(?: user notes: (.*?)(?=, "|\. You can now continue|$))?'
)
_LABEL = re.compile(r'"label": ?("(?:[^"\\]|\\.)*")')
# Harnesses ask for labels of five words at most.
_LOOKS_LIKE_A_LABEL = re.compile(r"[A-Z0-9]\S*(?: \S+){0,4}(?<![.!?])")


@dataclass(frozen=True)
class Answer:
    question: str
    text: str
    is_picked: bool  # One of the options that the agent wrote.


def answers_in(tool: str, given: str, result: str) -> list[Answer]:
    """`given` is the call's input, where the options are, if it was captured."""
    if re.sub("[^a-z]", "", tool.lower()) not in _TOOLS:
        return []
    labels, found = [json.loads(label, strict=False) for label in _LABEL.findall(given)], []
    for question, answer, notes in _read(result):
        is_typed = notes.strip(" .") == answer.strip(" .")
        for label in () if is_typed else sorted(labels, key=len, reverse=True):
            if answer.startswith(f"{label}, "):  # Ticked, and then more was ticked or typed.
                found.append(Answer(question, label, True))
                answer = answer[len(label) + 2 :]
        found.append(Answer(question, answer, not is_typed and _is_an_option(answer, labels)))
        found += [Answer(question, notes, False)] if notes and not is_typed else []
    return found


def _is_an_option(answer: str, labels: list[str]) -> bool:
    if "(recommended)" in answer.lower():
        return True
    if not labels:
        return bool(_LOOKS_LIKE_A_LABEL.fullmatch(answer.strip()))
    for label in sorted(labels, key=len, reverse=True):  # Several can be ticked.
        answer = answer.replace(label, "")
    return not answer.strip(", \n")


def _read(result: str) -> list[tuple[str, str, str]]:
    """A transcript has `"question"="answer"`; a hook, and Codex, have a JSON object."""
    if not (start := re.search(r'"answers":\s*(?=\{)', result)):
        return _ANSWER.findall(result[:20_000])
    try:
        given = json.JSONDecoder().raw_decode(result, start.end())[0]
    except (ValueError, RecursionError):
        return []
    return [(question, _as_text(answer), "") for question, answer in given.items()]


def _as_text(answer: object) -> str:
    answer = answer.get("answers", "") if isinstance(answer, dict) else answer
    return "\n".join(map(str, answer)) if isinstance(answer, list) else str(answer)
