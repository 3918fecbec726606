"""Whether what a session is asked, and what it edits, belong to a piece of unfinished work."""

from handoffs.tracking.work import Work
from mori_common.language import requests
from mori_common.language.keywords import TRUNKS, keywords, place_words
from mori_common.language.requests import Ask

# Shares of a request's words that are found in the work.
_LIKELY, _CERTAIN = 0.4, 0.75
_ANY_TASK = set(keywords("add fix make get write update implement passing pass green work working"))


def closeness(request: str, work: Work) -> float:
    """How well a request's words match the work, from 0 to 1. The goal's words count most."""
    subject = requests.subject_of(request) - _ANY_TASK
    if not subject:
        return 0
    tests = [
        " ".join(["failing tests", e["command"], *e.get("tests", [])]) for e in work.checks.failing
    ]
    heart = [work.task.goal, work.task.request, *work.notes.next_steps, *work.notes.plan, *tests]
    heart.append(place_words(work.changes.branch, work.changes.files[::-1]))
    details = [
        work.task.follows,
        work.notes.state,
        *work.notes.findings,
        *work.turn.open_questions,
        *work.changes.files,
    ]
    central, known = (set(keywords(" ".join(texts))) for texts in (heart, heart + details))
    return (len(subject & central) + len(subject & known)) / (2 * len(subject))


def is_elsewhere(branch: str, work: Work) -> bool:
    """Whether `branch` is another feature branch. From the trunk, a session may go anywhere."""
    return bool(work.changes.branch) and branch not in ("", "HEAD", work.changes.branch, *TRUNKS)


def asks_for(request: str, branch: str, work: Work) -> bool:
    """Whether the request seems to be for this work: enough to tell the session of it."""
    near = closeness(request, work)
    if requests.says_carry_on(request):
        return near > 0 or not requests.subject_of(request)
    is_here = not branch or not work.changes.branch or branch == work.changes.branch
    return requests.ask_in(request) == Ask.TASK and near >= _LIKELY * (1 if is_here else 1.5)


def carries_on(later: Work, work: Work) -> bool:
    """Whether a session that is doing `later` has taken this work up.

    Taking it wrongly loses it, so a likeness of words must be borne out by an edit.
    """
    prompt, branch = later.task.prompt, work.changes.branch
    # After a task of its own, "yes" or "continue" means that one.
    before = later.task.follows
    is_first = not requests.subject_of(before) or closeness(before, work) >= _LIKELY
    if asks_for(prompt, later.changes.branch, work):
        is_named = is_first or closeness(prompt, work) >= _LIKELY
        if (requests.resumes(prompt) and is_named) or closeness(prompt, work) >= _CERTAIN:
            return True
        place = set(keywords(place_words(branch, work.changes.files)))
        names_it = requests.subject_of(prompt) & place
        if shares_files(later, work) or (names_it and later.changes.files):
            return True
    if on_different_branches(later, work):
        return branch in TRUNKS and shares_files(later, work) and closeness(prompt, work) > 0
    if later.task.ask in (Ask.GO_ON, Ask.CHORE):  # Nothing else has been named for it to mean.
        is_bare = not requests.subject_of(prompt) and later.task.ask == Ask.GO_ON
        return (is_first and (is_bare or later.changes.is_handed_in)) or shares_files(later, work)
    is_another = is_unrelated(prompt, work) and requests.stands_alone(prompt)
    return shares_files(later, work) and not is_another


def is_unrelated(request: str, work: Work) -> bool:
    return len(requests.subject_of(request) - _ANY_TASK) >= 2 and not closeness(request, work)


def on_different_branches(one: Work, other: Work) -> bool:
    ours, theirs = one.changes.branch, other.changes.branch
    return bool(ours and theirs) and ours != theirs


def shares_files(one: Work, other: Work) -> bool:
    return not set(one.changes.files).isdisjoint(other.changes.files)
