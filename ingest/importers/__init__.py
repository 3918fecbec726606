"""Other memory stores, read into proposals."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.db import transaction
from django.db.models import Max

from governance.models import Proposal
from governance.review.importing import propose_content
from governance.review.proposals import Ask
from ingest.importers import ai_memory, original
from ingest.importers.entries import Entry
from memories import audit
from memories.canon.scopes import Routing
from memories.models.provenance import Provenance
from memories.projects.lookups import ensure_project
from mori_common.home import fingerprint
from mori_core.actors import Actor
from mori_core.errors import Invalid, Refusal

FALLBACK_PROJECT = "imported"


@dataclass
class Report:
    proposed: list[str] = field(default_factory=list)
    known: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)


def _entries(path: Path) -> Iterator[Entry]:
    if not path.exists():
        raise Invalid(f"{path} does not exist.")
    if path.is_dir():
        return ai_memory.read(path) if any(path.rglob("_meta.md")) else original.read_markdown(path)
    with path.open("rb") as file:
        is_database = file.read(15) == b"SQLite format 3"
    if path.suffix.lower() == ".md":
        return original.read_markdown(path)
    return original.read_database(path) if is_database else original.read_dump(path)


def _one_for_each_project(actor: Actor, entries: Iterator[Entry]) -> Iterator[Entry]:
    for entry in entries:
        if entry.is_global or len(entry.tagged_with) < 2:
            yield entry
            continue
        try:
            homes = Routing([], entry.tagged_with, is_global=False).homes(actor, entry.project)
        except Refusal as refusal:
            yield replace(entry, skipped=str(refusal))
        else:
            yield from (
                replace(entry, project=home, content=entry.content.copy()) for home in homes
            )


def import_memories(*, actor: Actor, path: Path, project: str, dry_run: bool) -> Report:
    actor.require_admin()
    report = Report()
    latest = Proposal.objects.aggregate(last=Max("pk"))["last"] or 0
    titles: dict[tuple[str, str], str] = {}
    with audit.batch():
        for entry in _one_for_each_project(actor, _entries(path)):
            try:
                if entry.skipped:
                    raise Invalid(entry.skipped)
                name, title = entry.content["name"], entry.content["title"]
                if titles.setdefault((entry.project, name), title) != title:
                    entry.content["name"] = f"{name[:190]}-{fingerprint(title)[:8]}"
                with audit.governed_write():
                    proposal = _propose(actor, entry, project or FALLBACK_PROJECT)
                    transaction.set_rollback(dry_run)
            except Refusal as refusal:
                report.skipped.append((entry.origin, str(refusal)))
                continue
            if proposal and proposal.pk > latest:
                report.proposed.append(f"{proposal.scope_label}: {proposal.name}")
            else:
                report.known += 1
    if not (report.proposed or report.known or report.skipped):
        raise Invalid(f"{path} holds no memories in a form that Mori knows.")
    return report


def _propose(actor: Actor, entry: Entry, fallback: str) -> Proposal | None:
    project = None if entry.is_global else ensure_project(actor, entry.project or fallback)
    provenance: Provenance = {"imported_from": entry.origin, "protected": entry.protected}
    ask = Ask(
        project, entry.content, evidence=entry.evidence, provenance=provenance, source="import"
    )
    return propose_content(actor, ask)
