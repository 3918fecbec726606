"""Whether what a session is asked, and what it edits, belong to a piece of unfinished work."""

from handoffs.handoff.folding import Work
from handoffs.handoff.reading import requests
from handoffs.handoff.reading.requests import Ask
from mori_client.common.keywords import TRUNKS, keywords, place_words

# Shares of a request's words that are found in the work.
_LIKELY, _CERTAIN = 0.4, 0.75
_ANY_TASK = set(keywords("add fix make get write update implement passing pass green work working"))


def closeness(request: str, work: Work) -> float:
    """From 0 to 1. A word of the goal counts for more than one of the details."""
    subject = requests.subject_of(request) - _ANY_TASK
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
    """Whether the request seems to be for this work: enough to tell the session of it."""
    near = closeness(request, work)
    if requests.says_carry_on(request):
        return near > 0 or not requests.subject_of(request)
    is_here = not branch or not work.branch or branch == work.branch
    return requests.ask_in(request) == Ask.TASK and near >= _LIKELY * (1 if is_here else 1.5)


def carries_on(later: Work, work: Work) -> bool:
    """Whether a session that is doing `later` has taken this work up.

    Taking it wrongly loses it, so a likeness of words must be borne out by an edit.
    """
    prompt = later.prompt
    if asks_for(prompt, later.branch, work):
        if requests.resumes(prompt) or closeness(prompt, work) >= _CERTAIN:
            return True
        names_it = requests.subject_of(prompt) & set(keywords(place_words(work.branch, work.files)))
        if shares_files(later, work) or (names_it and later.files):
            return True
    if later.branch and work.branch and later.branch != work.branch:
        return work.branch in TRUNKS and shares_files(later, work) and closeness(prompt, work) > 0
    if later.ask in (Ask.GO_ON, Ask.CHORE):  # Nothing else has been named for it to mean.
        is_bare = not requests.subject_of(prompt) and later.ask == Ask.GO_ON
        # After another exchange, "yes" answers that one.
        is_first = not requests.subject_of(later.follows) or closeness(later.follows, work) > 0
        return (is_first and (is_bare or later.is_handed_in)) or shares_files(later, work)
    is_another = is_unrelated(prompt, work) and requests.stands_alone(prompt)
    return shares_files(later, work) and not is_another


def is_unrelated(request: str, work: Work) -> bool:
    return len(requests.subject_of(request) - _ANY_TASK) >= 2 and not closeness(request, work)


def shares_files(one: Work, other: Work) -> bool:
    return not set(one.files).isdisjoint(other.files)
