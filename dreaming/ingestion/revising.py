"""A file has changed or gone, so the same is proposed for the memories that came from it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from dreaming.distillers.base import verify_quotes
from dreaming.distillers.local import LocalDistiller
from dreaming.distillers.prose.documents import findings_in, sentences_in
from dreaming.ingestion.candidates import Candidate, File, material_of, paths_going, provenance_of
from dreaming.ingestion.estimating import segment_of
from dreaming.proposing import Draft, content_for
from governance.models import Proposal
from governance.review.proposals import Ask
from ingest.documents.citations import made_from
from ingest.documents.parsers.parts import WHOLE_FORMS
from ingest.documents.versions import copies_of
from ingest.models import Document, Ingestion, Section
from ingest.models.documents import GROWING_FORMATS, REMOVED
from memories.content import Content, Evidence
from memories.models import Memory
from memories.search.tokens import terms_of
from mori_client.common.voices import Voice

_WORTH = 0.95  # Canon that has gone wrong comes before anything new.
_ALIKE = 0.5  # The share of words in common, of the longer of two texts.
_FROM_THE_FILE = ("title", "description", "body", "anchors", "paths")


@dataclass
class Revision:
    drafts: list[tuple[Document, Draft]] = field(default_factory=list)
    outdated: list[tuple[Document, Proposal]] = field(default_factory=list)  # Undecided ones.
    used: set[tuple[str, str]] = field(default_factory=set)  # By path and body: these are changes.


@dataclass(frozen=True)
class Loss:
    """The text that a proposal rested on is no longer in its file."""

    file: File
    proposal: Proposal
    heading: str
    text: str
    evidence: Evidence


def revise(job: Ingestion, files: Sequence[File]) -> Revision:
    revision, losses = Revision(), list(_losses(job, files))
    by_memory: dict[Memory, Loss] = {}
    for loss in losses:
        proposal = loss.proposal
        memory = proposal.outcome if proposal.status == "approved" else _changed_by(proposal)
        if memory and memory.is_current and memory.project_id == job.project_id:
            by_memory[memory] = loss
        if not proposal.decided_at and proposal.operation != Proposal.Operation.DELETE:
            revision.outdated.append((loss.file.document, proposal))
    by_a_model = {c.finding.subject for file in files for c in file.candidates}
    by_memory = {memory: loss for memory, loss in by_memory.items() if memory not in by_a_model}
    successors = _successors(job, files, by_memory)
    for memory, loss in by_memory.items():
        document = loss.file.document
        if successor := successors.get(memory):
            revision.used.add((successor.document.path, successor.finding.body))
            waiting = memory.proposals.pending().filter(source="ingest", operation="delete")
            revision.outdated += [(document, proposal) for proposal in waiting]
            if ask := _change(job, memory, successor):
                revision.drafts.append((successor.document, Draft(ask)))
        elif loss.proposal.operation != Proposal.Operation.DELETE and _came_from_a_file(memory):
            revision.drafts.append((document, Draft(_deletion(job, memory, loss))))
    return revision


def _changed_by(proposal: Proposal) -> Memory | None:
    return None if proposal.creates or proposal.has_landed else proposal.target


def _came_from_a_file(memory: Memory) -> bool:
    return memory.provenance.get("source") == "ingest"


def _losses(job: Ingestion, files: Sequence[File]) -> Iterator[Loss]:
    replaced = [version.pk for file in files for version in file.versions]
    stays = {section.digest for file in files for section in file.sections}
    going, copied = paths_going(files), {f.document.digest for f in files if f.document.was_known}
    lost = [
        version
        for file in files
        for version in file.versions
        if not (version.digest in copied - {""} or copies_of(version, going).exists())
    ]
    before = Section.objects.filter(document__in=lost).select_related("document")
    gone = [section for section in before.iterator() if section.digest not in stays]
    holders = _holders(job, gone)
    elsewhere = Document.objects.current().filter(project=job.project_id).exclude(pk__in=replaced)
    searched = set(elsewhere.values_list("pk", flat=True)) if gone else set()
    gone = [section for section in gone if not holders[section.digest] & searched]
    # A sentence may stay where its paragraph is rewritten or moved.
    prose = [s.text for file in files if gone for s in file.sections if s.data["form"] != "context"]
    remaining = _plain("\n".join(prose))
    deletions = Proposal.objects.filter(project=job.project_id, source="ingest", operation="delete")
    waiting = list(deletions.pending().select_related("target"))
    for file in files:
        for proposal in (each for each in waiting if each.document == file.document.path):
            if target := proposal.target:  # Its text may have come back.
                yield Loss(file, proposal, target.title, target.body, proposal.evidence[-1])
        if own := [section for section in gone if section.document in file.versions]:
            namesakes = Document.objects.filter(project=job.project_id, path=file.document.path)
            sources = set(namesakes.values_list("pk", flat=True))
            sources.update(*(holders[section.digest] for section in own))
            yield from _resting_on(file, own, made_from(job.project_id, sources), remaining)


def _holders(job: Ingestion, sections: list[Section]) -> dict[str, set[int]]:
    """For each, the documents that have it or had it."""
    holders: dict[str, set[int]] = {section.digest: set() for section in sections}
    rows = Section.objects.filter(
        document__project=job.project_id, document__ingestion__dry_run=False
    )
    rows = rows.exclude(document__format__in=GROWING_FORMATS)
    for digest, document in rows.values_list("digest", "document").iterator() if holders else ():
        if digest in holders:
            holders[digest].add(document)
    return holders


def _resting_on(
    file: File, gone: list[Section], made: list[Proposal], remaining: str
) -> Iterator[Loss]:
    texts = [
        (section, _plain(section.text)) for section in gone if section.data["form"] != "context"
    ]
    for proposal in made:
        if proposal.status == Proposal.Status.MERGED or proposal.operation == "delete":
            continue
        evidence = proposal.evidence[0]
        quote = _plain(evidence["quote"])
        for section, text in texts:
            is_whole = section.data["form"] in WHOLE_FORMS
            if text.startswith(quote) if is_whole else quote in text and quote not in remaining:
                said = section.text if is_whole else evidence["quote"]
                yield Loss(
                    file, proposal, section.data.get("heading", "") * is_whole, said, evidence
                )
                break


def _plain(text: str) -> str:
    """Its words, without the marks of a comment or of Markdown, or the way its lines wrap."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def _successors(
    job: Ingestion, files: Sequence[File], losses: dict[Memory, Loss]
) -> dict[Memory, Candidate]:
    """The likeliest pairs first, and no new text for two memories."""
    if not losses:
        return {}
    changed = {loss.file.document.path for loss in losses.values()}
    options = [c for f in files for c in _new_texts(job, f, is_changed=f.document.path in changed)]
    words = {option: set(terms_of(option.finding.body)) for option in options}
    pairs = []
    for memory, loss in losses.items():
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
        if memory not in chosen and option not in chosen.values():
            chosen[memory] = option
    return chosen


def _is_in_its_place(loss: Loss, option: Candidate) -> bool:
    segment = option.material.segments[0]
    is_same_rule = segment.form == "rules" and segment.heading == loss.heading
    return option.document is loss.file.document and (is_same_rule or segment.form == "decision")


def _new_texts(job: Ingestion, file: File, *, is_changed: bool) -> Iterator[Candidate]:
    """In a changed file any sentence will do, however little it would earn by itself."""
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
    document, finding = successor.document, successor.finding
    paths = document.paths if document.format == "rules" else None
    now = cast(dict[str, Any], content_for(replace(finding, paths=paths), job.project))
    before: dict[str, Any] = {}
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
    why = document.note.partition(", so ")[0] if document.note.startswith("its status") else ""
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
