"""When a file changes or is removed, proposes the same for the memories that came from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from dreaming.distillers.local import LocalDistiller
from dreaming.distillers.local.documents import findings_in, sentences_in
from dreaming.documents.candidates import Candidate, File, material_of, provenance_of
from dreaming.documents.estimating import segment_of
from dreaming.documents.removed_text import Loss, losses_in
from dreaming.findings import verify_quotes
from dreaming.proposing import Draft, content_for
from governance.models import Proposal
from governance.review.proposals import Ask
from ingest.documents.parsers.parts import WHOLE_FORMS
from ingest.models import Document, Ingestion
from ingest.models.documents import GROWING_FORMATS
from memories.canon.content import Content, Evidence
from memories.models import Memory
from mori_common.language.search_terms import terms_of
from mori_common.language.voices import Voice
from mori_common.upload_rules import REMOVED

_WORTH = 0.95  # Canon that has gone wrong comes before anything new.
_ALIKE = 0.5  # The share of words in common, of the longer of two texts.
_FROM_THE_FILE = ("title", "description", "body", "anchors", "paths", "guards")


@dataclass
class Revision:
    drafts: list[tuple[Document, Draft]] = field(default_factory=list)
    outdated: list[tuple[Document, Proposal]] = field(default_factory=list)  # Undecided ones.
    # The `Candidate.words` that became changes.
    used: set[tuple[str, ...]] = field(default_factory=set)


def revise(job: Ingestion, files: Sequence[File]) -> Revision:
    revision, by_memory = Revision(), dict[Memory, list[Loss]]()
    by_a_model = {candidate.finding.subject for file in files for candidate in file.candidates}
    for loss in losses_in(job, files):
        proposal = loss.proposal
        memory = proposal.outcome if proposal.status == "approved" else _changed_by(proposal)
        is_here = memory and memory.is_current and memory.project_id == job.project_id
        if memory and is_here and memory not in by_a_model:
            by_memory.setdefault(memory, []).append(loss)
        is_waiting = not proposal.decided_at and proposal.operation != Proposal.Operation.DELETE
        if is_waiting and not loss.is_only_cut_anew:
            revision.outdated.append((loss.file.document, proposal))
    successors = _successors(job, files, by_memory)
    for memory, losses in by_memory.items():
        document = losses[-1].file.document
        waiting = memory.proposals.pending().filter(source="ingest", operation="delete")
        if successor := successors.get(memory):
            revision.used.add(successor.words)
            revision.outdated += [(document, proposal) for proposal in waiting]
            if ask := _change(job, memory, successor):
                revision.drafts.append((successor.document, Draft(ask)))
        elif all(loss.is_still_said for loss in losses):
            revision.outdated += [(document, proposal) for proposal in waiting]
        elif _came_from_a_file(memory) and not waiting:
            revision.drafts.append((document, Draft(_deletion(job, memory, losses[-1]))))
    return revision


def _changed_by(proposal: Proposal) -> Memory | None:
    return None if proposal.creates or proposal.has_landed else proposal.target


def _came_from_a_file(memory: Memory) -> bool:
    return memory.provenance.get("source") == "ingest"


def _successors(
    job: Ingestion, files: Sequence[File], losses: dict[Memory, list[Loss]]
) -> dict[Memory, Candidate]:
    """Match each memory to the text that replaces it, best first. No text is used twice."""
    if not losses:
        return {}
    changed = {loss.file.document.path for own in losses.values() for loss in own}
    options = [c for f in files for c in _new_texts(job, f, is_changed=f.document.path in changed)]
    words = {option: set(terms_of(option.finding.body)) for option in options}
    pairs = []
    for memory, loss in ((memory, loss) for memory, own in losses.items() for loss in own):
        old = set(terms_of(loss.text))
        for option in options:
            likeness = len(old & words[option]) / max(len(old), len(words[option]), 1)
            is_in_place = _is_in_its_place(loss, option)
            is_in_the_file = option.document is loss.file.document
            has_moved = (
                loss.file.document.format == REMOVED and option.document.format != "decision"
            )
            is_alike = likeness >= (_ALIKE if is_in_the_file or has_moved else 0.8)
            if is_in_place or is_alike:
                pairs.append((likeness + is_in_place / 2 + is_in_the_file / 10, memory, option))
    chosen: dict[Memory, Candidate] = {}
    for _, memory, option in sorted(pairs, key=lambda pair: -pair[0]):
        if memory not in chosen and all(option.words != taken.words for taken in chosen.values()):
            chosen[memory] = option
    return chosen


def _is_in_its_place(loss: Loss, option: Candidate) -> bool:
    segment = option.material.segments[0]
    is_same_rule = segment.form in WHOLE_FORMS and segment.heading == loss.heading
    is_the_record = segment.form == "decision" and not segment.about  # It may be retitled.
    return option.document is loss.file.document and (is_same_rule or is_the_record)


def _new_texts(job: Ingestion, file: File, *, is_changed: bool) -> Iterator[Candidate]:
    """Possible replacements. In a changed file that is every sentence, whatever its score."""
    is_a_first_version = not file.versions and file.document.format not in GROWING_FORMATS
    for section in file.sections if is_changed or is_a_first_version else ():
        form = section.data["form"]
        is_wanted = form in WHOLE_FORMS or (
            form in ("prose", "code") and (is_changed or file.candidates)
        )
        if is_wanted and not section.is_old:
            segment = segment_of(file.document, section)
            material = material_of(job, file.document, [segment])
            findings = findings_in(segment) if form in WHOLE_FORMS else sentences_in(segment)
            yield from (Candidate(file.document, material, finding) for finding in findings)


def _change(job: Ingestion, memory: Memory, successor: Candidate) -> Ask | None:
    """Only what the file has changed, so that a reviewer's edits to the rest stand."""
    document, finding = successor.document, successor.scoped
    now = cast(dict[str, Any], content_for(finding, job.project))
    now.setdefault("guards", [])
    before: dict[str, Any] = {"guards": []}
    for approved in memory.decisions.filter(source="ingest", status="approved").order_by("pk"):
        before |= approved.content
    changes = {
        name: now[name]
        for name in _FROM_THE_FILE
        if name in now
        and not any(_is_same(now[name], old) for old in (before.get(name), getattr(memory, name)))
    }
    if not changes.keys() & {"body", "paths", "title"}:
        return None
    evidence = verify_quotes(finding.quotes, successor.material.segments)
    return replace(_ask(job, memory, document, evidence), content=cast(Content, changes))


def _is_same(one: object, other: object) -> bool:
    return str(one).split() == str(other).split()


def _deletion(job: Ingestion, memory: Memory, loss: Loss) -> Ask:
    document = loss.file.document
    is_explained = document.note.startswith(("its status", "it proposes nothing"))
    why = document.note.partition(", so ")[0] if is_explained else ""
    what = "has been removed" if document.format == REMOVED else "no longer says this"
    news = Evidence(
        quote=f"{document.path}: {why}." if why else f"{document.path} {what}.",
        source=document.path,
        voice=Voice.TOOL.value,
        link=f"/documents/{document.pk}?at=1",
    )
    return replace(_ask(job, memory, document, [news, loss.evidence]), operation="delete")


def _ask(job: Ingestion, memory: Memory, document: Document, evidence: list[Evidence]) -> Ask:
    return Ask(
        job.project,
        {},
        memory,
        evidence=evidence,
        provenance=provenance_of(job, document, LocalDistiller.name),
        source="ingest",
        prior=_WORTH,
        worth=_WORTH,
        may_leave=job.may_leave,
    )
