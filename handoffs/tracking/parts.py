"""The parts of a piece of work. They are stored side by side, under these fields' names."""

import re
from dataclasses import dataclass, field

from mori_common.language import requests
from mori_common.language.replies import Progress
from mori_common.language.requests import Ask
from mori_common.text import one_line

UNANSWERED = "It had not answered the latest request."
ENDED = "ended"  # What has cut a turn off, when nothing is known but that its session is over.
_A_DOCUMENT = re.compile(r"(?i)\.(?:mdx?|rst|txt|adoc)$")
_NUMBERED_STEP = re.compile(r"#(\S+) (\[.\]) (.*)", re.DOTALL)


def latest(old: list[str], new: list[str], limit: int) -> list[str]:
    return [*(item for item in old if item not in new), *dict.fromkeys(new)][-limit:]


@dataclass
class Task:
    """What the user asked for."""

    goal: str = ""
    prompt: str = ""  # The start of the goal, as it was typed.
    ask: str = Ask.NOTHING  # What kind of request the goal is.
    request: str = ""  # The latest prompt, if it is not the goal.
    follows: str = ""  # The goal before this one.
    leans: bool = False  # The goal makes no sense without the one that it follows.
    opening: str = ""  # The first goal of its session.
    said: str = ""  # What the agent said just before a goal that refers to it.
    opening_reply: str = ""  # The first sentence that the agent said.

    @property
    def background(self) -> str:
        """Context for the next goal: this goal, or an earlier one if this is a small step."""
        is_whole = self.ask == Ask.TASK and requests.stands_alone(self.prompt)
        if requests.is_weighty(self.prompt) or (
            is_whole and len(requests.subject_of(self.prompt)) > 4
        ):
            return one_line(requests.as_goal(self.prompt), 300)
        is_telling = bool(requests.subject_of(self.goal))
        return self.follows or self.opening or one_line(self.goal, 300) * is_telling

    def replace_goal(self, prompt: str, ask: Ask, goal: str, last_words: str) -> None:
        is_new = not requests.says_carry_on(prompt)
        self.follows = self.background
        self.said = (last_words or self.said) if is_new and requests.refers_back(prompt) else ""
        self.goal, self.request, self.ask, self.prompt = goal, "", ask, prompt[:600]
        self.leans = is_new and requests.needs_background(prompt)
        if not self.opening and requests.subject_of(prompt):
            self.opening = one_line(goal, 300)

    def explain_goal(self, first_words: str) -> None:
        """Add the agent's first words to a goal such as "yes" or "2", which says nothing alone."""
        is_bare = self.ask == Ask.GO_ON or requests.picks_an_option(self.prompt)
        if is_bare and first_words and self.goal == one_line(self.prompt, 600):
            self.goal = f"“{self.goal}”, which the agent took up with: {first_words}"
            if self.said:
                self.goal = f"Go on from: {self.said} The user answered {self.goal}"
                self.said, self.leans = "", False


@dataclass
class Notes:
    """What the agent has planned and found, and what has been decided."""

    state: str = ""
    plan: list[str] = field(default_factory=list)
    next_steps: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    failed_attempts: list[str] = field(default_factory=list)

    def add_decisions(self, decisions: list[str]) -> None:
        self.decisions = latest(self.decisions, decisions, 8)

    def add_lessons(self, findings: list[str], failed_attempts: list[str]) -> None:
        self.findings = latest(self.findings, findings, 4)
        self.failed_attempts = latest(self.failed_attempts, failed_attempts, 6)

    def add_plan(self, steps: list[str]) -> None:
        """A whole list replaces the plan; `#7 [x] …` changes that one step."""
        changes = [change for step in steps if (change := _NUMBERED_STEP.fullmatch(step))]
        if not changes or len(changes) < len(steps):
            self.plan = [one_line(step, 160) for step in steps[:20]]
            return
        known = {m[1]: (m[2], m[3]) for step in self.plan if (m := _NUMBERED_STEP.fullmatch(step))}
        for key, mark, subject in (change.groups() for change in changes):
            is_named = subject.strip() not in ("", "(untitled)")
            known[key] = mark, subject if is_named else known.get(key, ("", "(untitled)"))[1]
        self.plan = [one_line(f"#{key} {' '.join(step)}", 160) for key, step in known.items()][-20:]


@dataclass
class Changes:
    """What has been edited, and where."""

    files: list[str] = field(default_factory=list)
    uncommitted: list[str] = field(default_factory=list)
    branch: str = ""
    left_for: str = ""  # The branch that the checkout has since gone to.
    side_branches: list[str] = field(default_factory=list)  # Of subagents' own worktrees.
    is_handed_in: bool = False  # Committed or pushed since the last edit.

    @property
    def has_loose_code(self) -> bool:
        return not self.is_handed_in and not all(map(_A_DOCUMENT.search, self.files))

    def add_files(self, files: list[str]) -> None:
        self.files = latest(self.files, files, 30)


@dataclass
class Turn:
    """The latest exchange between the user and the agent."""

    last_action: str = ""  # Set while the turn is unfinished.
    cut_off: str = ""  # Why it is unfinished, if the harness has said.
    progress: str = Progress.UNSAID  # As the last reply has it.
    open_questions: list[str] = field(default_factory=list)
    offer: str = ""  # What the last reply offered to do.
    is_on_a_chore: bool = False  # The request is only to commit or push.
    is_put_off: bool = False  # The user means to come back to the work.
    has_edited: bool = False
    has_spoken: bool = False  # The work's state was said in this turn.
    is_reported: bool = False  # It ended with a long answer.
    ends_in_git: bool = False  # Its last call handed the work in as was asked, or only looked.
    plan_is_fresh: bool = False  # The plan was written or ticked in it.
    ends_on_a_pass: bool = False  # Its last call was a check of the edits, and that passed.
