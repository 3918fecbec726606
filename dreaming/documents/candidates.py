"""What was found in an ingestion's files, before it is ranked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from dreaming.distillers.local import LocalDistiller
from dreaming.documents.estimating import chunks
from dreaming.findings import CanonRelation, Finding, Material, Priority, Segment
from dreaming.proposing import Draft, prepare
from governance.models import Proposal
from governance.review.importing import routed
from ingest.documents.parsers.parts import WHOLE_FORMS
from ingest.models import Document, Ingestion, Section
from memories.models import Memory
from memories.models.provenance import Provenance
from mori_common.types import Json
from mori_common.upload_rules import REMOVED

_EARLIER = 20  # Segments, for context.


@dataclass(frozen=True, eq=False)
class Candidate:
    document: Document
    material: Material
    finding: Finding
    distiller: str = LocalDistiller.name

    @property
    def words(self) -> tuple[str, ...]:
        """A key that is equal for one rule in two files, unless their scopes differ."""
        return self.finding.body, *self.document.paths

    @property
    def is_unranked(self) -> bool:
        """Proposed without ranking: a rule, decision or note, or what a user asked to remember."""
        return self.document.format in WHOLE_FORMS or self.finding.priority is Priority.INSISTED

    @property
    def scoped(self) -> Finding:
        """The finding, limited to the paths that its rule file applies to."""
        is_a_rule = self.document.format == "rules"
        return replace(self.finding, paths=self.document.paths if is_a_rule else None)

    def draft(self, job: Ingestion) -> Draft | None:
        """None if its quote is not in the file, or it only echoes canon."""
        provenance = provenance_of(job, self.document, self.distiller)
        drafts = prepare(self.material, [self.scoped], provenance, "ingest")
        return _with_job_options(job, drafts[0], _bundle_of(self.document)) if drafts else None


@dataclass(eq=False)
class File:
    """A document that has been read, whether it is stored or only previewed."""

    document: Document
    sections: Sequence[Section]
    versions: Sequence[Document]  # The earlier ones that it replaces.
    candidates: list[Candidate] = field(default_factory=list)


def paths_going(files: Sequence[File]) -> set[str]:
    """The paths whose earlier text is being replaced or removed."""
    return {f.document.path for f in files if f.versions or f.document.format == REMOVED}


def provenance_of(job: Ingestion, document: Document, distiller: str) -> Provenance:
    provenance = Provenance(document=document.path, distiller=distiller, focus=job.focus)
    if document.format == "transcript":
        provenance["person"] = job.owner.username
    return provenance


def material_of(job: Ingestion, document: Document, segments: list[Segment]) -> Material:
    subject, may_leave = document.path, job.may_leave
    return Material(
        job.project, job.owner_id, subject, segments, [], job.focus, may_leave=may_leave
    )


def materials(
    job: Ingestion, document: Document, sections: Sequence[Section]
) -> Iterator[tuple[Material, int]]:
    """Each chunk, with the number of its last section."""
    earlier: list[Segment] = []
    for segments, last in chunks(document, sections):
        yield replace(material_of(job, document, segments), earlier=earlier), last
        earlier = segments[-_EARLIER:]


def find_candidates(job: Ingestion, file: File) -> None:
    """Add a model's stored findings, and the local distiller's for chunks no model has read."""
    document = file.document
    for material, last in materials(job, document, file.sections):
        stored = [found for found in document.findings if found["last"] == last]
        file.candidates += [Candidate(document, material, _finding(f), f["by"]) for f in stored]
        if last > document.distilled_through:
            findings = LocalDistiller().distil(material).findings
            file.candidates += [Candidate(document, material, finding) for finding in findings]


def as_stored(finding: Finding, distiller: str, last: int) -> Json:
    subject = finding.subject
    about = [isinstance(subject, Memory), subject.pk] if subject else None
    fields = {**vars(finding), "priority": finding.priority.name, "subject": about}
    return {"by": distiller, "last": last, "finding": fields}


def _finding(stored: Json) -> Finding:
    fields = dict(stored["finding"])
    fields["priority"] = Priority[fields["priority"]]
    fields["verdict"] = fields["verdict"] and CanonRelation(fields["verdict"])
    if fields["subject"]:
        is_memory, pk = fields["subject"]
        rows = Memory.objects.current() if is_memory else Proposal.objects.all()
        fields["subject"] = rows.filter(pk=pk).first()
    return Finding(**fields)


def _bundle_of(document: Document) -> str:
    folder = document.path.rpartition("/")[0]
    records = f"{folder}/" if folder else ""
    return {"rules": document.path, "decision": records}.get(document.format, "")


def _with_job_options(job: Ingestion, draft: Draft, bundle: str) -> Draft:
    if draft.ask.target and draft.ask.operation == Proposal.Operation.WRITE:
        return draft  # A change keeps its memory's tags and paths.
    content = draft.ask.content.copy()
    content["tags"] = job.tags
    if draft.ask.target is None:  # Only canon can supersede canon.
        content["tier"] = job.tier
    bundle = "" if draft.ask.target else bundle  # What would retire canon gets a card of its own.
    return replace(draft, ask=routed(replace(draft.ask, content=content, bundle=bundle)))
