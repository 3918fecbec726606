"""What each event of a session does to its work. No model, no database."""

import re
from copy import deepcopy
from dataclasses import replace

from handoffs.tracking import commands
from handoffs.tracking.parts import ENDED, UNANSWERED, Turn, latest
from handoffs.tracking.work import Work
from ingest.models import Event
from mori_common.language import requests
from mori_common.language.keywords import TRUNKS
from mori_common.language.replies import Progress, Reply
from mori_common.language.requests import Ask
from mori_common.language.sentences import short_sentences
from mori_common.language.voices import Voice
from mori_common.text import one_line
from mori_core.fence import as_code

_AGENTS_OWN = re.compile(
    r"(?:^|/)\.(?:claude|cursor|gemini|codex)/(?:plans|projects)/|^(?:/private)?/tmp/[^/]+$"
)


def apply_event(work: Work, event: Event) -> None:
    work.may_leave &= event.may_leave
    if is_in_a_side_worktree(work, event):
        if edited_by(event):
            changes = work.changes
            changes.side_branches = latest(changes.side_branches, [event.data["branch"]], 12)
        return
    if event.kind == "prompt":
        _add_prompt(work, _with_what_it_introduces(event), event.users_words)
    elif event.kind == "tool":
        _add_tool(work, event)
        _add_interjection(work, event)
    elif event.data.get("mid_turn"):
        _add_cut(work, Reply(event.text), event.data.get("source", ""))
    elif event.kind == "reply":
        _add_reply(work, Reply(event.text))
    elif event.kind == "session_end":
        # A user who quits once the checks pass has finished, even with no final reply.
        has_passed = work.turn.last_action and work.turn.ends_on_a_pass and not work.has_loose_ends
        has_quit = event.data.get("source") != "vanished" and work.turn.cut_off in ("", ENDED)
        if has_passed and has_quit:
            work.turn.last_action, work.turn.progress = "", Progress.DONE
            work.turn.cut_off = ""
        elif event.data.get("source") == "vanished":
            _add_cut(work, Reply(""), work.turn.cut_off)
    _follow_checkout(work, event)


def continued(earlier: Work, later: Work) -> Work:
    """Merge into a copy of `earlier` what was done for a later request on the same task."""
    work, ask, edited = deepcopy(earlier), Ask(later.task.ask), later.changes.files
    task, notes, changes, checks = work.task, work.notes, work.changes, work.checks
    _begin_turn(work, later.task.prompt, ask, later.task.goal)
    for command in later.checks.passed:
        _add_success(work, command)
    # What the agent says of other files' tests tells nothing of this work's.
    is_same_ground = not (changes.files and edited and set(changes.files).isdisjoint(edited))
    if later.checks.checks_pass and is_same_ground:
        checks.forget_failures()
    for entry in later.checks.commands:
        checks.add_failure(entry)
    checks.add_passes(later.checks.passed)
    if later.notes.plan:
        notes.add_plan(later.notes.plan)
    notes.add_decisions(later.notes.decisions)
    notes.add_lessons(later.notes.findings, later.notes.failed_attempts)
    changes.add_files(edited)
    if task.prompt == later.task.prompt:
        task.explain_goal(later.task.opening_reply)
    task.request = later.task.request or task.request
    is_still_left = ask == Ask.CHORE and not edited and work.turn.progress == Progress.UNDER_WAY
    if later.notes.state and not is_still_left:
        notes.state, notes.next_steps = later.notes.state, later.notes.next_steps
    if edited or later.changes.is_handed_in or (ask == Ask.TASK and not changes.files):
        branch = later.changes.branch or changes.branch
        work.changes = replace(later.changes, files=changes.files, branch=branch)
        checks.is_checked = later.checks.is_checked
    if later.changes.is_handed_in:
        checks.forget_failures_before_a_commit(all_of_them=False)
    now_on = later.changes.left_for or later.changes.branch or changes.left_for
    work.changes.left_for = now_on * (now_on != work.changes.branch)
    work.changes.side_branches = latest(changes.side_branches, later.changes.side_branches, 12)
    if later.turn.progress == Progress.DONE and later.checks.is_checked and is_same_ground:
        checks.forget_failures_like(later.checks.passed)
    progress = work.turn.progress if is_still_left else later.turn.progress
    work.turn = replace(later.turn, progress=progress, is_on_a_chore=work.turn.is_on_a_chore)
    work.is_kept = later.is_kept or (work.is_kept and not edited)
    work.is_handed_on &= not edited
    work.may_leave &= later.may_leave
    return work


def edited_by(event: Event) -> list[str]:
    is_edit = event.data.get("edited") and not event.data.get("failed")
    return [p for p in event.data.get("files", []) if is_edit and not _AGENTS_OWN.search(p)]


def is_in_a_side_worktree(work: Work, event: Event) -> bool:
    """A subagent's edits and checks on a branch of its own say nothing of this checkout."""
    branch, ours = event.data.get("branch"), work.changes.branch
    return bool(event.data.get("subagent") and branch and ours and branch != ours)


def is_real_work(event: Event) -> bool:
    if event.data.get("subagent"):
        return False
    return event.kind == "tool" or requests.ask_in(event.request) != Ask.NOTHING


def _follow_checkout(work: Work, event: Event) -> None:
    """Work stays on the branch where it was done, wherever the checkout goes next."""
    changes, branch = work.changes, event.data.get("branch", "")
    acts = event.data.get("edited") or (event.kind == "tool" and changes.is_handed_in)
    acts = acts or commands.starts_a_branch(commands.command_of(event))
    is_unplaced = not changes.files or (changes.branch in TRUNKS and event.kind == "tool")
    is_unplaced &= event.kind in ("tool", "reply")
    if event.data.get("subagent") and not changes.branch:
        return
    if branch not in ("", "HEAD") and (not changes.branch or acts or is_unplaced):
        changes.branch = branch
    if branch not in ("", "HEAD") and not event.data.get("subagent"):
        changes.left_for = branch * (branch != changes.branch)
    if branch in ("", changes.branch):
        changes.uncommitted = event.data.get("uncommitted", changes.uncommitted)


def _with_what_it_introduces(event: Event) -> str:
    """The prompt's request, plus the pasted text if it follows a colon ("Please fix this:")."""
    pasted = (p.text for p in event.passages if p.voice not in (Voice.USER, Voice.HARNESS))
    introduces = event.users_words.rstrip().endswith(":")
    return " ".join([event.request, *pasted])[:2_000] if introduces else event.request


def _add_prompt(work: Work, text: str, typed: str) -> None:
    ask = requests.ask_in(text)
    if ask != Ask.NOTHING:
        _begin_turn(work, text, ask, requests.as_goal(text))
        work.notes.add_decisions(_decisions_in(typed))
    work.turn.is_put_off |= work.has_begun and requests.puts_off(typed)


def _begin_turn(work: Work, text: str, ask: Ask, wording: str) -> None:
    if ask == Ask.NOTHING:
        return
    task, questions = work.task, work.turn.open_questions
    work.checks.count_turn(is_a_task=ask == Ask.TASK)
    # The goal was one exchange of a discussion, and now an option has been picked.
    is_choice = requests.picks_an_option(text) and bool(questions and task.follows)
    is_choice &= not (work.changes.files and requests.is_weighty(task.prompt))
    if not task.goal or is_choice or (ask == Ask.TASK and _replaces_goal(work, text)):
        task.replace_goal(text, ask, wording, work.last_words)
        if requests.changes_course(text):
            work.notes.plan, work.notes.next_steps = [], []
    elif ask == Ask.GO_ON and questions and not requests.says_carry_on(text):
        task.request = f"“{wording}”, in answer to: {questions[-1]}"
    elif ask != Ask.GO_ON and wording != task.goal:
        task.request = wording
    work.is_handed_on &= ask not in (Ask.TASK, Ask.GO_ON)
    if requests.reports_a_merge(text):
        work.checks.forget_failures_before_a_commit(all_of_them=True)
        work.turn, work.changes.is_handed_in = Turn(is_on_a_chore=True), True
    elif ask == Ask.CHORE:
        work.turn = Turn(UNANSWERED, work.turn.progress, is_on_a_chore=True)
    else:
        work.turn = Turn(UNANSWERED)
        work.checks.is_checked = work.changes.is_handed_in = False


def _replaces_goal(work: Work, request: str) -> bool:
    """Whether the goal is replaced, or the new request is a step towards it."""
    task, subject = work.task, requests.subject_of(request)
    is_vague = task.ask != Ask.TASK or not requests.subject_of(task.prompt or task.goal)
    if is_vague or requests.changes_course(request) or requests.is_a_plan(request):
        return True
    is_new = len(subject - requests.subject_of(task.goal)) > len(subject) * 0.7
    is_held = work.has_loose_ends and not work.is_only_words
    return is_new and requests.stands_alone(request) and bool(work.notes.state) and not is_held


def _add_interjection(work: Work, event: Event) -> None:
    """An answer to the agent's question, or an instruction given on refusing a call."""
    for said in event.passages:
        if said.about:
            work.notes.add_decisions([f"{one_line(said.about, 120)} {one_line(said.text, 120)}"])
        elif said.voice == Voice.USER:
            work.task.request = requests.as_goal(said.text)
            work.notes.add_decisions(_decisions_in(said.text))


def _decisions_in(typed: str) -> list[str]:
    return [one_line(s, 240) for s in short_sentences(typed) if requests.states_a_choice(s)]


def _add_tool(work: Work, event: Event) -> None:
    data, command, turn = event.data, commands.command_of(event), work.turn
    what = as_code(command) if 0 < len(command) < 200 else ", ".join(data.get("files", [])[:3])
    asked = work.task.request or work.task.goal
    turn.cut_off, turn.ends_in_git = "", commands.is_the_last_step(command, asked)
    outcome = " (it failed, or was refused)" if data.get("failed") else ""
    turn.last_action = f"Its last action: {data.get('tool') or 'a tool'} {what}".strip() + outcome
    if edited := edited_by(event):
        work.changes.add_files(edited)
        work.checks.note_edit()
        turn.is_on_a_chore, turn.progress, turn.has_edited = False, Progress.UNSAID, True
        work.checks.is_checked = work.changes.is_handed_in = False
        work.is_kept = work.is_handed_on = False
    if "plan" in data and not data.get("subagent"):
        work.notes.add_plan(data["plan"])
        turn.plan_is_fresh = True
    if failure := commands.failure_in(event):
        work.checks.add_failure(failure)
    elif command and commands.is_known_to_pass(event):
        _add_success(work, command)
    if command and not commands.hands_in(command) and commands.shows_a_commit(event):
        _add_success(work, "git commit")
    turn.ends_on_a_pass = not failure and commands.is_check(command) and work.checks.is_checked


def _add_success(work: Work, command: str) -> None:
    work.checks.settle_with(command)
    work.checks.is_checked |= bool(work.changes.files) and commands.is_check(command)
    if commands.hands_in(command):
        work.changes.is_handed_in = True
        is_merged = commands.merges(command)
        work.checks.forget_failures_before_a_commit(all_of_them=is_merged)
        if is_merged or work.turn.progress == Progress.ABOUT_TO:
            work.turn.progress = Progress.UNSAID


def _add_cut(work: Work, said: Reply, cause: str) -> None:
    """The turn has ended with no reply. What was said on the way claims nothing as done."""
    notes, turn = work.notes, work.turn
    has_acted = turn.last_action not in ("", UNANSWERED)
    turn.cut_off = cause or ENDED * has_acted if turn.last_action else ""
    if work.has_begun and not said.is_courtesy:
        notes.add_lessons(said.findings, said.dead_ends)
        notes.add_decisions(said.decisions)
        notes.state, notes.next_steps, turn.has_spoken = said.latest_news, [], True
        work.task.explain_goal(said.opening)


def _add_reply(work: Work, reply: Reply) -> None:
    task, notes, checks, turn = work.task, work.notes, work.checks, work.turn
    was_at_work = turn.last_action or turn.progress == Progress.ABOUT_TO
    turn.last_action = turn.cut_off = ""
    if reply.is_courtesy or not work.has_begun:
        return
    if turn.is_on_a_chore and turn.progress == Progress.UNDER_WAY:
        return  # A commit of what there is so far finishes nothing.
    notes.add_lessons(reply.findings, reply.dead_ends)
    is_under_way = reply.progress == Progress.UNDER_WAY
    is_small_talk = reply.is_an_aside if is_under_way else len(reply.text) < 200
    if not was_at_work and notes.state and is_small_talk:
        return
    task.opening_reply = task.opening_reply or reply.opening
    task.explain_goal(reply.opening)
    notes.add_decisions(reply.decisions)
    turn.progress, turn.open_questions, turn.offer = reply.progress, reply.questions, reply.offer
    turn.is_reported = reply.is_a_report
    if is_under_way and work.changes.is_handed_in and not reply.says_plainly_what_is_left:
        turn.progress = Progress.UNSAID
    if reply.says_checks_pass and turn.progress == Progress.DONE:
        checks.forget_failures()
    elif turn.progress == Progress.DONE and checks.is_checked:
        checks.forget_failures_like(checks.passed)
    if reply.says_checks_pass or not (reply.is_an_aside and len(reply.text) < 120 and notes.state):
        notes.state, notes.next_steps, turn.has_spoken = reply.state, reply.next_steps, True
