"""What an agent's reply says of the work: how far it is, what was found, and what is left."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from mori_common.language.sentences import sentences
from mori_common.text import one_line

STATE_CHARACTERS = 1_200
_READ = 12_000  # Characters of a reply.


class Progress(StrEnum):
    UNSAID = ""
    DONE = "done"
    UNDER_WAY = "under way"  # It names something that is left.
    ABOUT_TO = "about to"  # It says what it will do next in this turn.
    UNDECIDED = "undecided"  # It waits for the user to choose.


_COURTESY = re.compile(
    r"(?i)\W*(?:you'?re (?:very )?welcome|(?:no|not a) (?:problem|worries)|any ?time|my pleasure"
    r"|(?:happy|glad) (?:to|I could|it)|have a (?:good|great|nice|lovely)|enjoy|see you|talk "
    r"|(?:good ?)?bye|good (?:night|luck)|take care|cheers|thanks|thank you|sounds good|understood"
    r"|got it|will do|(?:just )?(?:let me know|ping me|shout)|feel free|anything else|is there any"
    r"|I'?ll be here|no response"
    r"|(?:ok|okay|sure|great|perfect|good|excellent|alright|noted|all set)\W*$)"
)
_FAREWELL = re.compile(
    r"(?i)you'?re (?:very )?welcome|any ?time|my pleasure|(?:happy|glad) (?:to|I could) help"
    r"|have a (?:good|great|nice|lovely)|enjoy|see you|\bbye\b|good night|take care|be here"
)
_NEWS = re.compile(r"(?i)\b(?:but|still|fail\w*|working|works|errors?|next step|because)\b")
_INTENT = re.compile(
    r"(?i)(?:^|[,—–-] )\W*(?:(?:now|next|first|then|so),? )?(?:let me(?! know)|let'?s|I'?ll(?! be)"
    r"|I will|I'?m going to|I need to)\b"
    r"|^now (?:\w+ing|for|to|on|add|update|run|fix|check|verify|test|remove|create|write|commit)\b"
    r"|^(?:running|checking|starting|waiting|looking (?:at|for|into)|working on)\b"
)
_DONE = re.compile(
    r"(?im)(?:^|[.!:—–-] )[\W\d]{0,8}(?:(?:I|we)(?:'ve| have)? |all |both )?(?:successfully )?"
    r"(?:done|fixed|complete[d]?|finished|implemented|committed|pushed|merged|resolved|addressed"
    r"|added|created|updated|removed|deleted|renamed|replaced|changed|corrected|reverted"
    r"|refactored|simplified|moved|wrote|rebased|replied|posted|clean|green|set)\b"
    r"|\b(?:is|are|been|now|all) (?:now |all |fully )?(?:done|fixed|complete[d]?|finished|resolved"
    r"|implemented|addressed|committed|pushed|merged|added|removed|updated|deleted|in place)\b"
    r"|\b(?:done|fixed|complete|successfully)[.!]|\bPR (?:is )?(?:created|opened|up)\b"
    r"|\bnow works?\b|\b(?:works?|working|supported) now\b"
    r"|\balready (?:in place|done|fixed|handled|there)|\b(?:fix|change|PR) is ready"
    r"|^[\w ]{3,30}(?<!not)(?<!be) (?:updated|created|written|posted|cleaned up)\b"
    r"|\balready (?:committed|saved)|here'?s the (?:corrected|updated|fixed)"
    r"|summary of (?:the |all |what )|here'?s what (?:I|was|we|changed)"
)
_PASSING = re.compile(
    r"(?i)\b(?:tests?|checks?|suite|everything|all(?: \d+)?|lint\w*|build|ci)\b[^.\n]{0,30}?"
    r"(?<!not )(?<!n't )\b(?:pass(?:es|ed|ing)?|green|clean)\b"
)
_PHASE = re.compile(r"\b(?:proceed|move on|continue) (?:to|with) (?:phase|step|part|task) \d", re.I)
_LEFT = re.compile(
    r"(?i)\b(?:still (?:fail|need|broken|red|open|missing|to (?:do|be)|ha(?:s|ve) to|doesn't|not )"
    r"|(?:is|are) (?:still )?failing|remains? to be|not (?:yet|done|finished|started)\b|unfinished"
    r"|(?:haven't|hasn't|have not|has not|isn't|aren't|not) [^.\n]{0,40}\byet\b|left to do"
    r"|half[- ]?(?:done|way)|(?:is|are|still) in progress|part(?:ly|ially) (?:done|fixed)"
    r"|next,? I(?:'ll| will)|the next step is|(?:I'm|I am) (?:blocked|stuck)|ran out of"
    r"|(?:I )?(?:couldn't|could not|wasn't able to|was unable to) (?:get|fix|finish|make))"
    r"|^.{0,80}\bbut\b[^.\n]{0,60}\b(?:fails?|failing|broken|errors? out|crash\w*)\b"
    r"|\b[1-9]\d* (?:\w+ )?tests? (?:still )?fail\b|\b(?:are|is|comes?) next\b|\bremains?[.!]"
    r"|\b(?:I|we) (?:haven't|have not) (?:\w+ed|done|run|written|begun|built|got)\b"
    rf"|{_PHASE.pattern}|\b(?:остал[оиа]сь|ещ[её] не|noch nicht|fehl(?:t|en) noch"
    r"|ainda não|faltam?|todavía no|aún no)\b"
    r"|还(?:没|需要|差|未)|尚未|まだ.{0,20}(?:ません|ない)|残って"
    r"|\bbefore I can\b|; [\w ]{3,40} (?:is|are) not\."
    r"|\bstill (?:return|throw|crash|rais|give|time|hang|leak|break|wrong|don't|isn't|off\b)"
    r"|^[^,]{0,40}\b(?:don't|doesn't|do not|does not) work\b|\b(?:step|part) (\d+) of (?!\1)\d"
    r"|^\W*(?:I(?:'ve| have)? )?(?:stopp(?:ed|ing)|paus(?:ed|ing)|started|began|begun|WIP)\b"
)
_NEXT = re.compile(
    r"(?i)^\W*(?:next(?: steps?| up)?|to-?do|remaining(?: work| tasks| steps)?|what'?s left"
    r"|still (?:to do|needed|open)|left(?: to do)?|siguientes? pasos?|pendiente)"
    r"[*_]*(?:[:,][*_]*\s*|\s*$)"
)
# "**Not yet configured**: shows a prompt" names a case that the finished code handles.
_CASE_LABEL = re.compile(r"(?i)^\W*\*\*(?![^*]*(?:done|implement|test|writ|start|fail))[^*]+\*\*:")
_FOR_THE_USER = re.compile(r"(?i)\b(?:review|merge|push|commit|deploy|open a PR)")
_ITEM = re.compile(r"^\s*(?:[-*+•]|\d{1,2}[.)])\s+")
_CHOOSE = re.compile(
    r"(?i)\b(?:which\b|do you prefer|would you prefer|your preference|how (?:would|do) you"
    r"|ready to (?:continue|proceed|start|move)|(?:I|we|to) (?:continue|proceed|go ahead)"
    r"|does (?:this|that) (?:\w+ )?(?:look|sound|work|match))"
)
_OFFER = re.compile(
    r"(?i)^\W*(?:(?:do you )?want me to|would you like (?:me )?to|sh(?:all|ould) (?:I|we)) (.+)\?"
)
_CHOICE = re.compile(
    r"(?i)\b(?:I|we)(?:'ve| have)? (?:decided|chose|chosen|went with|opted|settled on)\b|^decision:"
)
_FINDING = re.compile(
    r"(?i)\broot cause\b(?:\W{0,3}:| (?:is|was)\b)|\b(?:is|was|are) caused by\b"
    r"|\bthe (?:real |actual |underlying )?(?:cause|culprit) (?:is|was)\b|\bturn(?:s|ed) out\b"
    r"|\bthe (?:real |actual |underlying )?(?:bug|problem|issue) (?:is|was)(?: that| in|:)"
    r"|\b(?:fails?|failing|happens?|breaks?) because\b|^\W*(?:cause|finding|found it)\W{0,3}:"
)
_CAUSE_HEADING = re.compile(r"(?im)^[#* ]*(root cause)[*: ]*\n+(?=[\w`*])")
_DEAD_END = re.compile(
    r"(?i)\b(?:I|we)(?:'ve| have)? (?:first |also )?(?:tried|attempted|abandoned|gave up on"
    r"|backed out|ruled out)\b|^\W*(?:tried|abandoned|ruled out)\b|\bdead end\b"
    r"|\b(?:didn't|did not) (?:work|help)\b|\bso I (?:reverted|dropped|undid)\b"
    r"|\b(?:approach|attempt|idea) (?:failed|was abandoned|(?:won't|doesn't|does not) work)\b"
)
_REPORT = 600  # Characters.
_REMARKS = 2
_MIN_WORDS = 6  # Words: "That didn't work." tells a successor nothing.


@dataclass(frozen=True)
class Reply:
    text: str

    @cached_property
    def _said(self) -> list[str]:
        return sentences(_CAUSE_HEADING.sub(r"\1: ", self.text[:_READ]))

    @cached_property
    def _substance(self) -> list[str]:
        return [
            s
            for s in self._said
            if not _COURTESY.match(_plain(s)) or len(s) > 120 or _NEWS.search(s)
        ]

    @property
    def is_courtesy(self) -> bool:
        return not self.text.strip() or (bool(self._said) and not self._substance)

    @property
    def is_a_farewell(self) -> bool:
        return self.is_courtesy and bool(_FAREWELL.search(_plain(self.text)))

    @property
    def moves_the_work(self) -> bool:
        """Whether its words show that it is about a task, though no tool was called."""
        is_telling = self.progress != Progress.UNSAID or self.findings or self.offer
        return bool(is_telling) and not self.is_a_farewell

    @property
    def is_a_report(self) -> bool:
        """So long that it is what was asked for, or tells of that."""
        return len(self.text) > _REPORT

    @property
    def says_plainly_what_is_left(self) -> bool:
        """A long report of finished work mentions much that could follow."""
        opens_so = any(_LEFT.search(_plain(sentence)) for sentence in self._said[:2])
        return bool(not self.is_a_report or opens_so or self.next_steps or _PHASE.search(self.text))

    @property
    def is_an_aside(self) -> bool:
        """A line between tool calls, such as "Let me run the tests"."""
        last = _plain(self._substance[-1]) if self._substance else ""
        leads_on = bool(_INTENT.search(last)) or self.text.rstrip().endswith(":")
        return len(self.text) < 400 and leads_on

    @property
    def state(self) -> str:
        """The reply cut to size, with its line breaks kept so that code stays readable."""
        text = re.sub(r"\n{2,}", "\n", self.text.strip())
        if len(text) <= STATE_CHARACTERS:
            return text
        # The end says what is left.
        head, tail = text[: STATE_CHARACTERS * 2 // 3], text[-STATE_CHARACTERS // 3 :]
        head = head.rpartition("\n")[0] or head.rpartition(" ")[0]
        tail = tail.partition("\n")[2] or tail.partition(" ")[2]
        return f"{head}\n[…]\n{tail}"

    @property
    def latest_news(self) -> str:
        """Of all that was said between calls: the last few remarks that report, and the last."""
        *earlier, last = re.split(r"\n{2,}", self.text.strip())
        reports = (" ".join(s for s in sentences(said) if _is_a_report(s)) for said in earlier)
        return Reply("\n".join([*[*filter(None, reports)][-_REMARKS:], last])).state

    @property
    def opening(self) -> str:
        introduces = any(first.endswith(":") for first in self._substance[:1])
        return one_line(" ".join(self._substance[: 4 if introduces else 1]), 240)

    @property
    def says_checks_pass(self) -> bool:
        passing = any(_PASSING.search(_plain(s)) and not s.endswith("?") for s in self._said)
        return passing and not re.search(r"(?i)\b(?:still|except|but)\b.*\bfail", self.text[:_READ])

    @property
    def progress(self) -> Progress:
        ends = (self.text[:400], *self._substance[-1:])
        is_done = self.says_checks_pass or any(_DONE.search(_plain(end)) for end in ends)
        # A report of finished work tells at length what used to be wrong, and what could follow.
        prose = [sentence for sentence in self._said if "|" not in sentence]
        telling = prose[:3] + prose[-2:] if is_done or self.is_a_report else prose
        names_steps = any(map(_NEXT.match, telling))
        if is_done and self.next_steps and all(map(_FOR_THE_USER.search, self.next_steps)):
            names_steps = False
        telling = [s for s in telling if not (is_done and _FOR_THE_USER.search(s) and "yet" in s)]
        telling = [_CASE_LABEL.sub("", s) for s in telling] if is_done else telling
        if names_steps or any(_LEFT.search(_plain(s)) for s in telling):
            return Progress.UNDER_WAY
        if self.is_an_aside:
            return Progress.ABOUT_TO
        if is_done:
            return Progress.DONE
        return Progress.UNDECIDED if any(map(_CHOOSE.search, self.questions)) else Progress.UNSAID

    @property
    def questions(self) -> list[str]:
        """The questions at the end of the reply. Earlier ones are rhetorical."""
        return [one_line(s, 200) for s in self._substance[-4:] if s.rstrip("*_").endswith("?")]

    @property
    def offer(self) -> str:
        """What a plain "yes" would agree to."""
        offers = [match[1] for s in self.questions if (match := _OFFER.match(s))]
        return offers[-1] if offers and " or " not in offers[-1] else ""

    @property
    def next_steps(self) -> list[str]:
        steps, under_heading = [], False
        for line in filter(str.strip, self.text[:_READ].splitlines()):
            if under_heading and _ITEM.match(line):
                steps.append(_ITEM.sub("", line))
            else:
                under_heading = bool(_NEXT.match(line))
        inline = [_NEXT.sub("", s) for s in self._said if _NEXT.match(s)]
        return [one_line(step, 200) for step in dict.fromkeys(filter(None, steps + inline))][:6]

    @property
    def decisions(self) -> list[str]:
        return [one_line(s, 240) for s in self._said if _CHOICE.search(_plain(s))]

    @property
    def findings(self) -> list[str]:
        return self._statements(_FINDING)

    @property
    def dead_ends(self) -> list[str]:
        return self._statements(_DEAD_END)

    def _statements(self, cue: re.Pattern[str]) -> list[str]:
        found: list[str] = []
        for before, sentence in zip(["", *self._said], self._said, strict=False):
            if cue.search(_plain(sentence)) and not sentence.rstrip("*").endswith(("?", ":")):
                leans_back = re.match(r"(?:That|It|This)\b", sentence) and before[-1:] == "."
                if leans_back and found and found[-1].endswith(before):
                    before = found.pop()
                found.append(f"{before} {sentence}" if leans_back else sentence)
        return [one_line(s, 360) for s in found if len(s.split()) >= _MIN_WORDS][:3]


def without_its_label(line: str) -> str:
    """Without a list's mark, or a cue such as "Next:"."""
    return _NEXT.sub("", _ITEM.sub("", line))


def _is_a_report(sentence: str) -> bool:
    return len(sentence) > 30 and not (_INTENT.search(_plain(sentence)) or sentence.endswith(":"))


def _plain(text: str) -> str:
    return text.replace("’", "'")
