"""Folds the events of one task into what its successor needs to know. No model, no database."""

import re
from copy import deepcopy
from dataclasses import dataclass

from dreaming.distillers.prose.cues import cue_score
from dreaming.distillers.prose.sentences import LONGEST_SENTENCE, sentences
from handoffs.handoff.reading import commands, requests
from handoffs.handoff.reading.commands import error_line
from handoffs.handoff.reading.replies import Progress, Reply
from handoffs.handoff.reading.requests import Ask
from handoffs.handoff.standing import UNANSWERED, Standing
from handoffs.models.content import FailedCommand
from ingest.models import Event
from mori.core.fence import as_code
from mori_client.common.keywords import TRUNKS
from mori_client.common.text import one_line
from mori_client.common.voices import Voice

__all__ = ["Work", "error_line", "is_real_work"]

_TASK = re.compile(r"#(\S+) (\[.\]) (.*)", re.DOTALL)
_AGENTS_OWN = re.compile(r"(?:^|/)\.(?:claude|cursor|gemini|codex)/plans/")
_FAILURE_LASTS = 3  # Further tasks. One that nobody has run again by then is no longer news.
_KEPT = {"decisions": 8, "findings": 4, "failed_attempts": 6, "files": 30, "passed": 20}


@dataclass
class Work(Standing):
    def add(self, event: Event) -> None:
        self.may_leave &= event.may_leave
        if event.kind == "prompt":
            self._add_prompt(_with_what_it_introduces(event), event.users_words)
        elif event.kind == "tool":
            self._add_tool(event)
            self._add_interjection(event)
        elif event.kind == "reply":
            self._add_reply(Reply(event.text))
        elif event.kind == "session_end" and event.data.get("source") != "vanished":
            self._note_leaving()
        self._follow_checkout(event)

    def continued_by(self, later: "Work") -> "Work":
        """This work, and then what was done for a later request on the same task."""
        work = deepcopy(self)
        work._begin_turn(later.prompt, Ask(later.ask), later.goal)
        for command in later.passed:
            work._note_success(command)
        # What the agent says of other files' tests tells nothing of this work's.
        is_same_ground = not (
            work.files and later.files and set(work.files).isdisjoint(later.files)
        )
        is_only_a_chore = later.ask == Ask.CHORE and not later.files
        if later.checks_pass and is_same_ground:
            work._forget_failures()
        for entry in later.commands:
            work._note_failure(entry)
        if later.plan:
            work._add_plan(later.plan)
        for name in _KEPT:
            work._keep(name, getattr(later, name))
        if work.prompt == later.prompt and later.opening_reply:
            work._explain_goal(later.opening_reply)
        is_still_left = is_only_a_chore and work.progress == Progress.UNDER_WAY
        if later.state and not is_still_left:
            work.state, work.next_steps = later.state, later.next_steps
        if later.files or later.is_handed_in or (later.ask == Ask.TASK and not work.files):
            work.branch, work.uncommitted = later.branch or work.branch, later.uncommitted
            work.is_checked, work.is_handed_in = later.is_checked, later.is_handed_in
        work.is_kept = later.is_kept or (work.is_kept and not later.files)
        work.is_handed_on &= not later.files
        work.request = later.request or work.request
        for name in (
            "last_action",
            "open_questions",
            "offer",
            "is_put_off",
            "plan_is_fresh",
            "ends_on_a_pass",
        ):
            setattr(work, name, getattr(later, name))
        work.progress = work.progress if is_still_left else later.progress
        if later.progress == Progress.DONE and later.is_checked and is_same_ground:
            work._forget_failures_like(later.passed)
        work.may_leave &= later.may_leave
        return work

    def _note_leaving(self) -> None:
        """One who leaves on seeing the checks pass is not waiting for the summary."""
        if self.last_action and self.ends_on_a_pass and not self.has_loose_ends:
            self.last_action, self.progress = "", Progress.DONE

    def _keep(self, name: str, new: list[str]) -> None:
        old = (item for item in getattr(self, name) if item not in new)
        setattr(self, name, [*old, *dict.fromkeys(new)][-_KEPT[name] :])

    def _follow_checkout(self, event: Event) -> None:
        """Work stays on the branch where it was done, wherever the checkout goes next."""
        branch = event.data.get("branch", "")
        acts = event.data.get("edited") or (event.kind == "tool" and self.is_handed_in)
        is_unplaced = not self.files or (self.branch in TRUNKS and event.kind == "tool")
        is_unplaced &= event.kind in ("tool", "reply")
        if branch not in ("", "HEAD") and (not self.branch or acts or is_unplaced):
            self.branch = branch
        if branch in ("", self.branch):
            self.uncommitted = event.data.get("uncommitted", self.uncommitted)

    def _add_prompt(self, text: str, typed: str) -> None:
        ask = requests.ask_in(text)
        if ask != Ask.NOTHING:
            self._begin_turn(text, ask, requests.as_goal(text))
            self._note_decisions(typed)
        self.is_put_off |= self.has_begun and requests.puts_off(typed)

    def _begin_turn(self, text: str, ask: Ask, wording: str) -> None:
        if ask == Ask.NOTHING:
            return
        self.tasks_since_failure += ask == Ask.TASK
        if self.tasks_since_failure > _FAILURE_LASTS:
            self.commands = [entry for entry in self.commands if entry not in self.failing_checks]
        # The goal was one exchange of a discussion, and now an option has been picked.
        is_choice = requests.picks_an_option(text) and bool(self.open_questions and self.follows)
        is_choice &= not (self.files and requests.is_weighty(self.prompt))
        if not self.goal or is_choice or (ask == Ask.TASK and self._gives_way_to(text)):
            self.follows = self.background
            self.said = (self.last_words or self.said) * requests.refers_back(text)
            if requests.changes_course(text):
                self.plan, self.next_steps = [], []
            self.goal, self.request, self.ask, self.prompt = wording, "", ask, text[:600]
            if requests.says_carry_on(text):
                self.said = ""
            self.leans = requests.needs_background(text) and not requests.says_carry_on(text)
            if not self.opening and requests.subject_of(text):
                self.opening = one_line(wording, 300)
        elif ask == Ask.GO_ON and self.open_questions and not requests.says_carry_on(text):
            self.request = f"“{wording}”, in answer to: {self.open_questions[-1]}"
        elif ask != Ask.GO_ON and wording != self.goal:
            self.request = wording
        self.last_action, self.open_questions, self.offer = UNANSWERED, [], ""
        self.is_put_off = self.plan_is_fresh = self.ends_on_a_pass = False
        self.is_on_a_chore = ask == Ask.CHORE
        self.is_handed_on &= ask not in (Ask.TASK, Ask.GO_ON)
        if ask != Ask.CHORE:
            self.progress, self.is_checked, self.is_handed_in = Progress.UNSAID, False, False

    def _gives_way_to(self, task: str) -> bool:
        """Whether the goal is replaced, or the new request is a step towards it."""
        is_vague = self.ask != Ask.TASK or not requests.subject_of(self.prompt or self.goal)
        if is_vague or requests.changes_course(task) or requests.is_a_plan(task):
            return True
        is_new = requests.subject_of(task) - requests.subject_of(self.goal)
        is_another = (
            requests.stands_alone(task) and len(is_new) > len(requests.subject_of(task)) * 0.7
        )
        is_held = self.has_loose_ends and not self.is_only_words
        return is_another and bool(self.state) and not is_held

    def _add_interjection(self, event: Event) -> None:
        """An answer to the agent's question, or an instruction given on refusing a call."""
        for said in event.passages:
            if said.about:
                self._keep("decisions", [f"{one_line(said.about, 120)} {one_line(said.text, 120)}"])
            elif said.voice == Voice.USER:
                self.request = requests.as_goal(said.text)
                self._note_decisions(said.text)

    def _note_decisions(self, typed: str) -> None:
        short = (s for s in sentences(typed)[:40] if len(s) <= LONGEST_SENTENCE)
        self._keep(
            "decisions",
            [one_line(s, 240) for s in short if cue_score(s) > 0 and requests.states_a_choice(s)],
        )

    def _add_tool(self, event: Event) -> None:
        data, command = event.data, commands.command_of(event)
        what = as_code(command) if 0 < len(command) < 200 else ", ".join(data.get("files", [])[:3])
        outcome = " (it failed, or was refused)" if data.get("failed") else ""
        self.last_action = (
            f"Its last action: {data.get('tool') or 'a tool'} {what}".strip() + outcome
        )
        if edited := edited_by(event):
            self._keep("files", edited)
            self.is_on_a_chore = False
            self.is_checked = self.is_handed_in = self.is_kept = self.is_handed_on = False
            self.progress = Progress.UNSAID
        if "plan" in data and not data.get("subagent"):
            self._add_plan(data["plan"])
        if failure := commands.failure_in(event):
            self._note_failure(failure)
        elif command:
            self._note_success(command)
        is_pass = not failure and commands.is_check(command)
        self.ends_on_a_pass = is_pass and self.is_checked

    def _note_failure(self, failure: FailedCommand) -> None:
        """It stands for each earlier failure of the same job."""
        others = [e for e in self.commands if not commands.settles(failure["command"], e)]
        self.commands = [*others, failure]
        if len(self.commands) > 6:
            lesser = [entry for entry in others if entry not in self.failing_checks]
            self.commands.remove((lesser or others)[0])
        if not failure["passed"] and commands.is_check(failure["command"]):
            self.checks_pass = self.is_checked = False
            self.tasks_since_failure, self.passed = 0, []

    def _note_success(self, command: str) -> None:
        for entry in self.commands:
            if not entry["passed"] and commands.settles(command, entry):
                entry["passed"] = command
        self._keep("passed", [command])
        self.is_checked |= bool(self.files) and commands.is_check(command)
        if commands.hands_in(command):
            self.is_handed_in = True
            self.progress = Progress.UNSAID if self.progress == Progress.ABOUT_TO else self.progress

    def _forget_failures(self) -> None:
        """The agent says that the checks pass, though in no form that could be matched."""
        self.commands = [entry for entry in self.commands if entry not in self.failing_checks]
        self.checks_pass = True

    def _forget_failures_like(self, passed: list[str]) -> None:
        """It calls the work done, and checks of the same kind have passed since these failed."""
        kinds = set().union(*map(commands.kinds_of, passed))
        kinds |= {"build"} if "test" in kinds else set()
        outdated = [
            e for e in self.failing_checks if set() < commands.kinds_of(e["command"]) <= kinds
        ]
        self.commands = [entry for entry in self.commands if entry not in outdated]

    def _add_plan(self, steps: list[str]) -> None:
        """A whole list replaces the plan; `#7 [x] …` changes that one task."""
        self.plan_is_fresh = True
        tasks = [task for step in steps if (task := _TASK.fullmatch(step))]
        if not tasks or len(tasks) < len(steps):
            self.plan = [one_line(step, 160) for step in steps[:20]]
            return
        known = {m[1]: (m[2], m[3]) for step in self.plan if (m := _TASK.fullmatch(step))}
        for key, mark, subject in (task.groups() for task in tasks):
            is_named = subject.strip() not in ("", "(untitled)")
            known[key] = mark, subject if is_named else known.get(key, ("", "(untitled)"))[1]
        self.plan = [one_line(f"#{key} {' '.join(task)}", 160) for key, task in known.items()][-20:]

    def _explain_goal(self, opening: str) -> None:
        """Of a bare "yes" or "2", only the agent's words tell what was meant."""
        is_bare = self.ask == Ask.GO_ON or requests.picks_an_option(self.prompt)
        if is_bare and opening and self.goal == one_line(self.prompt, 600):
            self.goal = f"“{self.goal}”, which the agent took up with: {opening}"
            if self.said:
                self.goal = f"Go on from: {self.said} The user answered {self.goal}"
                self.said, self.leans = "", False

    def _add_reply(self, reply: Reply) -> None:
        was_at_work = self.last_action or self.progress == Progress.ABOUT_TO
        self.last_action = ""
        if reply.is_courtesy or not self.has_begun:
            return
        if self.is_on_a_chore and self.progress == Progress.UNDER_WAY:
            return  # A commit of what there is so far finishes nothing.
        self._keep("findings", reply.findings)
        self._keep("failed_attempts", reply.dead_ends)
        if not was_at_work and self.state and reply.progress != Progress.UNDER_WAY:
            if len(reply.text) < 200:
                return  # It answers small talk.
        elif not was_at_work and self.state and reply.is_an_aside:
            return
        self.opening_reply = self.opening_reply or reply.opening
        self._explain_goal(reply.opening)
        self._keep("decisions", reply.decisions)
        self.progress = reply.progress
        if reply.says_checks_pass and self.progress == Progress.DONE:
            self._forget_failures()
        elif self.progress == Progress.DONE and self.is_checked:
            self._forget_failures_like(self.passed)
        if reply.says_checks_pass or not (
            reply.is_an_aside and len(reply.text) < 120 and self.state
        ):
            self.state, self.next_steps = reply.state, reply.next_steps
        self.open_questions, self.offer = reply.questions, reply.offer


def _with_what_it_introduces(event: Event) -> str:
    """After "Please fix this:", the paste is the task."""
    pasted = (p.text for p in event.passages if p.voice not in (Voice.USER, Voice.HARNESS))
    introduces = event.users_words.rstrip().endswith(":")
    return " ".join([event.request, *pasted])[:2_000] if introduces else event.request


def edited_by(event: Event) -> list[str]:
    is_edit = event.data.get("edited") and not event.data.get("failed")
    return [
        path for path in event.data.get("files", []) if is_edit and not _AGENTS_OWN.search(path)
    ]


def is_real_work(event: Event) -> bool:
    if event.data.get("subagent"):
        return False
    return event.kind == "tool" or requests.ask_in(event.request) != Ask.NOTHING
