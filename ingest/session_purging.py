"""Removes a session, and what was made from it."""

import json
import re
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from governance.models import Proposal
from governance.review import grouping
from ingest.capture.sessions import remove_session
from ingest.documents.sections import discard_documents
from ingest.models import Document, Event, Ingestion, PurgedSession, Section, Session
from memories.canon import lifecycle
from memories.cleanup.purging import Purge, purging
from memories.cleanup.secret_fragments import SHORTEST
from memories.models import AuditEntry, Memory, MemoryType
from mori_common.upload_rules import media_type
from mori_core.actors import Actor
from mori_core.declarations import declared
from mori_core.errors import Conflict


def purge_session(
    *, actor: Actor, session_id: str, owner: User | None = None, preview: bool = False
) -> dict[str, int]:
    """Purge a session. Memories approved from it stay, as a person chose them, but lose quotes.

    Agents choose their own ids, so `owner` is needed where two people have used this one.
    """
    with purging(actor, "a session", preview=preview) as purge:
        purge.session_id = session_id
        # A merge of projects, or an import of its beginning, gives a namesake a suffix.
        named = rf"^{re.escape(session_id)}(@[0-9]+)*$"
        sessions = Session.objects.filter(external_id__regex=named)
        transcripts = Document.objects.filter(session_id__regex=named).exclude(session_id="")
        if owner:
            sessions, transcripts = sessions.filter(owner=owner), transcripts.filter(owner=owner)
        _require_one_owner(sessions, transcripts)
        for owner_id in {row.owner_id for row in (*sessions.all(), *transcripts)}:
            PurgedSession.objects.get_or_create(
                owner_id=owner_id, digest=PurgedSession.digest_of(session_id)
            )
        for transcript in transcripts:
            _remove_evidence(purge, f"{transcript.get_absolute_url()}?")
            purge.note(Section, transcript.section_count)
            discard_documents(Document.objects.filter(pk=transcript.pk))
            Ingestion.objects.filter(pk=transcript.ingestion_id).update(proposals=[])
        for session in sessions:
            for remove in declared().on_session_purge:
                remove(purge, session)
            summaries = session.project.memories.filter(
                type=MemoryType.SUMMARY, provenance__session_id=session_id
            )
            for summary in summaries.filter(owner=session.owner_id):
                lifecycle.erase(actor=actor, memory=summary)
                purge.note(Memory, 1)
                purge.tables.add(Memory.history.model._meta.db_table)
            _remove_evidence(purge, f"{session.get_absolute_url()}?")
            purge.note(Event, session.events.count())
            purge.note(Session, 1)
            remove_session(session)
    return dict(purge.counts)


def _require_one_owner(*found: QuerySet[Any]) -> None:
    names = {name for rows in found for name in rows.values_list("owner__username", flat=True)}
    if len(owners := sorted(names)) > 1:
        raise Conflict(
            f"{' and '.join(owners)} each have a session with that id. Say whose, with --user."
        )


def scrub_unparsed(purge: Purge, text: str) -> None:
    """Drop unparsed files that hold the text, and all binary ones, which cannot be searched."""
    spellings = {text.lower(), json.dumps(text.lower())[1:-1]}
    for document in Document.objects.exclude(content=None).iterator(1):
        content = bytes(document.content or b"")
        if media_type(content) or any(s in content.decode().lower() for s in spellings):
            purge.rewrite(document, {"content": None, "note": "dropped by a purge; send it again"})


def _remove_evidence(purge: Purge, link: str) -> None:
    names = []
    tables: list[QuerySet[Any]] = [Proposal.objects.all(), Memory.objects.all()]
    for rows in (*tables, Memory.history.all()):
        citing = rows.alias(cited=Cast("evidence", TextField())).filter(cited__contains=link)
        for row in list(citing):
            kept = [item for item in row.evidence if not item.get("link", "").startswith(link)]
            if isinstance(row, Proposal) and not kept and row.status != Proposal.Status.APPROVED:
                names.append(row.name)
                grouping.regroup_without(row)
                grouping.unindex([row.pk])
                row.delete()
                purge.note(Proposal, 1)
            else:
                purge.rewrite(row, {"evidence": kept})
    # A dream names a proposal with the session's words, and the audit log has that name.
    for name in names:
        in_use = (
            Memory.objects.filter(name__contains=name).exists()
            or Proposal.objects.filter(name__contains=name).exists()
        )
        if len(name) >= SHORTEST and not in_use:
            purge.scrub(name, only=[AuditEntry])
