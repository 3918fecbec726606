"""The few sentences among a user's words that may outlast their task."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from dreaming.findings import Finding, Priority, Segment
from dreaming.judge.scoring import Setting, chances
from governance.models.review import ASKED_FOR
from governance.review.leads import LEANS_ON_CONTEXT, STATES_A_FACT
from memories.canon.wording import NO_REASON
from mori_common.language.cues import PASSING, WORDS, cues_in, is_question, spoken, type_of
from mori_common.language.foreign_cues import ANNOUNCES
from mori_common.language.phrasing import core_of, goes_on, may_explain, stands_alone
from mori_common.language.preferences import is_personal
from mori_common.language.sentences import length_in_words, sentences, short_sentences
from mori_common.language.titles import anchors_in, reason_in, rule_in, statement_of, title_of
from mori_common.language.voices import Voice
from mori_common.redaction.private_tags import PLACEHOLDER

LEAD_THRESHOLD = 0.1  # Below this probability, a sentence is not even kept as a lead.
_LONG_PROMPT = 9  # Sentences.
_JUST_BEFORE = 10  # Segments.
_FOR_A_RULE_FILE = 0.8  # The minimum probability of what a user asks to add to a rule file.
_ANNOUNCED = 0.65  # The minimum probability of an "always…" or "never…" sentence.
_DECIDED = 0.5  # The minimum probability of a decision with its reason.
_MAX_FINDINGS = 4
_LISTED = 6  # Sentences after a colon.
_LONGEST_EXAMPLE = 600
_SURE = 0.8  # A prompt's best sentence may be proposed, and others only if they are this sure.

_REMEMBER = re.compile(
    r"(?i)(?:^|[,;:.!-] |\band )(?:(?:ok|okay|also|and|but|so|oh|btw|just|now|please|pls|always"
    r"|you should|i want you to|i need you to|(?:can|could|would) you)\W{1,4}){0,5}"
    r"(?:remember|recuerda)(?: (?:that|que)\b[,:]?| this(?: for [\w ]{1,30})?[:,]|[:,]"
    r"| (?=we |to (?:always|never) )| (?:this|that)(?: for [\w ]{1,30})?\W*$)"
    r"\s*(?:to (?=always|never))?"
)
_INDENTED_ASKING = re.compile(r"(?im)^[ \t]+(?=(?:please )?remember\b)")
_RECALLS = re.compile(r"(?i)i (?!want|need)")  # "I looked, and remember that it was broken."
_CODE_BLOCK = re.compile(r"(?s)\s*(```.*?```)")
_SHOWS = re.compile(r"(?i)(?: (?:this|these)(?: \w+)?)?:$")
_POLITE = re.compile(r"(?i)\b(?:can|could|would) you\b")
_CHOOSES = re.compile(rf"(?:{WORDS['choice']})\b")
_HOLDS = re.compile(
    r"(?i)^(?!if |when )(?:\S+ ){1,12}(?:is|are|gets?|stays?|lives?|runs|go(?:es)?|needs|requires"
    r"|uses|keeps?|must|es|son|está|están) (?!not \w+ing\b|\w+ing\b)"
    r"|^(?:\S+ ){0,2}(?<!if )we (?!need|want|have|had|should|can|are|were|just|did|will)\w+ "
)
_BECAUSE = re.compile(r"(?i)\b(?:because|porque)\b")
_NEEDS_THE_MOMENT = re.compile(r"(?i)\b(?:let['’]?s|(?:can|could|would) (?:you|we))\b")
_SAID_BY_THE_USER = "said by the user"  # On every remark, so tuning can shift them all.
_NO_FACT = {*PASSING, "order", "personal", "pointing", "chat", "short"}
_ANNOUNCES = {"always, as an order", "you should always", "we always", ANNOUNCES}
_FROM_NOW_ON = re.compile(r"(?i)(?:from (?:now|here) on|going forward|a partir de ahora)\b")


@dataclass(frozen=True)
class Remark:
    sentence: str  # As it was typed.
    core: str  # What it states.
    chance: float

    @cached_property
    def signals(self) -> frozenset[str]:
        """The features from which tuning learns what a project's reviewers approve."""
        return cues_in(self.core) | {_SAID_BY_THE_USER}

    @property
    def only_tells(self) -> bool:
        """It asks for nothing, and is about neither the speaker nor the moment."""
        return not self.signals & _NO_FACT


def turns_in(
    earlier: Sequence[Segment], new: Sequence[Segment]
) -> Iterator[tuple[Segment, Setting]]:
    """The user's words among the new segments, each with what the judge should know of its turn."""
    everything, has_spoken = [*earlier, *new], False
    for place, segment in enumerate(everything):
        if segment.voice == Voice.USER and place >= len(earlier):
            length = len(short_sentences(segment.text)) or 1
            edited = any(s.edited for s in everything[max(place - _JUST_BEFORE, 0) : place])
            yield segment, Setting(length, not has_spoken, edited)
        has_spoken |= segment.voice == Voice.USER


def read_remarks(text: str, setting: Setting) -> list[Remark]:
    said, remarks = short_sentences(text), []
    for sentence, chance in zip(said, chances(said, setting), strict=True):
        core, is_for_rules = core_of(sentence)
        remark = Remark(sentence, core, chance if length_in_words(core) > 2 else 0)
        if is_for_rules and len(core.split()) > 3:
            remark = replace(remark, chance=max(chance, _FOR_A_RULE_FILE))
        elif remark.chance and len(said) < _LONG_PROMPT and _announces_a_rule(remark):
            remark = replace(remark, chance=max(chance, _ANNOUNCED))
        remarks.append(remark)
    return remarks


def only_states_a_fact(remarks: Sequence[Remark]) -> bool:
    """Whether a prompt is just one fact. The judge underrates facts, but this was deliberate."""
    return len(remarks) == 1 and remarks[0].only_tells and bool(_HOLDS.search(remarks[0].core))


def _announces_a_rule(remark: Remark) -> bool:
    is_announced = remark.signals & _ANNOUNCES or _FROM_NOW_ON.match(remark.core)
    return bool(is_announced) and not remark.signals & PASSING


def asks_to_remember(segment: Segment) -> bool:
    return any(_asked_to_remember(segment, ()))


def findings_in_prompt(
    segment: Segment, setting: Setting, files: Sequence[tuple[str, str]]
) -> list[Finding]:
    """`files` are (path, content), as tools showed them: they tell where a symbol lives."""
    insisted = list(_asked_to_remember(segment, files))
    taken = " ".join(quote for finding in insisted for quote in finding.quotes)
    remarks, found = read_remarks(segment.text, setting), list[Finding]()
    is_a_fact = only_states_a_fact(remarks)
    for position in sorted(range(len(remarks)), key=lambda place: -remarks[place].chance):
        remark = remarks[position]
        if len(found) == _MAX_FINDINGS or remark.sentence in taken:
            continue
        if not (is_a_fact or _may_last(remark)) or is_personal(remark.sentence):
            continue
        finding = _judged(segment, remarks, position, files)
        finding = replace(finding, signals=[*finding.signals, *[STATES_A_FACT] * is_a_fact])
        if found and finding.priority is Priority.BY_WORTH and finding.confidence < _SURE:
            finding = replace(finding, priority=Priority.LEAD)
        found.append(finding)
        taken += " ".join(finding.quotes)
    return [*insisted, *found]


def _may_last(remark: Remark) -> bool:
    return remark.chance >= LEAD_THRESHOLD or _is_a_decision_with_its_reason(remark, remark.core)


def _judged(
    segment: Segment, remarks: list[Remark], position: int, files: Sequence[tuple[str, str]]
) -> Finding:
    remark = remarks[position]
    parts = [remark]
    if position and not stands_alone(remark.core) and _explains(remarks[position - 1]):
        parts.insert(0, remarks[position - 1])
    following = remarks[position + 1 : position + 2]
    if remark.core.endswith(":"):  # What it introduces is the point.
        listed = segment.text.partition(remark.sentence)[2].strip().partition("\n\n")[0]
        parts += [r for r in remarks[position + 1 :][:_LISTED] if r.sentence in listed]
    elif following and _gives_its_reason(remark, following[0], segment.text, len(remarks)):
        parts += following
    statement = " ".join(_ended(part.core) for part in parts)
    if segment.about.endswith("?") and not stands_alone(statement):
        statement = f"{segment.about} {statement}"
    priority, own = Priority.BY_WORTH, set(remark.signals)
    example = _example_for(parts[-1], segment)
    is_whole = stands_alone(_SHOWS.sub("", statement) if example else statement)
    if not is_whole or "question" in own or PLACEHOLDER in statement:
        priority = Priority.LEAD
        own.add(LEANS_ON_CONTEXT)
    elif _is_a_decision_with_its_reason(remark, statement):
        priority = Priority.PROPOSAL
    finding = worded(statement, segment.quotes_of([part.sentence for part in parts]), files, own)
    return replace(
        finding,
        body=f"{finding.body}\n\n{example}".strip(),
        confidence=max(remark.chance, _DECIDED * (priority is Priority.PROPOSAL)),
        signals=sorted(own),
        priority=priority,
        calibrated=True,
    )


def _example_for(remark: Remark, segment: Segment) -> str:
    """The pasted example as a code block, if this sentence introduces it and it is short."""
    example = segment.example
    if not (0 < len(example) <= _LONGEST_EXAMPLE and segment.text.endswith(remark.sentence)):
        return ""
    return example if example.startswith("```") else f"```\n{example}\n```"


def _is_a_decision_with_its_reason(remark: Remark, statement: str) -> bool:
    own = remark.signals
    if own & PASSING:
        return False
    if "we decided" in own or _CHOOSES.match(spoken(remark.core)):
        return "reason" in own or bool(reason_in(statement))
    return "our practice" in own and bool(_BECAUSE.search(statement))


def _gives_its_reason(remark: Remark, following: Remark, text: str, sentence_count: int) -> bool:
    is_adjacent = f"{remark.sentence} {following.sentence}" in text
    is_all_else = sentence_count == 2 and stands_alone(following.core)
    is_linked = is_adjacent and (goes_on(following.core) or is_all_else)
    return is_linked and _explains(following) and following.chance < _SURE


def _explains(remark: Remark) -> bool:
    is_a_wish = re.search(r"(?i)\bi(?: \w+)? (?:want|need)|^if\b", remark.core)
    is_a_wish = is_a_wish or _NEEDS_THE_MOMENT.search(remark.core)
    return may_explain(remark.signals) and not (is_a_wish or PLACEHOLDER in remark.sentence)


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith((".", "!", "?", ":", "。", "！")) else f"{sentence}."


def _asked_to_remember(segment: Segment, files: Sequence[tuple[str, str]]) -> Iterator[Finding]:
    said = sentences(_INDENTED_ASKING.sub("", segment.text))
    if segment.about.endswith("remember"):  # The slash command.
        yield replace(worded(segment.text, [segment.text], files), priority=Priority.INSISTED)
        return
    for position, sentence in enumerate(said):
        asking = _REMEMBER.search(sentence)
        if not asking or (is_question(sentence) and not _POLITE.search(asking[0])):
            continue
        if asking[0].lower().startswith("and ") and _RECALLS.match(sentence):
            continue
        quoted, statement = [sentence], sentence[asking.end() :].rstrip("?")
        if code := _CODE_BLOCK.match(segment.text.partition(sentence)[2]):
            statement = f"{statement}\n\n{code[1]}"
        elif not statement.strip(" .!") and sentence.endswith(":"):  # What follows is the point.
            quoted += said[position + 1 :][:10]
            statement = " ".join(map(_ended, quoted[1:]))
        elif not statement.strip(" .!") or not stands_alone(statement):
            before = sentence[: asking.start()]
            quoted[:0] = [] if before else said[max(position - 1, 0) : position]
            subject = before or " ".join(quoted[:-1])
            statement = f"{_ended(subject)} {statement.lstrip('.!')}" if subject else statement
        if statement.replace(PLACEHOLDER, "").strip(" .!"):
            finding = worded(statement.strip(), segment.quotes_of(quoted), files)
            yield replace(finding, priority=Priority.INSISTED)


def worded(
    statement: str,
    quotes: list[str],
    files: Sequence[tuple[str, str]] = (),
    cues: Set[str] | None = None,
) -> Finding:
    """A title, a reason and a type, from the statement's own words."""
    first, *rest = sentences(statement) or [statement]
    title = rule_in(statement) or title_of(first)
    return Finding(
        title=title if stands_alone(title) else title_of(statement),
        reason=reason_in(first) or " ".join(rest)[:400] or NO_REASON,
        body=statement_of(statement) if "\n" not in statement.strip() else statement.strip(),
        type=type_of(cues or cues_in(statement)),
        quotes=quotes,
        anchors=anchors_in(statement, files),
        confidence=ASKED_FOR,
    )
