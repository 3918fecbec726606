"""Folds a session's events into what its successor needs to know. No model, no database."""

import re
from dataclasses import dataclass, field

from dreaming.distillers.prose.cues import cue_score
from dreaming.distillers.prose.sentences import LONGEST_SENTENCE, sentences
from handoffs.models.content import FailedCommand
from ingest.models import Event
from mori_client.common.text import one_line
from mori_client.common.voices import Voice

_SMALL_TALK = re.compile(
    r"(?i)\W*(?:hi|hello|hey|hola|thanks|thank you|gracias|bye|test|ping)(?: there)?\W*|/\w+\s*"
)
_CONTINUATION = re.compile(
    r"(?i)\W*(?:(?:ok|okay|yes|yep|sure|please|now|just|let's|sí|vale)\W+)*"
    r"(?:(?:carry on|continue|keep going|go on|go ahead|proceed|resume|pick (?:it )?up|finish"
    r" (?:it|up|the (?:task|job|work))"
    r"|where were we|what's next|do it|sigue|continúa|adelante)\b.{0,60}|ok|okay|yes|sí)\W*",
    re.DOTALL,
)
_CHOICE = re.compile(
    r"(?i)\b(?:I|we)(?:'ve| have)? (?:decided|chose|chosen|went with|opted|settled on)\b|^decision:"
)
_NEXT = re.compile(
    r"(?i)^\W*(?:next(?: steps?| up)?|to-?do|remaining(?: work)?|still (?:to do|needed)|left to"
    r" do|siguientes? pasos?|pendiente)"
    r"[*_]*(?:[:,][*_]*\s*|\s*$)"
)
_UNFINISHED = re.compile(
    r"(?i)\b(?:still needs?|remains? to be|not yet|haven't yet|next I(?:'ll| will)|the next step"
    r" is)\b"
)
_ERROR = re.compile(
    r"error|not found|no such|no module|cannot|can't|denied|refused|missing|unknown|fail", re.I
)
_WOKEN = "It had not answered a notice from its harness."
_ITEM = re.compile(r"^\s*(?:[-*+•]|\d{1,2}[.)])\s+")
_TASK = re.compile(r"#(\S+) (\[.\]) (.*)", re.DOTALL)


@dataclass
class Work:
    goal: str = ""
    follows: str = ""  # The goal of the handoff that this session took, if it then changed course.
    request: str = ""  # The latest prompt, if it is not the goal.
    state: str = ""
    last_action: str = ""  # Set while a turn is unfinished.
    plan: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    commands: list[FailedCommand] = field(default_factory=list)  # Those that have failed.
    failed_attempts: list[str] = field(default_factory=list)
    open_questions: list[str] = field(default_factory=list)
    next_steps: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    uncommitted: list[str] = field(default_factory=list)
    branch: str = ""
    inherited: bool = False  # The above is the predecessor's, and this session has not spoken yet.
    may_leave: bool = True

    def add(self, event: Event) -> None:
        self.may_leave &= event.may_leave
        self.uncommitted = event.data.get("uncommitted", self.uncommitted)
        if event.kind == "prompt":
            self._add_prompt(event.request, event.users_words)
        elif event.kind == "tool":
            self._add_tool(event)
            self._add_interjection(event)
        elif event.kind == "reply":
            self._add_reply(event.text)

    def _add_prompt(self, text: str, typed: str) -> None:
        if not text:  # The harness has woken the agent, whose next reply is worth having.
            self.last_action = self.last_action or (_WOKEN if self.goal else "")
            return
        if _SMALL_TALK.fullmatch(text[:200]):
            return
        self.last_action = "It had not answered the latest request."
        if not _CONTINUATION.fullmatch(text[:200]):
            self.request, self.open_questions = one_line(text, 600), []
            self._note_decisions(typed)
            if not self.goal:
                self.goal, self.request = self.request, ""
        elif self.inherited:
            self.inherited, self.request = False, ""

    def _add_interjection(self, event: Event) -> None:
        """An answer to the agent's question, or an instruction given on refusing a call."""
        for said in (passage for passage in event.passages if passage.voice == Voice.USER):
            if said.about:
                answer = f"{one_line(said.about, 120)} {one_line(said.text, 120)}"
                self.decisions = _latest(self.decisions, [answer], 8)
            else:
                self.request = one_line(said.text, 600)
                self._note_decisions(said.text)

    def _note_decisions(self, typed: str) -> None:
        short = (s for s in sentences(typed)[:40] if len(s) <= LONGEST_SENTENCE)
        stated = [one_line(s, 240) for s in short if cue_score(s) > 0]
        self.decisions = _latest(self.decisions, stated, 8)

    def _take_over(self) -> None:
        """The first real work on a new request: it becomes the goal, and the old one is history."""
        if self.inherited and self.request:
            self.follows, self.goal, self.request = one_line(self.goal, 200), self.request, ""
            self.state, self.next_steps, self.files, self.failed_attempts = "", [], [], []
            self.plan = [step for step in self.plan if "[x]" not in step]
            self.commands = [command for command in self.commands if not command["passed"]]
        self.inherited = False

    def _add_tool(self, event: Event) -> None:
        self._take_over()
        data = event.data
        command = one_line(data.get("input", ""), 160) if data.get("shell") else ""
        what = command or ", ".join(data.get("files", [])[:3])
        self.last_action = f"Its last action: {data.get('tool') or 'a tool'} {what}".strip()
        if data.get("edited") and not data.get("failed"):
            self.files = _latest(self.files, data.get("files", []), 30)
        if "plan" in data and not data.get("subagent"):
            self._add_plan(data["plan"])
        if command:
            others = [entry for entry in self.commands if entry["command"] != command]
            if data.get("failed"):
                failure = FailedCommand(command=command, error=error_line(event.text), passed="")
                self.commands = [*others, failure][-8:]
            for entry in self.commands if not data.get("failed") else ():
                if f" {entry['command']} " in f" {command} " and not entry["passed"]:
                    entry["passed"] = command

    def _add_plan(self, steps: list[str]) -> None:
        """A whole list replaces the plan; `#7 [x] …` changes that one task."""
        task = _TASK.fullmatch(steps[0]) if len(steps) == 1 else None
        if task is None:
            self.plan = [one_line(step, 160) for step in steps[:20]]
            return
        known = {m[1]: m for step in self.plan if (m := _TASK.fullmatch(step))}
        subject = task[3].strip() or (known[task[1]][3] if task[1] in known else "")
        lines = {key: match[0] for key, match in known.items()}
        lines[task[1]] = one_line(f"#{task[1]} {task[2]} {subject or '(untitled)'}", 160)
        self.plan = list(lines.values())[-20:]

    def _add_reply(self, text: str) -> None:
        if not self.last_action:
            return  # It answers small talk.
        self._take_over()
        self.last_action = ""
        if not text:
            return
        said = sentences(text)
        self.state = one_line(text, 900)
        self.open_questions = [one_line(s, 200) for s in said if s.endswith("?")][-4:]
        self.decisions = _latest(
            self.decisions, [one_line(s, 240) for s in said if _CHOICE.search(s)], 8
        )
        self.next_steps = [one_line(step, 200) for step in _next_steps(text, said)][:6]


def is_real_work(event: Event) -> bool:
    if event.data.get("subagent"):
        return False
    asked = event.request[:200]
    return event.kind == "tool" or bool(asked and not _SMALL_TALK.fullmatch(asked))


def _next_steps(text: str, said: list[str]) -> list[str]:
    steps, under_heading = [], False
    for line in filter(str.strip, text.splitlines()):
        if under_heading and _ITEM.match(line):
            steps.append(_ITEM.sub("", line))
        else:
            under_heading = bool(_NEXT.match(line))
    inline = [_NEXT.sub("", s) for s in said if _NEXT.match(s) or _UNFINISHED.search(s)]
    return list(dict.fromkeys(filter(None, steps + inline)))


def _latest(old: list[str], new: list[str], limit: int) -> list[str]:
    return [*(item for item in old if item not in new), *dict.fromkeys(new)][-limit:]


def error_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [
        line
        for line in lines
        if not re.match(r"(?i)\W*(?:command exited|exit code|error: \(none)", line)
    ]
    return next(
        (line for line in reversed(lines) if _ERROR.search(line)), lines[-1] if lines else ""
    )[:200]
