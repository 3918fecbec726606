from handoffs.models import Digest, Handoff
from ingest.models import Session
from memories.cleanup.purging import Purge
from memories.cleanup.retention import project_rule
from mori_core.declarations import Declaration


def _purge_session(purge: Purge, session: Session) -> None:
    """Its successors inherited its words, so theirs are made again from their own events."""
    heirs, generation = {session.pk}, {session.pk}
    while generation:
        taken = Handoff.objects.filter(source__in=generation, holder__isnull=False)
        generation = set(taken.values_list("holder", flat=True)) - heirs
        heirs |= generation
    handoffs = Handoff.objects.filter(source__in=heirs)
    handed_on = set(
        handoffs.exclude(state__in=["open", "offered"]).values_list("source", flat=True)
    )
    purge.note(Handoff, handoffs.count())
    handoffs.delete()
    purge.note(Digest, Digest.objects.filter(session__in=heirs).delete()[0])
    Session.objects.filter(pk__in=heirs - handed_on).update(handed_through=0)


DECLARATION = Declaration(
    retention_rules=[project_rule("Handoffs", Handoff, "worked_at")],
    models_to_reassign=[Handoff],
    on_session_purge=[_purge_session],
)
