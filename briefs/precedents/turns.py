"""The turns of a session that settle something: a correction, a decision or a diagnosis."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from governance.review.tuning import THRESHOLD
from ingest.models import Event
from mori_common.language.cues import PASSING, WEIGHTS, cues_in, is_question
from mori_common.language.replies import Reply
from mori_common.language.requests import Ask, as_goal, ask_in, is_weighty, stands_alone
from mori_common.language.reversals import speaks_of_a_reversal
from mori_common.language.sentences import short_sentences
from mori_common.language.voices import Voice

_RULES = {*WEIGHTS, "choice", "warning", "universal", "obligation", "contrast", "reason"}
_OBJECTS = re.compile(
    r"(?i)^\W*(?:no|nope|nah|not|almost|wait|actually|but|stop|wrong|that['’]?s (?:not|wrong))\b"
    r"|\b(?:don['’]?t|do not|instead|only|exactly|except)\b"
)
_CONCLUDES = re.compile(
    r"(?im)^\W*(?:(?:full |quick )?recap|final\w*|settled|agreed|understood|got it|decision"
    r"|you['’]?re (?:absolutely )?right|good catch|to be (?:explicit|clear)|amend\w+)\b"
)
_SUMS_UP = re.compile(
    r"(?i)\brecap\b|^\W*(?:final\w*|settled|agreed|understood|got it|amend\w+"
    r"|to be (?:explicit|clear))\b"
)
_A_DISCUSSION = 3  # Turns.
_FEWEST_WORDS = 8  # Of a turn, or it cannot be understood by itself.


@dataclass
class Turn:
    """A person's words, and what the agent last said before they spoke again."""

    opening: Event
    said: str
    subject: str  # The request that set out the work which this turn is a part of.
    is_first: bool
    answer: str = ""
    chance: float = 0  # That any of the person's words last, once the judge has read them.
    edited: list[str] = field(default_factory=list)
    objected_to: list[str] = field(default_factory=list)  # The files edited just before.

    @cached_property
    def rules(self) -> bool:
        """Whether the person corrects or decides. A first prompt only sets a task."""
        stated = [s for s in short_sentences(self.said) if not is_question(s)]
        firm = [s for s in stated if not cues_in(s) & {*PASSING, "short"}]
        if self.is_first:
            return any(cues_in(s) & WEIGHTS.keys() or speaks_of_a_reversal(s) for s in firm)
        return any(cues_in(sentence) & _RULES or _OBJECTS.search(sentence) for sentence in firm)

    @cached_property
    def concludes(self) -> bool:
        """Whether the agent names a cause, a choice or a dead end, or restates what was agreed."""
        reply = Reply(self.answer)
        found = reply.findings or reply.decisions or reply.dead_ends
        return bool(found or _CONCLUDES.search(self.answer[:600]))


def sums_up(answer: str) -> bool:
    return bool(_SUMS_UP.search(answer[:600]))


def turns_of(events: Sequence[Event], subject: str = "") -> list[Turn]:
    """With a `subject`, the events go on from earlier ones."""
    turns: list[Turn] = []
    has_begun = bool(subject)
    for event in events:
        if event.data.get("subagent") and not event.data.get("edited"):
            continue
        if said := event.users_words or event.request:
            if not subject or (is_weighty(said) and stands_alone(said) and _is_new_work(turns)):
                subject = as_goal(said) if ask_in(said) is not Ask.NOTHING else subject
            before = turns[-1].edited if turns else []
            turns.append(Turn(event, event.users_words, subject, not has_begun, objected_to=before))
            has_begun = True
        elif turns and event.data.get("edited") and not event.data.get("failed"):
            turns[-1].edited += event.data.get("files", [])
        elif turns and event.kind == Event.Kind.REPLY:
            _hear(turns[-1], event)
    return turns


def _is_new_work(turns: Sequence[Turn]) -> bool:
    """Until something has been edited, a new request is still part of the discussion."""
    return any(turn.edited for turn in turns if turn.subject == turns[-1].subject)


def _hear(turn: Turn, event: Event) -> None:
    text = "\n".join(passage.text for passage in event.passages if passage.voice == Voice.AGENT)
    reply = Reply(text)
    if not (reply.is_an_aside or (reply.is_courtesy and len(text) < 60)):
        turn.answer = text


def settling(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Also the last word on each subject that was ruled on or discussed, since it sums that up."""
    full = [t for t in turns if len(f"{t.said} {t.answer}".split()) >= _FEWEST_WORDS]
    last = {turn.subject: turn for turn in full if ask_in(turn.said) is not Ask.CHORE}
    weight = Counter[str]()
    for turn in full:
        weight[turn.subject] += _A_DISCUSSION if turn.rules else 1
        sums_up = last.get(turn.subject) is turn and weight[turn.subject] >= _A_DISCUSSION
        if turn.rules or turn.concludes or sums_up or turn.chance >= THRESHOLD:
            yield turn
