"""Files what was found in a session, whoever found it."""

from collections.abc import Sequence

from dreaming.findings import Finding, Material
from dreaming.models import DreamRun, Stretch
from dreaming.proposing import Draft, file_drafts, prepare
from dreaming.sessions.suggested import without_suggested
from dreaming.sessions.summaries import provenance_of
from dreaming.unmerged_branches import note_unmerged
from governance.models import Proposal
from ingest.models import Session
from memories.models.provenance import Provenance
from memories.search.vectors import fill_embeddings
from mori_core.actors import Actor


def dreamer_of(session: Session) -> Actor:
    """It proposes in the owner's name and in that one project, and can approve nothing."""
    return Actor.pipeline("dream", session.project_id, session.owner_id)


def drafts_from(
    session: Session, material: Material, findings: Sequence[Finding], distiller: str
) -> list[Draft]:
    """Turn a session's findings into drafts. Slow, so call it outside any transaction."""
    if not findings:
        return []
    fill_embeddings(wait=True)  # Otherwise the comparison would depend on how far a worker has got.
    provenance: Provenance = {
        **provenance_of(session),
        "distiller": distiller,
        "person": session.owner.username,
        "branch": session.branch,
    }
    return prepare(material, without_suggested(session, findings), provenance, "dream")


def file_dream(session: Session, drafts: Sequence[Draft]) -> list[Proposal]:
    """Inside the caller's governed write. Returns what is new in the queue."""
    filed = file_drafts(dreamer_of(session), drafts)
    note_unmerged(filed)
    return filed


def file_stretch(
    stretch: Stretch, drafts: Sequence[Draft], distiller: str, error: str = ""
) -> list[Proposal]:
    """Like `file_dream`, and also records the `DreamRun`."""
    filed = file_dream(stretch.session, drafts)
    DreamRun.objects.create(
        session=stretch.session,
        distiller=distiller,
        events=stretch.through - stretch.after,
        proposals=len(filed),
        error=error,
    )
    return filed
