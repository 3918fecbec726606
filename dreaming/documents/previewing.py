"""What an ingestion would read, propose and cost. It stores nothing, and calls no model."""

from dreaming.documents.candidates import File, find_candidates
from dreaming.documents.choosing import choose
from dreaming.documents.estimating import NEEDS_MODEL, Estimate, chunks, uses_model
from ingest.documents import uploads, versions
from ingest.documents.serializers import file_report
from ingest.documents.uploads import Files, Origin
from ingest.models import Document, Ingestion
from mori_common.text import count
from mori_common.types import Json
from mori_core.actors import Actor


def preview(actor: Actor, job: Ingestion, files: Files, origin: Origin) -> Json:
    estimate, rows, local, twins = Estimate(), [], [], dict[str, Document]()
    for document in uploads.draft_documents(actor, job.project, files, origin):
        twin = twins.get(document.digest)
        if twin and not job.force and versions.is_copy(document, twin):
            document.content, document.was_known = None, True
            document.note = versions.known_as(document, twin)
        sections, calls = uploads.read_document(document, force=job.force), estimate.calls
        twins |= {document.digest: document} if sections else {}
        is_image = document.format == "image" and not document.was_known
        if is_image and uses_model(job):
            estimate.add_image()
        elif is_image:
            document.note = NEEDS_MODEL
        for segments, _ in chunks(document, sections) if uses_model(job, document) else ():
            estimate.add(segments)
        if estimate.calls == calls:
            local.append(File(document, sections, versions.earlier_versions(document, sections)))
            find_candidates(job, local[-1])
        size = len(sections) or int(estimate.calls > calls)
        rows.append(file_report(document) | {"sections": size})
    plan = choose(job, local)
    proposed = [choice.in_a_report() for choice in plan.choices if choice.adds_a_proposal]
    summary = f"It would make {count(len(proposed), 'proposal')}"
    if estimate.calls:
        room = job.max_proposals - sum(item["ranked"] for item in proposed)
        summary += (
            f", and the model may add {room} from ordinary documents. It would take {estimate}."
        )
    else:
        summary += f" and {count(plan.leads, 'lead')}. It would be free: no model is used."
    costs = {"calls": estimate.calls, "dollars": estimate.dollars, "summary": summary}
    return {
        "status": "preview",
        "documents": rows,
        "proposals": proposed,
        "leads": plan.leads,
        "errors": [],
        "estimate": {**costs, "proposals": len(proposed)},
    }
