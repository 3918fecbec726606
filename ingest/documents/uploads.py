"""Takes files in, stores what is new in them, and takes an ingestion back."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import cast

from django.db import transaction
from django.db.models import Q, QuerySet

from governance.models import Proposal
from governance.review import proposals
from ingest.documents import parsers
from ingest.documents.parsers.parts import Parsed
from ingest.models import Document, Ingestion, Section, Session
from ingest.models.documents import PRIVATE_FORMATS
from memories import audit
from memories.content import clean_fields
from memories.models import Project, Tier
from memories.scopes import Routing
from memories.search import audiences, index
from mori.core.actors import Actor
from mori.core.background import enqueue
from mori.core.errors import Conflict, Invalid, NotFound, Unprocessable
from mori_client.common.files import AlreadyKnown, Skipped, safe_content
from mori_client.common.identity import path_matches
from mori_client.common.redaction import redact_values, scrub
from mori_client.common.shapes import Json

MAX_FILES = 500
FOCUSES = ("all", "decisions", "architecture", "conventions", "gotchas")
_SECTIONS_A_TRANSACTION = 200  # So that capture never waits long.


@dataclass(frozen=True)
class Terms:
    focus: str = "all"
    tier: str = Tier.CANONICAL
    tags: list[str] = field(default_factory=list)
    dry_run: bool = False
    force: bool = False
    max_cost: float = 5


def tier_for(asked: str) -> str:
    """The tier that an ingestion proposes. A person will review it, so the default is canon."""
    if asked not in ("", Tier.WORKING, Tier.CANONICAL):
        raise Unprocessable("tier must be working or canonical.")
    return asked or Terms.tier


def draft_document(actor: Actor, project: Project, path: str, data: bytes) -> Document:
    """Not yet stored. One that cannot be read has a `note` and no content."""
    path = scrub(path, 4_000).replace("\\", "/").replace("\n", " ").lstrip("/")[-290:]
    document = Document(project=project, owner_id=actor.user_id or 0, path=path or "untitled")
    try:
        if ".." in path.split("/"):
            raise Skipped("its path leaves the repository")
        if any(path_matches(path, pattern) for pattern in project.ignore_patterns):
            raise Skipped("the project ignores this path")
        document.content = safe_content(path, data, project.extra_patterns)
        document.digest = hashlib.sha256(document.content).hexdigest()
    except Skipped as cause:
        document.note = str(cause)
    return document


def start_ingestion(
    *, actor: Actor, project: Project, files: Sequence[tuple[str, bytes]], terms: Terms
) -> Ingestion:
    actor.require_write()
    if not 0 < len(files) <= MAX_FILES:
        raise Invalid(f"Send from 1 to {MAX_FILES} files at a time.")
    terms = replace(terms, tags=clean_fields({"tags": terms.tags})["tags"])
    Routing.of(terms.tags).project(actor, project.identity)
    documents = [draft_document(actor, project, path, data) for path, data in files]
    with transaction.atomic():
        ingestion = Ingestion.objects.create(
            project=project,
            owner_id=actor.user_id or 0,
            may_leave=project.uses_model,
            **asdict(terms),
        )
        for document in documents:
            document.ingestion = ingestion
            document.save()
        enqueue("dreaming.ingest", ingestion.pk)
    return ingestion


@transaction.atomic
def ingest_now(*, actor: Actor, project: Project, file: tuple[str, bytes]) -> Ingestion:
    """For a small text whose caller needs to know what was new. It is distilled later."""
    ingestion = start_ingestion(actor=actor, project=project, files=[file], terms=Terms())
    document, sections = ingestion.documents.get(), []
    try:
        parsed = parsers.parse(document.path, bytes(document.content or b""))
        sections = new_sections(document, parsed, force=False)
    except Skipped as cause:
        document.note, document.was_known = (
            document.note or str(cause),
            isinstance(cause, AlreadyKnown),
        )
    store_sections(document, sections)
    return ingestion


def _earlier(document: Document) -> QuerySet[Document]:
    """Those that its owner may see, and this ingestion's own."""
    owner = Actor.pipeline("ingest", document.project_id, document.owner_id)
    kept = Document.objects.visible_to(owner).kept()
    own = Document.objects.filter(ingestion=document.ingestion_id or 0, section_count__gt=0)
    return (kept | own).exclude(pk=document.pk or 0)


def check_not_ingested(document: Document) -> None:
    if twin := _earlier(document).filter(digest=document.digest).first():
        raise AlreadyKnown(
            "already ingested" + (f", as {twin}" if twin.path != document.path else "")
        )


def new_sections(document: Document, parsed: Parsed, *, force: bool) -> list[Section]:
    """Not yet stored. Fills in what the parser found out about the document."""
    document.format, document.paths, document.note = parsed.format, parsed.paths, parsed.note
    document.session_id = scrub(parsed.session_id, 200)
    captured = Session.objects.filter(owner=document.owner_id, external_id=document.session_id)
    if not force and parsed.session_id and captured.filter(event_count__gt=0).exists():
        raise AlreadyKnown("already captured by hooks")
    sections = []
    for part in parsed.parts:
        given = {name: value for name, value in asdict(part).items() if value}
        data = cast(Json, redact_values(given, document.project.extra_patterns))
        text = data.pop("text", "")
        identity = [data.pop("identity", ""), data["form"], data.get("heading"), text]
        if parsed.format == "transcript" and data["voice"] == "reply":
            text = text if document.project.capture_replies else ""
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
        sections.append(Section(digest=digest, text=text, data=data))
    document.fingerprint = sections[0].digest if sections else ""
    same_file = Q(path=document.path) | Q(fingerprint=document.fingerprint, paths=document.paths)
    versions = _earlier(document).filter(
        Q(format="commits") if parsed.format == "commits" else same_file
    )
    known = set(Section.objects.filter(document__in=versions).values_list("digest", flat=True))
    fresh = [section for section in sections if force or section.digest not in known]
    if sections and not fresh:
        raise AlreadyKnown("already ingested")
    if len(fresh) < len(sections):
        document.note = document.note or "only its new part"
        document.digest = ""  # It is not the whole file, if an earlier part is undone.
    return fresh


def store_sections(document: Document, sections: Sequence[Section]) -> None:
    """Safe to run twice: the document keeps its content until the last step."""
    empty_documents([document.pk])
    for number, section in enumerate(sections, 1):
        section.document, section.number = document, number
    for start in range(0, len(sections), _SECTIONS_A_TRANSACTION):
        with transaction.atomic():
            stored = Section.objects.bulk_create(sections[start : start + _SECTIONS_A_TRANSACTION])
            if not document.ingestion.dry_run:
                index_sections(document, stored)
    document.content, document.section_count = None, len(sections)
    document.save()


def index_sections(document: Document, sections: Iterable[Section]) -> None:
    texts = [(section.number, section.searchable_text) for section in sections]
    heading = [(index.HEADING, document.path)] if texts and texts[0][0] == 1 else []
    is_private = document.format in PRIVATE_FORMATS
    audience = audiences.owner(document.owner_id) if is_private else audiences.EVERYONE
    index.append("document", document.pk, document.project_id, heading + texts, audience=audience)


@transaction.atomic
def empty_documents(ids: Iterable[int]) -> None:
    ids = list(ids)
    index.remove("document", ids)
    Section.objects.filter(document__in=ids).delete()


def discard_documents(documents: QuerySet[Document]) -> None:
    """Their names stay, for the ingestion's report; their text goes, and can be sent again."""
    with transaction.atomic():
        ids = list(documents.values_list("pk", flat=True))
        empty_documents(ids)
        gone = {"content": None, "section_count": 0, "distilled_through": 0}
        Document.objects.filter(pk__in=ids).update(**gone)


def get_ingestion(actor: Actor, code: str) -> Ingestion:
    ingestions = Ingestion.objects.visible_to(actor).select_related("project")
    if ingestion := ingestions.filter(code=scrub(code, 40)).first():
        return ingestion
    raise NotFound("You have no such ingestion. See `mori ingest --status`.")


def undo_ingestion(*, actor: Actor, code: str) -> str:
    """Says what it did. A memory that a person has approved stays."""
    actor.require_write()
    with audit.governed_write(), audit.batch():
        ingestion = get_ingestion(actor, code)
        if ingestion.owner_id != actor.user_id:
            actor.require_review(ingestion.project_id)
        if ingestion.status == Ingestion.Status.UNDONE:
            raise Conflict("That ingestion has been undone already.")
        Ingestion.objects.filter(pk=ingestion.pk).update(status=Ingestion.Status.UNDONE)
        made = Proposal.objects.filter(pk__in=[item.get("id") for item in ingestion.proposals])
        pending = list(made.pending().values_list("pk", flat=True))
        for proposal_id in pending:
            proposals.withdraw(actor=actor, proposal=made.get(pk=proposal_id))
        discard_documents(ingestion.documents.all())
    approved = made.filter(status=Proposal.Status.APPROVED).count()
    return f"Undone. Proposals withdrawn: {len(pending)}. Approved, and so kept: {approved}."
