"""Whether what a session is asked, and what it edits, belong to a piece of unfinished work."""

from handoffs.handoff.folding import Work
from handoffs.handoff.reading import requests
from handoffs.handoff.reading.requests import Ask
from mori_client.common.keywords import TRUNKS, keywords, place_words

_ENOUGH = 0.4  # Of a request's words, found in the work.


def closeness(request: str, work: Work) -> float:
    """From 0 to 1. A word of the goal counts for more than one of the details."""
    subject = requests.subject_of(request)
    if not subject:
        return 0
    tests = [
        " ".join(["failing tests", e["command"], *e.get("tests", [])]) for e in work.failing_checks
    ]
    heart = [work.goal, work.request, *work.next_steps, *work.plan, *tests]
    heart.append(place_words(work.branch, work.files[::-1]))
    details = [work.follows, work.state, *work.findings, *work.open_questions, *work.files]
    central, known = (set(keywords(" ".join(texts))) for texts in (heart, heart + details))
    return (len(subject & central) + len(subject & known)) / (2 * len(subject))


def is_elsewhere(branch: str, work: Work) -> bool:
    """Each is on a branch of its own. From the trunk, a session may yet go anywhere."""
    return bool(work.branch) and branch not in ("", "HEAD", work.branch, *TRUNKS)


def asks_for(request: str, branch: str, work: Work) -> bool:
    """Whether the request is to get on with this work."""
    ask, near = requests.ask_in(request), closeness(request, work)
    is_here = not branch or not work.branch or branch == work.branch
    if requests.says_carry_on(request):
        return near > 0 or (not requests.subject_of(request) and not is_elsewhere(branch, work))
    if ask != Ask.TASK:
        return False
    is_own_branch = branch == work.branch and branch not in ("", *TRUNKS)
    return near >= (_ENOUGH / 2 if is_own_branch else _ENOUGH if is_here else _ENOUGH * 1.5)


def carries_on(later: Work, work: Work) -> bool:
    """Whether a session that is doing `later` has taken this work up."""
    if asks_for(later.prompt, later.branch, work):
        return True
    if later.branch and work.branch and later.branch != work.branch:
        return False
    if later.ask in (Ask.GO_ON, Ask.CHORE):  # Nothing else has been named for it to mean.
        is_bare = not requests.subject_of(later.prompt) and later.ask == Ask.GO_ON
        # After another exchange, "yes" answers that one.
        is_first = not requests.subject_of(later.follows) or closeness(later.follows, work) > 0
        return (is_first and (is_bare or later.is_handed_in)) or shares_files(later, work)
    return shares_files(later, work) and not is_unrelated(later.prompt, work)


def is_unrelated(request: str, work: Work) -> bool:
    return requests.stands_alone(request) and not closeness(request, work)


def shares_files(one: Work, other: Work) -> bool:
    return not set(one.files).isdisjoint(other.files)
