"""Where a piece of work stands, and whether that is finished."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields
from typing import Any, Self

from handoffs.handoff.reading import commands, requests
from handoffs.handoff.reading.replies import Progress
from handoffs.handoff.reading.requests import Ask
from handoffs.models.content import FailedCommand
from mori_client.common.text import one_line

UNANSWERED = "It had not answered the latest request."


@dataclass
class Standing:
    goal: str = ""
    follows: str = ""  # The goal before this one, which its words may lean on.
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
    inherited: bool = False  # It began in an earlier session.
    may_leave: bool = True
    findings: list[str] = field(default_factory=list)
    opening: str = ""  # The first goal of its session.
    said: str = ""  # By the agent, just before a goal that refers to it.
    leans: bool = False  # The goal makes no sense without what it follows.

    # The rest is not told. It decides whether the work is finished, and whose it is.
    ask: str = Ask.NOTHING  # What the goal is.
    prompt: str = ""  # The start of the goal, as it was typed.
    opening_reply: str = ""  # The first sentence that the agent said.
    offer: str = ""  # What the last reply offered to do.
    progress: str = Progress.UNSAID  # As the last reply has it.
    passed: list[str] = field(default_factory=list)  # Recent commands that succeeded.
    checks_pass: bool = False  # A reply has said so, since the last failure.
    is_checked: bool = False  # A test has passed since the last edit.
    is_handed_in: bool = False  # Committed or pushed since the last edit.
    is_on_a_chore: bool = False  # This turn is only to commit or push.
    is_put_off: bool = False  # The user means to come back to it.
    tasks_since_failure: int = 0
    ends_on_a_pass: bool = False  # Its last call was a check of its edits, and that passed.
    is_handed_on: bool = False  # Its handoff was taken or withdrawn, with no work since.
    is_kept: bool = False  # Someone has written a handoff for it since the last edit.
    plan_is_fresh: bool = False  # It was written or ticked in this turn.

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> Self:
        known = {each.name: content[each.name] for each in fields(cls) if each.name in content}
        work = cls(**deepcopy(known))
        work.ask = work.ask or (Ask.TASK if work.goal else Ask.NOTHING)
        return work

    @property
    def has_begun(self) -> bool:
        return bool(self.goal or self.files or self.commands)

    @property
    def is_only_talk(self) -> bool:
        return self.ask != Ask.TASK and not (self.files or self.plan)

    @property
    def last_words(self) -> str:
        start = one_line(self.state, 260)
        return " ".join([start, *(q for q in self.open_questions[-1:] if q not in start)])

    @property
    def is_only_words(self) -> bool:
        """Nothing was changed, planned or put off, so little is lost if it gives way."""
        return not (self.files or self.plan or self.next_steps or self.is_put_off or self.is_kept)

    @property
    def background(self) -> str:
        """What the next goal follows on from: this one, unless it is itself a slight step."""
        if requests.is_weighty(self.prompt):
            return one_line(requests.as_goal(self.prompt), 300)
        is_telling = bool(requests.subject_of(self.goal))
        return self.follows or self.opening or one_line(self.goal, 300) * is_telling

    @property
    def failing_checks(self) -> list[FailedCommand]:
        failing = (entry for entry in self.commands if not entry["passed"])
        return [
            entry
            for entry in failing
            if commands.is_check(entry["command"]) and not commands.was_mistyped(entry)
        ]

    @property
    def has_loose_ends(self) -> bool:
        """On evidence, and not just for want of a word that it is done."""
        is_closed = self.progress == Progress.DONE or self.is_handed_in
        # Agents forget to tick their lists, so an old one yields to what they say and commit.
        plan_counts = self.plan_is_fresh or not is_closed
        is_planned = plan_counts and any("[x]" not in step for step in self.plan)
        is_left = self.progress == Progress.UNDER_WAY and not self.last_action
        return bool(self.is_put_off or self.is_kept or self.failing_checks or is_planned or is_left)

    @property
    def is_finished(self) -> bool:
        if self.ask == Ask.QUESTION and self.is_only_talk:
            return not (self.is_put_off or self.is_kept)
        if self.has_loose_ends:
            return False
        if (
            self.is_handed_in
            and self.last_action != UNANSWERED
            and self.progress != Progress.ABOUT_TO
        ):
            return True
        if self.last_action or self.progress in (Progress.UNDECIDED, Progress.ABOUT_TO):
            return False
        is_slight = self.ask in (Ask.CHORE, Ask.QUESTION) or self.is_only_talk
        return self.progress == Progress.DONE or self.is_checked or is_slight
