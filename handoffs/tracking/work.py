"""One task of a session: where it stands, and whether it is finished."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from handoffs.tracking.checks import Checks
from handoffs.tracking.parts import ENDED, UNANSWERED, Changes, Notes, Task, Turn
from mori_common.language.replies import Progress
from mori_common.language.requests import Ask, wants_a_change
from mori_common.text import one_line

_PARTS = {"task": Task, "notes": Notes, "changes": Changes, "checks": Checks, "turn": Turn}


@dataclass
class Work:
    task: Task = field(default_factory=Task)
    notes: Notes = field(default_factory=Notes)
    changes: Changes = field(default_factory=Changes)
    checks: Checks = field(default_factory=Checks)
    turn: Turn = field(default_factory=Turn)
    inherited: bool = False  # It began in an earlier session.
    may_leave: bool = True  # It may be sent to the server's model.
    is_handed_on: bool = False  # Its handoff was taken or withdrawn, with no work since.
    is_kept: bool = False  # Someone has written a handoff for it since the last edit.

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> "Work":
        def values_for(kind: type) -> dict[str, Any]:
            return {f.name: deepcopy(content[f.name]) for f in fields(kind) if f.name in content}

        parts = {name: kind(**values_for(kind)) for name, kind in _PARTS.items()}
        work = cls(**values_for(cls) | parts)
        work.task.ask = work.task.ask or (Ask.TASK if work.task.goal else Ask.NOTHING)
        return work

    def as_content(self) -> dict[str, Any]:
        content = asdict(self)
        for name in _PARTS:
            content |= content.pop(name)
        return content

    @property
    def has_begun(self) -> bool:
        return bool(self.task.goal or self.changes.files or self.checks.commands)

    @property
    def is_only_talk(self) -> bool:
        return self.task.ask != Ask.TASK and not (self.changes.files or self.notes.plan)

    @property
    def is_only_words(self) -> bool:
        """Nothing was changed, planned or put off, so little is lost if it is replaced."""
        is_planned = self.notes.plan or self.notes.next_steps
        return not (self.changes.files or is_planned or self.turn.is_put_off or self.is_kept)

    @property
    def last_words(self) -> str:
        start = one_line(self.notes.state, 260)
        return " ".join([start, *(q for q in self.turn.open_questions[-1:] if q not in start)])

    @property
    def has_loose_ends(self) -> bool:
        """Whether something shows that it is unfinished. That nobody said "done" is not enough."""
        turn = self.turn
        is_closed = turn.progress == Progress.DONE or self.changes.is_handed_in
        # Agents forget to tick their lists, so an old one yields to what they say and commit.
        plan_counts = turn.plan_is_fresh or not is_closed
        is_planned = plan_counts and any("[x]" not in step for step in self.notes.plan)
        is_left = turn.progress == Progress.UNDER_WAY and not turn.last_action
        return bool(turn.is_put_off or self.is_kept or self.checks.failing or is_planned or is_left)

    @property
    def is_finished(self) -> bool:
        turn = self.turn
        if self.task.ask == Ask.QUESTION and self.is_only_talk:
            return not (turn.is_put_off or self.is_kept or turn.cut_off)
        if self.has_loose_ends:
            return False
        has_more_to_do = turn.last_action == UNANSWERED or turn.progress == Progress.ABOUT_TO
        was_its_last_step = turn.ends_in_git and (turn.cut_off == ENDED or turn.is_on_a_chore)
        has_more_to_do |= bool(turn.cut_off) and not was_its_last_step
        if self.changes.is_handed_in and not has_more_to_do:
            return True
        if turn.last_action or turn.progress == Progress.ABOUT_TO:
            return False
        if self._is_delivered or turn.progress == Progress.UNDECIDED:
            return self._is_delivered
        is_slight = self.task.ask in (Ask.CHORE, Ask.QUESTION) or self.is_only_talk
        return turn.progress == Progress.DONE or self.checks.is_checked or is_slight

    @property
    def _is_delivered(self) -> bool:
        """The turn has ended with a document or a long answer, and left no code half changed."""
        turn = self.turn
        if self.changes.has_loose_code or turn.has_edited:
            is_told = turn.is_reported or turn.progress == Progress.UNSAID
            return not self.changes.has_loose_code and is_told
        is_only_diagnosed = bool(self.notes.findings) and wants_a_change(self.task.prompt)
        return turn.is_reported and turn.progress != Progress.UNDECIDED and not is_only_diagnosed
