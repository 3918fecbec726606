"""Turns what people have changed in the wiki into proposals."""

from collections.abc import Sequence
from pathlib import Path

from governance.models import Proposal
from governance.review.importing import propose_content
from governance.review.proposals import Ask, propose
from governance.review.saving import name_for
from memories.canon.content import NAME
from memories.canon.markdown_files import from_markdown
from memories.models import Memory, Project
from mori_core.actors import Actor
from mori_core.errors import Invalid, Refusal
from teamwork.wiki.repository import Change, Repository

_LONGEST_PAGE = 1_000_000


def collect(scope: int, repository: Repository, unwritten: Sequence[Change] = ()) -> list[Path]:
    """Propose the edited pages, and return them. Ignores what a killed run wrote of `unwritten`."""
    pages = _edited(repository, unwritten)
    notes = [f"{page.name}: {_outcome(scope, repository, page)}" for page in pages]
    if pages:
        repository.take_back_edits(notes)
    return pages


def rescue(scope: int, repository: Repository, unwritten: Sequence[Change]) -> list[Path]:
    """Propose edits before a repository is replaced. Returns the pages that were refused."""
    # The page of an erased memory would bring its text back.
    versions = Memory.history.filter(project=scope or None)
    pages = [
        page
        for page in _edited(repository, unwritten)
        if versions.filter(name=page.stem).exists() or not repository.text_before_edit(page)
    ]
    return [page for page in pages if _outcome(scope, repository, page) != "proposed"]


def _edited(repository: Repository, unwritten: Sequence[Change]) -> list[Path]:
    ours = {
        (name, text and text.encode()) for each in unwritten for name, text in each.pages.items()
    }
    return [
        page
        for page in repository.edited_pages()
        if _is_unreadable(page)
        or (page.stem, page.read_bytes() if page.exists() else None) not in ours
    ]


def _is_unreadable(page: Path) -> bool:
    return page.is_symlink() or (page.exists() and page.stat().st_size > _LONGEST_PAGE)


def _outcome(scope: int, repository: Repository, page: Path) -> str:
    project = Project.objects.filter(pk=scope).first()
    if scope and project is None:
        return "not proposed. This store has no such project."
    try:
        _propose(project and (project.merged_into or project), repository, page)
    except Refusal as refusal:
        return f"not proposed. {refusal}"
    return "proposed"


def _propose(project: Project | None, repository: Repository, page: Path) -> None:
    actor = Actor.console("wiki")
    target = Memory.objects.undeleted().filter(project=project, name=page.stem).first()
    if _is_unreadable(page):
        raise Invalid("It is a link, or too large.")
    if not page.exists():
        if target:
            propose(
                actor=actor, ask=Ask(project, {}, target, Proposal.Operation.DELETE, source="wiki")
            )
        return
    content, facts = from_markdown(page.read_bytes(), page.stem)
    if not NAME.fullmatch(str(facts.get("name") or page.stem)):
        content["name"] = name_for(actor, content["title"], project)
    if target and (before := repository.text_before_edit(page)):
        # Against the version that was edited, so that a later approval shows as a conflict.
        target.version = from_markdown(before.encode(), page.stem)[1].get("version", target.version)
        content.setdefault("pinned", False)
        content.setdefault("guards", [])
        propose(actor=actor, ask=Ask(project, content, target, source="wiki"))
    else:
        propose_content(actor, Ask(project, content, source="wiki"))
