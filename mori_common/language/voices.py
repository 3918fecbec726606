"""Who really said each piece of an event's text.

A harness puts much into the user's turn that the user never typed, and reports some of what they
did type as a tool's output. `passages` is the one place that tells these apart.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mori_common.compat import StrEnum
from mori_common.language.pastes import split_pasted
from mori_common.language.tool_answers import answers_in
from mori_common.redaction.private_tags import PLACEHOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import EventData


class Voice(StrEnum):
    """The values are those of a quote's `voice` in the API."""

    USER = "prompt"
    AGENT = "reply"  # Also a plan or an option that it wrote, and a prompt that a program made.
    TOOL = "tool"  # Also a log, code or a bot's review that the user pasted.
    HARNESS = "harness"
    DOCUMENT = "document"


@dataclass(frozen=True)
class Passage:
    voice: Voice
    text: str  # A literal part of the event's text.
    about: str = ""  # The slash command that these words follow, or the question that they answer.


# A turn that begins like this is the harness's from start to end.
_HARNESS_OPENINGS = (
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "# AGENTS.md instructions",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    *("Stop hook feedback:", "Operation stopped by hook:", "Tool loaded."),
    "The user wants to clarify these questions.",
)
# Another agent or a program has written all of a turn that is like this.
_FROM_A_PEER = re.compile(
    r"\s*(?:Another Claude session|A peer session|The coordinator|(?:The )?\S+ plugin)"
    r" sent a message"
)
_CASTS_A_ROLE = re.compile(
    r"\W{0,20}(?:You are (?:an?|the(?! one )|\w+ing an?"
    r"|(?:acting|running|working) (?:as|in|inside)) |Your (?:role|job) is )"
)
_FOR_A_PARSER = re.compile(
    r"(?i)\b(?:respond|reply|answer|return|output)\b[^.\n]{0,40}"
    r"(?:\bonly\b[^.\n]{0,30}\bjson|\bjson\b[^.\n]{0,20}\bonly)\b"
)
_SHORTEST_TEMPLATE = 400  # Characters.
_HARNESS_LINE = re.compile(
    r"(?m)^(?:\[Request interrupted[^\]\n]*\]|\[Image[^\]\n]*\]|\[SYSTEM NOTIFICATION.*"
    r"|Full transcript available at: .*|Read the output file to retrieve the result: .*"
    r"|A background agent completed a task:|The user explicitly invoked the \S+ skill\..*"
    r"|The user sent (?:a new|the following) message(?: while you were working)?:"
    r"|IMPORTANT: After completing your current task.*|Please address this message and continue.*"
    r"|This is how Claude Code surfaces messages.*"
    r"|--- (?:Content from referenced files|Cursor Command: .*) ---$"
    r"(?s:.*?)(?:^--- End (?:of content|Command) ---|\Z))"
)
_IDE_PREAMBLES = (
    "# Context from my IDE setup",
    "# Files mentioned by the user",
    "# In app browser",
)
_IDE_REQUEST = re.compile(r"(?m)^#+ My request(?: for \w+)?:")
_PLAN, _PLAN_FEEDBACK = "Implement the following plan:\n", "User feedback on this plan: "
_PLAN_FOOTER = "If you need specific details from before exiting plan mode"
_MID_TURN = re.compile(r"\s*The user sent (?:a new|the following) message")

_OPENING_TAG = re.compile(r"<([A-Za-z][\w-]{2,40})(?:\s[^<>]{0,500})?>")
_HARNESS_TAG = re.compile(
    r"(?i)task-notification|system[-_](?:reminder|notification)|skill(?:-context)?|ide_\w+"
    r"|(?:local-)?command-[\w-]+|bash-\w+|environment_(?:context|details)|user_instructions"
    r"|turn_aborted|(?:teammate|cross-session|agent)-message|subagent_\w+|state_snapshot|hook_\w+"
    r"|user-prompt-submit-hook|attached_files|additional_data|user_shell_command|current_datetime"
    r"|session_context"
)
_USER_TAGS = ("command-args", "user_query", "user_input", "user_message", "user-memory-input")
_PASTE_TAGS = ("pasted_content", "stdin")

# Not a path that a sentence is about: "/tmp is wiped".
_COMMAND = re.compile(r"\s*(/[A-Za-z][\w:-]*)(?! (?:is|are|was|has|gets|must|returns) )(?:\s+|$)")
_COMMAND_NAME = re.compile(r"<command-name>/?([\w:-]+)</command-name>")
# These set the harness up; what follows them is a setting, not something said to the agent.
_SETTING_COMMAND = re.compile(
    r"/(?:add-dir|clear|compact|config|effort|export|login|mcp|model|permissions|plugins?|rename"
    r"|resume|theme)"
)

_REFUSAL = re.compile(
    r"(?:The user doesn't want to proceed with this tool use"
    r"|Permission for this tool use was denied"
    r"|The user rejected (?:permission to use )?this (?:specific )?tool call)"
    r"(?:.{0,250}?(?:[Tt]he user said|following feedback|User feedback):)?"
)
_REFUSAL_FOOTER = "\n\nNote: The user's next message"


def passages(kind: str, text: str, call: EventData | None = None) -> list[Passage]:
    """The text of one event, or of one turn in a transcript, split by who said it."""
    found: Iterable[Passage]
    if kind == "prompt":
        found = [Passage(Voice.AGENT, text)] if _is_from_a_program(text) else _in_prompt(text)
    elif kind == "tool":
        found = _in_tool_result(text, call or {})
    else:
        found = [Passage(Voice.AGENT if kind == "reply" else Voice.HARNESS, text)]
    return [Passage(p.voice, p.text.strip(), p.about) for p in found if p.text.strip()]


def users_words(said: Iterable[Passage]) -> str:
    """What the person typed, with the slash command or the question that it belongs to."""
    typed = (f"{p.about} {p.text}".strip() for p in said if p.voice == Voice.USER)
    return "\n\n".join(text for text in typed if text != PLACEHOLDER)


def _is_from_a_program(text: str) -> bool:
    """People seldom write a long "You are a…" prompt, or ask for an answer in JSON only."""
    is_shaped = _CASTS_A_ROLE.match(text) or _FOR_A_PARSER.search(text[-300:])
    return bool(_FROM_A_PEER.match(text) or (is_shaped and len(text) >= _SHORTEST_TEMPLATE))


def _in_prompt(text: str) -> Iterator[Passage]:
    command = _COMMAND_NAME.search(text) if text.lstrip().startswith("<") else None
    for tag, inner in _elements(text):
        if tag == "command-args":
            yield from _arguments(f"/{command[1]}" if command else "", inner)
        elif tag in _USER_TAGS or (tag and _MID_TURN.match(inner)):
            yield from _in_plain_text(inner)
        elif tag or command:  # Beside a command's tags there is only its expansion.
            yield Passage(Voice.TOOL if tag in _PASTE_TAGS else Voice.HARNESS, inner)
        else:
            yield from _in_plain_text(inner)


def _elements(text: str) -> Iterator[tuple[str, str]]:
    """Each wrapper tag's name and content. The text between tags has an empty name."""
    position = searched = 0
    while tag := _OPENING_TAG.search(text, searched):
        name, searched = tag[1], tag.end()
        before = text[position : tag.start()]
        opens_a_line = not before[-200:].rpartition("\n")[2].strip()
        is_known = _HARNESS_TAG.fullmatch(name) or name in (*_USER_TAGS, *_PASTE_TAGS)
        # Harnesses keep adding tags. Their names have a `-` or `_`, which people's seldom do.
        is_likely = opens_a_line and not before.strip() and not name.isalnum()
        if not (is_known or is_likely) or before.endswith("`"):
            continue
        end = _closing_tag(text, name, searched)
        if end or (is_known and opens_a_line):
            yield "", before
            yield name, text[searched : end.start() if end else None]
            position = searched = end.end() if end else len(text)
    yield "", text[position:]


def _closing_tag(text: str, name: str, start: int) -> re.Match[str] | None:
    depth, closing = 1, None
    for tag in re.compile(rf"<(/?){name}(?:\s[^<>]{{0,500}})?>").finditer(text, start):
        depth, closing = (depth - 1, tag) if tag[1] else (depth + 1, closing)
        if not depth:
            break
    return closing


def _in_plain_text(text: str) -> Iterator[Passage]:
    text = text.lstrip("\n")
    if text.lstrip().startswith(_HARNESS_OPENINGS):
        yield Passage(Voice.HARNESS, text)
    elif text.startswith(_IDE_PREAMBLES):
        # The last such heading: the selection above it may hold anything.
        start = max((heading.end() for heading in _IDE_REQUEST.finditer(text)), default=len(text))
        yield Passage(Voice.HARNESS, text[:start])
        yield from _after_any_command(text[start:].strip())
    elif text.startswith(_PLAN) and (_PLAN_FOOTER in text or text[len(_PLAN) :].startswith("\n#")):
        plan, _, feedback = text[len(_PLAN) :].partition(_PLAN_FEEDBACK)
        yield Passage(Voice.HARNESS, _PLAN)
        yield Passage(Voice.AGENT, plan.partition(_PLAN_FOOTER)[0])
        yield from _typed(feedback)
    else:
        position = 0
        for line in _HARNESS_LINE.finditer(text):
            yield from _after_any_command(text[position : line.start()])
            yield Passage(Voice.HARNESS, line[0])
            position = line.end()
        yield from _after_any_command(text[position:])


def _after_any_command(text: str) -> Iterator[Passage]:
    command = _COMMAND.match(text)
    return _arguments(command[1], text[command.end() :]) if command else _typed(text)


def _arguments(command: str, text: str) -> Iterator[Passage]:
    if _SETTING_COMMAND.fullmatch(command):
        return iter([Passage(Voice.HARNESS, text)])
    return _typed(text, command)


def _typed(text: str, about: str = "") -> Iterator[Passage]:
    for piece, pasted in split_pasted(text):
        yield Passage(Voice.TOOL, piece) if pasted else Passage(Voice.USER, piece, about)
        about = about if pasted else ""


def _in_tool_result(text: str, call: EventData) -> Iterator[Passage]:
    """Only a failed call, or a question to the user, can hold the user's words: a file cannot."""
    if call.get("failed") and (refusal := _REFUSAL.match(text.removeprefix("Error: "))):
        instruction = refusal.string[refusal.end() :] if refusal[0].endswith(":") else ""
        yield Passage(Voice.HARNESS, refusal[0])
        yield from _in_prompt(instruction.partition(_REFUSAL_FOOTER)[0].lstrip(" "))
    elif answers := answers_in(call.get("tool", ""), call.get("input", ""), text):
        for answer in answers:
            picked = [Passage(Voice.AGENT, answer.text, answer.question)]
            yield from picked if answer.is_picked else _typed(answer.text, answer.question)
    else:
        yield Passage(Voice.TOOL, text)


def request_in(prompt: str) -> str:
    """All of a prompt but what the harness put there: the user's own words, then any paste."""
    said = (each for each in passages("prompt", prompt) if each.voice != Voice.HARNESS)
    return "\n".join(each.text for each in sorted(said, key=lambda each: each.voice != Voice.USER))
