"""Finds the proposals, decided or not, whose source text has left a project's files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from django.db.models import QuerySet

from dreaming.distillers.local.documents import LONGEST_QUOTE
from dreaming.documents.candidates import File, paths_going
from governance.models import Proposal
from ingest.documents.citations import made_from, source_of
from ingest.documents.parsers.parts import WHOLE_FORMS
from ingest.documents.versions import copies_of
from ingest.documents.wording import Wording, plain
from ingest.models import Document, Ingestion, Section
from ingest.models.documents import GROWING_FORMATS
from memories.canon.content import Evidence


@dataclass(frozen=True)
class Loss:
    file: File
    proposal: Proposal
    heading: str  # Of a rule or a decision.
    text: str
    evidence: Evidence

    @property
    def is_still_said(self) -> bool:
        """Whether the file has every line of it, though no section is the same."""
        is_in_force = any(section.data["form"] in WHOLE_FORMS for section in self.file.sections)
        return is_in_force and Wording.of_rules(self.file.sections).has_all_of(self.text)

    @property
    def is_only_cut_anew(self) -> bool:
        """It is still said, and in no section that will be proposed."""
        old = Wording.of_rules(section for section in self.file.sections if section.is_old)
        return self.is_still_said and old.has_all_of(self.text)


def losses_in(job: Ingestion, files: Sequence[File]) -> Iterator[Loss]:
    yield from _awaiting_deletion(job, files)
    if gone := _gone_sections(files):
        replaced = [version.pk for file in files for version in file.versions]
        documents = Document.objects.filter(project=job.project_id)
        elsewhere = documents.current().exclude(pk__in=replaced)
        yield from _lost_rules(job, gone, set(elsewhere.values_list("pk", flat=True)))
        written = documents.exclude(format__in=(*GROWING_FORMATS, *WHOLE_FORMS))
        made = _proposals_with_quotes(job, set(written.values_list("pk", flat=True)))
        yield from _lost_sentences(gone, made, _Remaining(files, elsewhere))


def _awaiting_deletion(job: Ingestion, files: Sequence[File]) -> Iterator[Loss]:
    """Memories with a pending deletion, whose text may have come back in these files."""
    by_path = {file.document.path: file for file in files}
    deletions = Proposal.objects.filter(project=job.project_id, source="ingest", operation="delete")
    for proposal in deletions.pending().select_related("target"):
        if (file := by_path.get(proposal.document)) and (target := proposal.target):
            yield Loss(file, proposal, target.title, target.body, proposal.evidence[-1])


def _gone_sections(files: Sequence[File]) -> list[tuple[File, Section]]:
    stays = {section.digest for file in files for section in file.sections}
    going = paths_going(files)
    copied = {file.document.digest for file in files if file.document.was_known} - {""}
    return [
        (file, section)
        for file in files
        for version in file.versions
        if version.digest not in copied and not copies_of(version, going).exists()
        for section in version.sections.all()
        if section.digest not in stays
    ]


def _proposals_with_quotes(job: Ingestion, document_ids: set[int]) -> list[tuple[Proposal, str]]:
    """The proposals made from those documents, each with its normalised quote."""
    return [
        (proposal, plain(proposal.evidence[0]["quote"]))
        for proposal in made_from(job.project_id, document_ids)
        if proposal.status != Proposal.Status.MERGED and proposal.operation != "delete"
    ]


def _lost_rules(
    job: Ingestion, gone: list[tuple[File, Section]], searched: set[int]
) -> Iterator[Loss]:
    """Lost rules and decisions, proposed from this file or from another with the same text."""
    gone = [(file, section) for file, section in gone if section.data["form"] in WHOLE_FORMS]
    holders: dict[str, set[int]] = {section.digest: set() for _, section in gone}
    documents = Document.objects.filter(project=job.project_id, format__in=WHOLE_FORMS)
    rows = Section.objects.filter(document__in=documents.kept()).values_list("digest", "document")
    for digest, document_id in rows.iterator() if gone else ():
        holders.get(digest, set()).add(document_id)
    made = _proposals_with_quotes(job, set(documents.values_list("pk", flat=True))) if gone else []
    for path, lost in groupby(gone, lambda pair: pair[0].document.path):
        own = [(file, section) for file, section in lost if not holders[section.digest] & searched]
        sources = set(documents.filter(path=path).values_list("pk", flat=True))
        sources.update(*(holders[section.digest] for _, section in own))
        texts = [plain(section.text) for _, section in own]
        for proposal, quote in (each for each in made if source_of(each[0]) in sources):
            for (file, section), text in zip(own, texts, strict=True):
                if text == quote or (
                    text.startswith(quote[:-1]) and _is_truncated(proposal, section)
                ):
                    heading = section.data.get("heading", "")
                    yield Loss(file, proposal, heading, section.text, proposal.evidence[0])
                    break


def _is_truncated(proposal: Proposal, section: Section) -> bool:
    """Whether the quote may be only the start of its text, as for a long rule or a decision."""
    is_long = len(proposal.evidence[0]["quote"]) > LONGEST_QUOTE // 2
    return is_long or bool(section.data["form"] == "decision")


def _lost_sentences(
    gone: list[tuple[File, Section]], made: list[tuple[Proposal, str]], remaining: "_Remaining"
) -> Iterator[Loss]:
    prose = (pair for pair in gone if pair[1].data["form"] in ("prose", "code"))
    for file, lost in groupby(prose, lambda pair: pair[0]):
        text = plain("\n".join(section.text for _, section in lost))
        for proposal, quote in made:
            if quote in text and quote not in remaining:
                yield Loss(file, proposal, "", proposal.evidence[0]["quote"], proposal.evidence[0])


@dataclass
class _Remaining:
    """The text still in the project: a sentence can survive a rewrite, or be in another file."""

    files: Sequence[File]
    elsewhere: QuerySet[Document]

    @cached_property
    def _sent(self) -> str:
        sections = (section for file in self.files for section in file.sections)
        return plain("\n".join(s.text for s in sections if s.data["form"] != "context"))

    def __contains__(self, quote: str) -> bool:
        longest = max(filter(str.isascii, quote.split()), key=len, default="")
        others = Section.objects.filter(document__in=self.elsewhere, text__icontains=longest)
        others = others.exclude(document__format__in=GROWING_FORMATS).exclude(data__form="context")
        texts = others.values_list("text", flat=True)
        return quote in self._sent or any(quote in plain(text) for text in texts.iterator())
