"""Carries out an ingestion's plan, in writes that are each short and safe to repeat."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db.models import F

from dreaming.documents.candidates import File, find_candidates, paths_going
from dreaming.documents.choosing import Choice, Plan, choose
from dreaming.proposing import file_drafts
from governance.models import Proposal
from governance.review import leads, proposals
from ingest.documents import versions
from ingest.documents.past_sessions import make_session, unmade_transcripts
from ingest.models import Document, Ingestion
from memories import audit
from mori_common.upload_rules import REMOVED
from mori_core.declarations import declared
from mori_core.errors import Conflict
from mori_core.jobs.child_process import pausing_for_other_writers


def file_documents(job: Ingestion, documents: Sequence[Document]) -> None:
    files = [_file_for(job, document) for document in documents]
    plan = choose(job, files)
    for document, proposal in () if job.dry_run else plan.outdated:
        with _unless_undone(job):
            _withdraw(plan, document, proposal)
    for choice in plan.choices:
        with _unless_undone(job):
            _propose(plan, choice)
    going = paths_going(files)
    for file in files:
        with _unless_undone(job):
            if not job.dry_run and (file.sections or file.document.format == REMOVED):
                versions.keep_copies(file.document, file.versions, going)
                versions.replace_versions(file.document, file.versions)
            done = {"is_filed": True, "findings": [], "distilled_through": F("section_count")}
            note = {"note": file.document.note} if file.sections else {}
            job.documents.filter(pk=file.document.pk).update(**done, **note)
    if not job.dry_run:
        for transcript in unmade_transcripts().filter(ingestion=job):
            make_session(transcript)
        for finish in declared().after_ingestion:
            finish(job)


def _file_for(job: Ingestion, document: Document) -> File:
    """The document with its candidates, or with none if a later ingestion has replaced it."""
    if document.replaced_by_id:
        return File(document, [], [])
    sections = list(document.sections.order_by("number"))
    if not job.dry_run and (later := versions.later_version(document, sections)):
        with _unless_undone(job):
            versions.replace_versions(later, [document])
        return File(document, [], [])
    file = File(document, sections, versions.earlier_versions(document, sections))
    find_candidates(job, file)
    return file


@contextmanager
def _unless_undone(job: Ingestion) -> Iterator[None]:
    with pausing_for_other_writers(), audit.governed_write():
        if Ingestion.objects.filter(pk=job.pk, status=Ingestion.Status.UNDONE).exists():
            raise Conflict("It was undone while it ran.")
        yield


def _withdraw(plan: Plan, document: Document, outdated: Proposal) -> None:
    proposal = Proposal.objects.undecided().filter(pk=outdated.pk).first()
    if proposal and proposal.is_lead:
        leads.drop([proposal])
    elif proposal:
        proposal.note = f"{document.path} has changed since."
        proposals.withdraw(actor=plan.actor, proposal=proposal, status=Proposal.Status.REPLACED)
        document.withdrew.append(proposal.pk)
        document.save(update_fields=["withdrew"])


def _propose(plan: Plan, choice: Choice) -> None:
    job, item = plan.job, choice.in_a_report()
    if job.dry_run:
        job.proposals += [item] * choice.adds_a_proposal
    else:
        facts = {name: item[name] for name in ("source", "kind", "ranked")}
        filed = file_drafts(plan.actor, [choice.draft])
        job.proposals += [{"id": each.pk, "title": each.title, **facts} for each in filed]
    job.leads += choice.is_new and choice.draft.ask.is_lead
    job.save(update_fields=["proposals", "leads"])
