"""What every distiller takes and gives, and the check that its quotes are real."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from itertools import product
from typing import Protocol

from governance.models import Proposal
from ingest.documents.parsers.parts import WHOLE_FORMS
from memories.canon.content import Evidence
from memories.models import Memory, Project
from mori_common.language.search_terms import terms_of
from mori_common.language.voices import Voice
from mori_common.redaction import Redacted
from mori_core.errors import Refusal

_CONTEXT_CHARACTERS = 300
_SHORTEST_QUOTE = 8


@dataclass(frozen=True)
class Segment:
    """One event, or one section of a document."""

    voice: str  # A `Voice`.
    text: str
    source: str
    link: str
    command: str = ""
    failed: bool = False
    edited: bool = False
    files: Sequence[str] = ()
    heading: str = ""
    reason: str = ""
    form: str = ""  # Of a document: see `ingest.documents.parsers.parts.Part`.
    about: str = ""  # The slash command or the question that the user's words belong to.
    at: str = ""  # When it was said, if the sender knew. A forked session repeats it unchanged.
    example: str = ""  # What the user pasted after the colon that ends their words.

    @property
    def whole_text(self) -> str:
        return f"{self.command}\n{self.text}".strip()

    @property
    def is_shell(self) -> bool:
        """Any other tool's input is JSON."""
        return bool(self.command) and not (self.edited or self.command.startswith("{"))

    def quotes_of(self, sentences: list[str]) -> list[str]:
        """The sentences as one quote if they are adjacent here, or else a quote for each."""
        text = " ".join(sentences)
        return [text] if " ".join(text.split()) in " ".join(self.text.split()) else sentences


@dataclass(frozen=True)
class Material:
    project: Project
    owner_id: int | None
    subject: str
    segments: list[Segment]
    earlier: list[Segment] = field(default_factory=list)  # Distilled already; for context only.
    focus: str = "all"
    branch: str = ""
    instructions: str = ""  # The repository's AGENTS.md and its like, if the client sent them.
    may_leave: bool = False  # It may be sent to the server's model.
    # It goes to the owner's own agent, which may see all that they said.
    is_for_its_owner: bool = False
    done: Sequence[str] = ()  # Digests of the lines that a model has been paid for already.


class Priority(Enum):
    """What a finding may become."""

    INSISTED = auto()  # A proposal, whatever was decided before: a person asked for it.
    PROPOSAL = auto()
    BY_WORTH = auto()  # A proposal if it passes its project's threshold, and else a lead.
    LEAD = auto()


class CanonRelation(StrEnum):
    NEW = "new"
    SUPPORTS = "supports"
    CHANGES = "changes"
    SUPERSEDES = "supersedes"
    NOTHING = "nothing"


@dataclass(frozen=True)
class Finding:
    title: str
    reason: str
    body: str
    type: str
    quotes: list[str]
    anchors: list[str]
    confidence: float  # The chance that it is worth keeping, before its project's tuning.
    # The features behind `confidence`. With none, tuning leaves it alone.
    signals: Sequence[str] = ()
    priority: Priority = Priority.BY_WORTH
    calibrated: bool = False  # Whether `confidence` has been checked against real labels.
    identity: str = ""  # What makes two findings the same, where that is not their words.
    # Set by a model. Without a verdict, it is compared with canon by its words.
    verdict: CanonRelation | None = None
    subject: Memory | Proposal | None = None  # What that verdict is about.
    paths: Sequence[str] | None = None  # Where it holds, if its source says.
    guards: object = None  # A model's own, not yet checked.
    is_whole: bool = False  # A decision record's outcome, which may be long.

    def is_covered_by(self, body: str, quotes: Sequence[str]) -> bool:
        """Whether `body` rewords the same passage, and keeps anything a user asked to remember."""
        asked = set(terms_of(self.body) if self.priority is Priority.INSISTED else ())
        if not _share_a_quote(self.quotes, quotes):
            return False
        return len(asked - set(terms_of(body))) * 2 <= len(asked)


@dataclass(frozen=True)
class Distillate:
    findings: list[Finding]
    failure: Refusal | None = None  # The findings stand, but the material must be tried again.
    note: str = ""  # Why some of the material was distilled without the model.
    # After a failure: the `Material.done` for the next try, which skips those lines.
    done: Sequence[str] = ()


class Distiller(Protocol):
    @property
    def name(self) -> str: ...

    def distil(self, material: Material) -> Distillate: ...


def verify_quotes(quotes: Sequence[str], segments: Sequence[Segment]) -> list[Evidence]:
    """Evidence for each quote that is in the source, in the source's own spelling."""
    evidence: list[Evidence] = []
    for quote in quotes[:5]:
        words = quote.strip(" \"'“”").split()
        is_a_whole_rule = any(s.form in WHOLE_FORMS and s.text == quote for s in segments)
        if not words or (len(" ".join(words)) < _SHORTEST_QUOTE and not is_a_whole_rule):
            continue
        spelled = (re.sub("['’]", "['’]", re.escape(word)) for word in words[:300])
        pattern = re.compile(r"\s+".join(spelled), re.IGNORECASE)
        # What a person said outranks an echo of it.
        for segment in sorted(segments, key=lambda segment: segment.voice != Voice.USER):
            if found := pattern.search(text := segment.whole_text):
                start = max(found.start() - _CONTEXT_CHARACTERS, 0)
                end = found.end() + _CONTEXT_CHARACTERS
                # Both are cut from stored text, which was redacted on its way in.
                context = Redacted(f"{segment.about} {text[start:end]}".strip()[:1_900])
                item = Evidence(
                    quote=Redacted(found[0][:1_200]), context=context, voice=str(segment.voice)
                )
                item |= {"source": segment.source, "link": segment.link}
                evidence.append({**item, "at": segment.at} if segment.at else item)
                break
    return evidence


def _share_a_quote(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """One of these quotes is a part of one of those, or the other way round."""
    spelled = [[" ".join(re.findall(r"\w+", q.lower())) for q in side] for side in (ours, theirs)]
    return any(a and b and (a in b or b in a) for a, b in product(*spelled))
