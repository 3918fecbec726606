"""Tells one session's tasks apart, so that each has a handoff of its own."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from handoffs.handoff import fit
from handoffs.handoff.folding import Work, edited_by
from handoffs.handoff.reading import requests
from handoffs.handoff.reading.replies import Progress, Reply
from handoffs.handoff.reading.requests import Ask
from handoffs.handoff.standing import UNANSWERED
from ingest.models import Event
from mori_client.common.keywords import TRUNKS


@dataclass
class Threads:
    current: Work = field(default_factory=Work)
    # Unfinished when `current` was asked for. The first edit shows whether the two are one task.
    earlier: Work | None = None
    left: list[Work] = field(default_factory=list)  # For another task, since this was loaded.

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> "Threads":
        if apart := content.get("apart"):
            return cls(Work.of(apart["current"]), Work.of(apart["earlier"]))
        return cls(Work.of(content))

    def as_content(self) -> dict[str, Any]:
        apart = self.earlier and {"current": asdict(self.current), "earlier": asdict(self.earlier)}
        return {**asdict(self.work), "apart": apart}

    @property
    def work(self) -> Work:
        """What the session would hand on if it stopped now."""
        if self.earlier is None:
            return self.current
        if self.current.ask == Ask.QUESTION and self.current.is_only_talk:
            return self._with_the_answer(self.earlier)
        return self.earlier.continued_by(self.current)

    def add(self, event: Event) -> None:
        if _is_about_handoffs(event):
            return
        is_first_answer = event.kind == "reply" and self.current.last_action == UNANSWERED
        if is_first_answer and Reply(event.text).is_a_farewell and self._drop_small_talk():
            return
        ask = requests.ask_in(event.request)
        if ask != Ask.NOTHING:
            self.current, self.earlier = self.work, None
            self._make_way(ask, event.request)
        self.current.add(event)
        is_answered = event.kind == "reply" and self.current.ask == Ask.TASK
        if self.earlier and is_answered and self._is_another_task(self.earlier):
            self.left.append(self.earlier)
            self.earlier = None
        elif self.earlier and (edited_by(event) or self.current.is_handed_in):
            if self._is_another_task(self.earlier):
                self.left.append(self.earlier)
            else:
                self.current = self.work
            self.earlier = None

    def take_up(self, work: Work) -> None:
        """What the session is doing turns out to carry on from work that was handed to it."""
        if self.earlier:
            self.left.append(self.earlier)
        work.inherited, work.last_action = True, ""
        work.is_kept = work.is_handed_on = False
        if work.request:
            work.next_steps = [*work.next_steps, f"Last asked: {work.request}"][-6:]
        work.request = ""
        self.current, self.earlier = work.continued_by(self.current), None

    def _drop_small_talk(self) -> bool:
        """Only the agent's answer shows that "great work, I'm off" was no task."""
        talk = self.current
        if talk.ask != Ask.TASK or talk.state or not talk.is_only_words or talk.commands:
            return False
        self.current, self.earlier = (
            self.earlier or Work(follows=talk.follows, may_leave=talk.may_leave),
            None,
        )
        self.current.is_put_off |= talk.is_put_off and self.current.has_begun
        return True

    def _make_way(self, ask: Ask, request: str) -> None:
        before = self.current
        if not before.has_begun or ask == Ask.CHORE:
            return
        is_dropped = before.is_handed_on and ask == Ask.TASK and fit.is_unrelated(request, before)
        if not (before.is_finished or is_dropped):
            if ask != Ask.GO_ON:
                self.current, self.earlier = Work(), before
            return
        self.left.append(before)
        self.current = _after(before)
        if ask == Ask.GO_ON and before.offer:
            goal = before.offer[0].upper() + before.offer[1:]
            self.current = _after(before, goal=goal, prompt=goal, ask=Ask.TASK, state=before.state)

    def _is_another_task(self, earlier: Work) -> bool:
        later = self.current
        if fit.carries_on(later, earlier) or not _is_worth_setting_aside(earlier):
            return False
        if requests.picks_an_option(later.prompt):
            return False
        if later.branch and earlier.branch and later.branch != earlier.branch:
            # Work that is begun on the trunk is often given a branch later.
            is_left = earlier.has_loose_ends or earlier.branch not in TRUNKS
            return is_left and bool(requests.subject_of(later.prompt))
        is_apart = fit.is_unrelated(later.prompt, earlier)
        is_apart &= bool(later.files) or requests.stands_alone(later.prompt)
        is_unfinished = earlier.has_loose_ends and bool(earlier.files or earlier.plan)
        return is_apart and is_unfinished and not requests.changes_course(later.prompt)

    def _with_the_answer(self, earlier: Work) -> Work:
        """An answer finishes nothing, and tells of the work only if the question was about it."""
        question = self.current
        if fit.is_unrelated(question.prompt, earlier):
            work = Work.of(asdict(earlier))
            work.is_put_off |= question.is_put_off
            return work
        work = earlier.continued_by(question)
        work.plan_is_fresh, work.is_put_off = (
            earlier.plan_is_fresh,
            earlier.is_put_off or work.is_put_off,
        )
        if earlier.files:
            work.progress = earlier.progress
        return work


def _is_about_handoffs(event: Event) -> bool:
    """Sending or closing one is no work on it."""
    is_command = event.data.get("shell") and event.data.get("input", "").startswith("mori handoff")
    return bool(is_command) or "handoff_" in event.data.get("tool", "")


def _after(finished: Work, **start: Any) -> Work:
    return Work(
        follows=finished.background,
        opening=finished.opening,
        said=finished.last_words,
        may_leave=finished.may_leave,
        **start,
    )


def _is_worth_setting_aside(work: Work) -> bool:
    has_learnt = work.findings or any(entry.get("tests") for entry in work.failing_checks)
    return not work.is_only_words or bool(has_learnt) or work.progress == Progress.UNDER_WAY
