"""What is new in a file, and which earlier versions it takes the place of."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from typing import cast

from django.db.models import Q

from ingest.documents.parsers.parts import WHOLE_FORMS, Parsed
from ingest.documents.past_sessions import not_yet_captured
from ingest.documents.sections import store_sections
from ingest.documents.wording import Wording
from ingest.models import Document, Section
from ingest.models.documents import GROWING_FORMATS, DocumentQuerySet
from memories.models import Project
from memories.projects.lookups import find_project
from memories.search import index
from mori_common.redaction import redact_values, scrub
from mori_common.rule_files import is_rule_file
from mori_common.types import Json
from mori_common.upload_rules import REMOVED, AlreadyKnown
from mori_core.actors import Actor

CHECKOUT = "checkout"


def tree_of(actor: Actor, project: Project, place: str) -> str:
    """The `Document.tree` for a place. All clones of the project's repository share one."""
    return CHECKOUT if place and find_project(actor, place) == project else scrub(place, 400)


def files_from(actor: Actor, project: Project, tree: str) -> dict[str, bool]:
    """The paths that are searchable, each with whether the actor has sent it."""
    rows = Document.objects.visible_to(actor).filter(project=project, tree=tree, replaced_by=None)
    held = Document.objects.current().exclude(format__in=GROWING_FORMATS)
    rows = rows.relying().filter(Q(pk__in=held) | Q(was_known=True, relies_on__in=held))
    senders = set(rows.values_list("path", "owner").distinct())
    return {path: (path, actor.user_id) in senders for path, _ in sorted(senders)}


def _earlier(document: Document) -> DocumentQuerySet:
    """Documents it may duplicate: filed ones that its owner may see, and this ingestion's."""
    owner = Actor.pipeline("ingest", document.project_id, document.owner_id)
    lasting = Q(is_filed=True) | Q(format__in=GROWING_FORMATS)
    kept = Document.objects.visible_to(owner).current().filter(lasting)
    own = Document.objects.filter(ingestion=document.ingestion_id or 0, section_count__gt=0)
    return (kept | own).exclude(pk=document.pk or 0)


def check_not_ingested(document: Document) -> None:
    earlier = _earlier(document)
    namesakes = earlier.filter(path=document.path)
    twins = (namesakes if namesakes.exists() else earlier).filter(digest=document.digest)
    if twin := next((twin for twin in twins if is_copy(document, twin)), None):
        document.format = twin.format
        _rely_on(document, [twin.pk])
        raise AlreadyKnown(known_as(document, twin))


def is_copy(document: Document, twin: Document) -> bool:
    """Whether equal text makes it a copy. A rule file elsewhere is not: its path sets its scope."""
    if document.imported_by or twin.imported_by:
        alike = [(each.path, each.imported_by, each.paths) for each in (document, twin)]
        return alike[0] == alike[1]
    is_rules = is_rule_file(document.path) or twin.format == "rules"
    return document.path == twin.path or not is_rules


def check_not_behind(document: Document) -> None:
    """Skip a file from an older commit, or a stale clone would undo the team's changes."""
    same = Document.objects.relying().filter(project=document.project_id, path=document.path)
    changes = same.changes().filter(replaced_by=None)
    if document.as_of and changes.filter(tree=document.tree, as_of__gt=document.as_of).exists():
        raise AlreadyKnown("it has been ingested from a later commit; pull, or use --force")


def known_as(document: Document, twin: Document) -> str:
    return "already ingested" + f", as {twin}" * (twin.path != document.path)


def _rely_on(document: Document, ids: Sequence[int]) -> None:
    if document.pk:
        document.relies_on.add(*ids)


def new_sections(document: Document, parsed: Parsed, *, force: bool) -> list[Section]:
    """The unsaved sections. Also sets the document's fields from what the parser found."""
    document.format, document.paths = parsed.format, parsed.paths
    notes = "; ".join(filter(None, [document.note, parsed.note]))  # The first is of its encoding.
    document.note = scrub(notes, 500, document.project.extra_patterns)
    document.session_id = scrub(parsed.session_id, 200)
    sections = _sections_of(document, parsed)
    if parsed.session_id and not force:
        sections = not_yet_captured(document, sections)
    document.fingerprint = sections[0].digest if sections else ""
    if force:
        return sections
    same_file = Q(path=document.path) | Q(fingerprint=document.fingerprint, paths=document.paths)
    earlier = _earlier(document).filter(
        Q(format=parsed.format) if parsed.format in ("commits", "reviews") else same_file
    )
    known = dict(Section.objects.filter(document__in=earlier).values_list("digest", "document"))
    old = [section for section in sections if section.digest in known]
    _rely_on(document, list({known[section.digest] for section in old}))
    if parsed.format in GROWING_FORMATS:
        return _only_what_is_new(document, sections, [s for s in sections if s.digest not in known])
    versions = earlier_versions(document, sections)
    for section in [*old, *_only_cut_anew(document, sections, versions)]:
        section.data["is_old"] = True
    if not document.note and versions:
        document.note = "a new version"
    return sections


def _only_cut_anew(
    document: Document, sections: Sequence[Section], versions: Sequence[Document]
) -> list[Section]:
    """Rules that are only earlier ones of the same scope, unchanged, but split or joined."""
    if not any(version.is_filed and version.paths == document.paths for version in versions):
        return []
    # A rule that two files share may have been stored with only one of them.
    others = _earlier(document).filter(format="rules", is_filed=True).defer("findings")
    alike = [each for each in (*versions, *others) if each.paths == document.paths]
    rows = Section.objects.filter(document__in=alike, data__form__in=WHOLE_FORMS)
    now = Wording.of_rules(sections)
    intact = Wording.of_rules(
        row
        for row in rows.order_by("document", "number")
        if now.has_all_of(row.text) and now.has_heading(row.data.get("heading", ""))
    )
    return [s for s in sections if s.data["form"] in WHOLE_FORMS and intact.makes_up(s.text)]


def _sections_of(document: Document, parsed: Parsed) -> list[Section]:
    sections, patterns = [], document.project.extra_patterns
    for number, part in enumerate(parsed.parts, 1):
        given = {name: value for name, value in vars(part).items() if value}
        data = cast(Json, redact_values(given, patterns))
        text = data.pop("text", "")
        identity = [data.pop("identity", ""), data["form"], data.get("heading"), text]
        if parsed.format == "transcript" and data["voice"] == "reply":
            text = text if document.project.capture_replies else ""
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
        sections.append(Section(number=number, digest=digest, text=text, data=data))
    return sections


def _only_what_is_new(
    document: Document, whole: list[Section], new: list[Section]
) -> list[Section]:
    if whole and not new:
        raise AlreadyKnown("already ingested")
    if len(new) < len(whole):
        document.note = document.note or "only its new part"
        document.digest = ""  # It is not the whole file, if an earlier part is undone.
    return new


def _namesakes(document: Document) -> DocumentQuerySet:
    rows = Document.objects.filter(project=document.project_id, path=document.path)
    rows = rows.filter(ingestion__dry_run=False, replaced_by=None)
    return rows.exclude(format__in=GROWING_FORMATS).exclude(ingestion=document.ingestion_id or 0)


def _before(document: Document) -> DocumentQuerySet:
    rows = _namesakes(document).exclude(format=REMOVED)
    return rows.filter(pk__lt=document.pk) if document.pk else rows


def earlier_versions(document: Document, sections: Sequence[Section]) -> list[Document]:
    if document.format in GROWING_FORMATS or not (sections or document.format == REMOVED):
        return []
    return [old for old in _before(document).kept() if _is_one_file(old, document, sections, old)]


def later_version(document: Document, sections: Sequence[Section]) -> Document | None:
    """A version whose ingestion began after this one's, and finished first."""
    later = _namesakes(document).relying().changes().filter(pk__gt=document.pk, is_filed=True)
    found = (new for new in later if _is_one_file(document, new, sections, new))
    return next(found, None) if sections and document.format not in GROWING_FORMATS else None


def _is_one_file(
    old: Document, new: Document, sections: Sequence[Section], stored: Document
) -> bool:
    """Whether two with one path are one file. An unrelated `notes.md` from elsewhere is not."""
    is_own = old.owner_id == new.owner_id
    if new.tree and old.tree:
        is_from_here = new.tree == old.tree or _was_sent_from(new.tree, old)
    else:
        is_placed = "/" in new.path and (is_own or old.format != "rules")
        is_from_here = is_placed or (is_own and not old.tree)
    if is_from_here:
        return True
    kept = list(stored.sections.all())
    if is_own:
        return not _marks(sections).isdisjoint(_marks(kept))
    earlier, later = (kept, sections) if stored is old else (sections, kept)
    shared = Wording(later).share_of(earlier)
    # Rule files are made from templates, so only one that says all of a teammate's replaces it.
    return shared == 1 if old.format == "rules" else shared > 0.5


def _marks(sections: Iterable[Section]) -> set[str]:
    """Its paragraphs, and the headings of its rules and decisions."""
    marks = set()
    for section in sections:
        heading = section.data["form"] in WHOLE_FORMS and section.data.get("heading")
        marks |= {section.digest, heading or section.digest}
    return marks


def _was_sent_from(tree: str, document: Document) -> bool:
    return document.relied_on_by.filter(tree=tree, path=document.path).exists()


def replace_versions(document: Document, versions: Sequence[Document]) -> None:
    """Take old versions out of search. Their text stays, for evidence and for an undo."""
    repeats = _before(document).filter(
        Q(tree=document.tree) | Q(relies_on__in=versions), was_known=True
    )
    ids = [version.pk for version in versions]
    Document.objects.filter(pk__in=[*ids, *repeats.values_list("pk", flat=True)]).update(
        replaced_by=document
    )
    index.remove("document", ids)


def copies_of(version: Document, going: Collection[str]) -> DocumentQuerySet:
    """The files that were skipped as copies of it, as after a rename, and are still there."""
    copies = Document.objects.relying().filter(relies_on=version, was_known=True, replaced_by=None)
    return copies.exclude(path__in=going).order_by("-pk")


def keep_copies(document: Document, versions: Sequence[Document], going: Collection[str]) -> None:
    """Before `document` replaces these versions, move each one's text to a file that copies it."""
    for version in versions:
        copies, holder = list(copies_of(version, going)), document
        if copies and version.digest != document.digest:
            holder = copies.pop(0)
            holder.was_known, holder.is_filed = False, True
            holder.note = f"formerly a copy of {version}"
            holder.fingerprint = version.fingerprint
            holder.distilled_through = version.section_count
            rows = version.sections.order_by("number")
            store_sections(
                holder, [Section(digest=s.digest, text=s.text, data=s.data) for s in rows]
            )
        for copy in copies:
            copy.relies_on.set([holder])
