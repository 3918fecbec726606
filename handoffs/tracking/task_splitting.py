"""Tells one session's tasks apart, so that each has a handoff of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from handoffs.tracking import task_matching
from handoffs.tracking.commands import success_in
from handoffs.tracking.events import apply_event, continued, edited_by, is_in_a_side_worktree
from handoffs.tracking.parts import UNANSWERED, Task
from handoffs.tracking.work import Work
from ingest.models import Event
from mori_common.language import requests
from mori_common.language.keywords import TRUNKS
from mori_common.language.replies import Progress, Reply
from mori_common.language.requests import Ask
from mori_common.text import one_line

# The key that stores `current` and `earlier`, until it is known if they are one task.
_BOTH = "apart"


@dataclass
class SessionTasks:
    current: Work = field(default_factory=Work)
    # Unfinished when `current` was asked for. The first edit shows whether the two are one task.
    earlier: Work | None = None
    # Work left for another task, since this was loaded.
    left: list[Work] = field(default_factory=list)

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> "SessionTasks":
        if both := content.get(_BOTH):
            return cls(Work.of(both["current"]), Work.of(both["earlier"]))
        return cls(Work.of(content))

    def as_content(self) -> dict[str, Any]:
        both = self.earlier and {
            "current": self.current.as_content(),
            "earlier": self.earlier.as_content(),
        }
        return {**self.work.as_content(), _BOTH: both}

    @property
    def work(self) -> Work:
        """What the session would hand on if it stopped now."""
        if self.earlier is None:
            return self.current
        if self.current.task.ask == Ask.QUESTION and self.current.is_only_talk:
            return self._with_the_answer(self.earlier)
        return continued(self.earlier, self.current)

    def add(self, event: Event) -> None:
        if _is_about_handoffs(event):
            return
        is_a_reply = event.kind == "reply" and not event.data.get("mid_turn")
        did_no_work = is_a_reply and self.current.turn.last_action == UNANSWERED
        if did_no_work and self._drop_small_talk(Reply(event.text)):
            return
        ask = requests.ask_in(event.request)
        if is_in_a_side_worktree(self.current, event):
            apply_event(self.current, event)
            return
        if ask != Ask.NOTHING:
            self.current, self.earlier = self.work, None
            self._make_way(ask, event.request)
        apply_event(self.current, event)
        if self.earlier and (passed := success_in(event)):
            self.earlier.checks.settle_with(passed)
        is_answered = is_a_reply and self.current.task.ask == Ask.TASK
        if self.earlier and is_answered and self._is_another_task(self.earlier):
            self.left.append(self.earlier)
            self.earlier = None
        elif self.earlier and (edited_by(event) or self.current.changes.is_handed_in):
            if self._is_another_task(self.earlier):
                self.left.append(self.earlier)
            else:
                self.current = self.work
            self.earlier = None

    def take_up(self, work: Work) -> None:
        """What the session is doing turns out to carry on from work that was handed to it."""
        if self.earlier:
            self.left.append(self.earlier)
        work.inherited, work.turn.last_action = True, ""
        work.is_kept = work.is_handed_on = False
        if work.task.request:
            steps = [*work.notes.next_steps, f"Last asked: {work.task.request}"]
            work.notes.next_steps = steps[-6:]
        work.task.request = ""
        self.current, self.earlier = continued(work, self.current), None

    def _drop_small_talk(self, reply: Reply) -> bool:
        """A turn that did no work is no task, in any language, unless its reply says so."""
        talk = self.current
        has_substance = talk.notes.state or talk.checks.commands or not talk.is_only_words
        if talk.task.ask != Ask.TASK or has_substance or reply.moves_the_work:
            return False
        follows = talk.task.follows if reply.is_a_farewell else talk.task.background
        said = one_line(reply.state, 260) * (not reply.is_courtesy)
        blank = Work(Task(follows=follows, said=said), may_leave=talk.may_leave)
        self.current, self.earlier = self.earlier or blank, None
        self.current.notes.add_decisions(talk.notes.decisions * self.current.has_begun)
        self.current.may_leave &= talk.may_leave
        self.current.turn.is_put_off |= talk.turn.is_put_off and self.current.has_begun
        return True

    def _make_way(self, ask: Ask, request: str) -> None:
        before = self.current
        if not before.has_begun or ask == Ask.CHORE:
            return
        is_dropped = (
            before.is_handed_on and ask == Ask.TASK and task_matching.is_unrelated(request, before)
        )
        if not (before.is_finished or is_dropped):
            if ask != Ask.GO_ON:
                self.current, self.earlier = Work(), before
            return
        self.left.append(before)
        self.current = _after(before)
        if ask == Ask.GO_ON and before.turn.offer:
            goal = before.turn.offer[0].upper() + before.turn.offer[1:]
            self.current.task = replace(self.current.task, goal=goal, prompt=goal, ask=Ask.TASK)
            self.current.notes.state = before.notes.state

    def _is_another_task(self, earlier: Work) -> bool:
        later = self.current
        if task_matching.carries_on(later, earlier) or not _is_worth_setting_aside(earlier):
            return False
        if requests.picks_an_option(later.task.prompt):
            return False
        if task_matching.on_different_branches(later, earlier):
            # Work that is begun on the trunk is often given a branch later.
            is_left = earlier.has_loose_ends or earlier.changes.branch not in TRUNKS
            return is_left and bool(requests.subject_of(later.task.prompt))
        is_separate = task_matching.is_unrelated(later.task.prompt, earlier)
        is_separate &= bool(later.changes.files) or requests.stands_alone(later.task.prompt)
        is_same_ground = set() < set(later.changes.files) <= set(earlier.changes.files)
        is_separate &= not is_same_ground or requests.wants_a_change(later.task.prompt)
        is_separate &= not later.task.leans
        is_unfinished = earlier.has_loose_ends and bool(earlier.changes.files or earlier.notes.plan)
        return is_separate and is_unfinished and not requests.changes_course(later.task.prompt)

    def _with_the_answer(self, earlier: Work) -> Work:
        """`earlier` after a side question. The answer is merged only if it was about that work."""
        question = self.current
        if task_matching.is_unrelated(question.task.prompt, earlier):
            work = Work.of(earlier.as_content())
            work.turn.is_put_off |= question.turn.is_put_off
            return work
        work = continued(earlier, question)
        work.turn.plan_is_fresh = earlier.turn.plan_is_fresh
        work.turn.is_put_off |= earlier.turn.is_put_off
        if earlier.changes.files:
            work.turn.progress = earlier.turn.progress
        return work


def _is_about_handoffs(event: Event) -> bool:
    """Whether the event only manages handoffs, which does not count as work."""
    is_command = event.data.get("shell") and event.data.get("input", "").startswith("mori handoff")
    return bool(is_command) or "handoff_" in event.data.get("tool", "")


def _after(finished: Work) -> Work:
    task = Task(
        follows=finished.task.background, opening=finished.task.opening, said=finished.last_words
    )
    return Work(task, may_leave=finished.may_leave)


def _is_worth_setting_aside(work: Work) -> bool:
    has_learnt = work.notes.findings or any(entry.get("tests") for entry in work.checks.failing)
    return not work.is_only_words or bool(has_learnt) or work.turn.progress == Progress.UNDER_WAY
