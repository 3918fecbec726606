"""Takes files in, and reads each into sections."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from ingest.documents import parsers, versions
from ingest.documents.parsers import rules
from ingest.documents.parsers.parts import Parsed
from ingest.documents.sections import store_sections
from ingest.documents.status import enqueue_next_step
from ingest.models import Document, Ingestion, Section
from memories.canon.content import clean_fields
from memories.canon.scopes import Routing
from memories.models import Project, Tier
from mori_common.identity import path_matches
from mori_common.redaction import scrub
from mori_common.rule_files import is_rule_file
from mori_common.types import Json
from mori_common.upload_rules import (
    MAX_COST,
    MAX_PROPOSALS,
    NO_TEXT,
    REMOVED,
    AlreadyKnown,
    Skipped,
    read_safely,
)
from mori_core.actors import Actor
from mori_core.errors import Invalid, NotFound, Unprocessable
from mori_core.jobs.child_process import run_in_child
from mori_core.runtime_settings import runtime_settings

MAX_FILES = 500
NOT_READ = "not read, since the ingestion stopped; send it again"
FOCUSES = ("all", "decisions", "architecture", "conventions", "gotchas")
Files = Sequence[tuple[str, bytes]]


@dataclass(frozen=True)
class Terms:
    focus: str = "all"
    tier: str = Tier.CANONICAL
    tags: list[str] = field(default_factory=list)
    dry_run: bool = False
    force: bool = False
    max_cost: float = MAX_COST
    max_proposals: int = MAX_PROPOSALS
    utc_offset: int = 0


@dataclass(frozen=True)
class Origin:
    """Where an upload's paths start from, and which files are no longer there."""

    place: str = ""  # As a client names a project.
    removed: Sequence[str] = ()
    as_of: int = 0  # When the last commit there was made.


UNKNOWN_ORIGIN = Origin()


def tier_for(asked: str) -> str:
    """The tier that an ingestion proposes. A person will review it, so the default is canon."""
    if asked not in ("", Tier.WORKING, Tier.CANONICAL):
        raise Unprocessable("tier must be working or canonical.")
    return asked or Terms.tier


def draft_document(actor: Actor, project: Project, path: str, data: bytes) -> Document:
    """An unsaved document. One that cannot be read has a `note` and no content."""
    path = scrub(path, 4_000).replace("\\", "/").replace("\n", " ").lstrip("/")[-290:]
    document = Document(project=project, owner_id=actor.user_id or 0, path=path or "untitled")
    try:
        if ".." in path.split("/"):
            raise Skipped("its path leaves the repository")
        if any(path_matches(path, pattern) for pattern in project.ignore_patterns):
            raise Skipped("the project ignores this path")
        document.content, document.note = read_safely(path, data, project.extra_patterns)
        document.digest = hashlib.sha256(document.content).hexdigest()
    except Skipped as cause:
        document.note = str(cause)
    return document


def draft_documents(actor: Actor, project: Project, files: Files, origin: Origin) -> list[Document]:
    if not (files or origin.removed) or len(files) > MAX_FILES:
        raise Invalid(f"Send from 1 to {MAX_FILES} files at a time.")
    tree = versions.tree_of(actor, project, origin.place)
    emptied = [(path, b"") for path in dict.fromkeys(origin.removed)]
    documents = [draft_document(actor, project, path, data) for path, data in [*files, *emptied]]
    sent = {each.path: bytes(each.content or b"") for each in documents}
    held = project.documents.current().exclude(imported_by="")
    # Sent without its importer, a file is still what it was.
    imported = {
        path: (importer, paths)
        for path, importer, paths in held.values_list("path", "imported_by", "paths")
        if importer not in sent or not is_rule_file(importer)
    }
    imported |= rules.imports(sent)
    for place, document in enumerate(documents):
        document.tree, document.as_of = tree, origin.as_of
        if document.path in imported:
            document.format = "rules"
            document.imported_by, document.paths = imported[document.path]
        if document.note == NO_TEXT:
            document.format, document.note = REMOVED, NO_TEXT if place < len(files) else REMOVED
    return documents


def size_of(files: Files) -> int:
    return sum(len(data) for _, data in files)


def has_prices() -> bool:
    return None not in (runtime_settings.MORI_PRICE_INPUT, runtime_settings.MORI_PRICE_OUTPUT)


def require_prices(project: Project) -> None:
    """For an ingestion that has asked for a limit in dollars."""
    if project.uses_model and not has_prices():
        raise Unprocessable(
            "--max-cost cannot be kept to, since the model's prices are not set. Have an admin"
            " set them under Settings, or leave it out: the daily cap on tokens still holds."
        )


def draft_ingestion(actor: Actor, project: Project, terms: Terms) -> Ingestion:
    actor.require_write()
    terms = replace(terms, tags=clean_fields({"tags": terms.tags})["tags"])
    Routing.of(terms.tags).project(actor, project.identity)
    owner_id, may_leave = actor.user_id or 0, project.uses_model
    return Ingestion(project=project, owner_id=owner_id, may_leave=may_leave, **asdict(terms))


def start_ingestion(
    *, actor: Actor, project: Project, files: Files, terms: Terms, origin: Origin = UNKNOWN_ORIGIN
) -> Ingestion:
    ingestion = draft_ingestion(actor, project, terms)
    documents = run_in_child(draft_documents, actor, project, files, origin, size=size_of(files))
    with transaction.atomic():
        ingestion.save()
        for document in documents:
            document.ingestion = ingestion
        Document.objects.bulk_create(documents, batch_size=20)
        enqueue_next_step(ingestion)
    return ingestion


def preview_ingestion(
    *, actor: Actor, project: Project, files: Files, terms: Terms, origin: Origin = UNKNOWN_ORIGIN
) -> Json:
    """What `start_ingestion` would do. It needs a distiller, so a setting names the function."""
    preview: Callable[..., Json] = import_string(settings.INGESTION_PREVIEWER)
    job = draft_ingestion(actor, project, terms)
    return run_in_child(preview, actor, job, files, origin, size=size_of(files))


@transaction.atomic
def ingest_now(*, actor: Actor, project: Project, file: tuple[str, bytes]) -> Ingestion:
    """For a small text whose caller needs to know what was new. It is distilled later."""
    ingestion = start_ingestion(actor=actor, project=project, files=[file], terms=Terms())
    document = ingestion.documents.get()
    store_sections(document, read_document(document, force=False))
    return ingestion


def read_document(
    document: Document, *, force: bool, parse: Callable[[str, bytes], Parsed] = parsers.parse
) -> list[Section]:
    """Parse a document into unsaved sections. If there are none, its `note` says why."""
    if document.content is None:
        return []
    try:
        if not force:
            versions.check_not_ingested(document)
            versions.check_not_behind(document)
        parse = partial(rules.parse_imported, document.paths) if document.imported_by else parse
        parsed = parse(document.path, bytes(document.content))
        return versions.new_sections(document, parsed, force=force)
    except Skipped as cause:
        document.note, document.was_known = str(cause)[:500], isinstance(cause, AlreadyKnown)
        document.format = REMOVED if document.note == NO_TEXT else document.format
        return []


def get_ingestion(actor: Actor, code: str) -> Ingestion:
    ingestions = Ingestion.objects.visible_to(actor).select_related("project")
    if ingestion := ingestions.filter(code=scrub(code, 40)).first():
        return ingestion
    raise NotFound("You have no such ingestion. See `mori ingest --status`.")
