"""Writes each version of canon as a commit, and turns edits into proposals."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Max
from filelock import FileLock

from governance.models import Proposal
from governance.publishing.wiki.repository import Repository
from governance.review.importing import propose_content
from governance.review.proposals import Ask, propose
from governance.review.saving import name_for
from memories.content import NAME
from memories.markdown_files import from_markdown, to_markdown
from memories.models import AuditEntry, AuditHead, Memory, Project, Tier
from mori.core.actors import Actor
from mori.core.errors import Invalid, Refusal
from mori_client.common.home import write_atomically

_LONGEST_PAGE = 1_000_000


def is_on() -> bool:
    return bool(settings.MORI_WIKI and shutil.which("git"))


def _repositories() -> dict[int, Path]:
    """By project id; 0 is the global scope."""
    folders = Path(settings.MORI_WIKI_DIR).glob("[0-9]*-*/.git")
    return {int(git.parent.name.partition("-")[0]): git.parent for git in folders}


def synchronise(*, collect_edits: bool = False) -> int:
    """Returns the number of edits that it found. Safe to run twice."""
    if not is_on():
        return 0
    root = Path(settings.MORI_WIKI_DIR)
    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(root / "lock", mode=0o600):
        marker = root / "position.json"
        position = json.loads(marker.read_text()) if marker.exists() else {}
        head = AuditHead.objects.first() or AuditHead()
        # Only a marker from 0.1.0 has "audit". Erasures since then were not counted in `purges`.
        uncounted = AuditEntry.objects.filter(pk__gt=position.get("audit", head.number))
        # What was purged or erased must leave git's history too, so that is written anew.
        if position.get("purges") != head.purges or uncounted.filter(op="memory.erase"):
            for folder in _repositories().values():
                shutil.rmtree(folder)
            position = {}
        latest = Memory.history.aggregate(last=Max("history_id"))["last"] or 0
        versions = Memory.history.filter(history_id__range=(position.get("version", 0) + 1, latest))
        folders = _repositories() if collect_edits else {}
        opened = {scope: Repository(folder) for scope, folder in folders.items()}
        edits = sum(_collect(scope, repository) for scope, repository in opened.items())
        now = {"purges": head.purges, "version": latest}
        for version in versions.order_by("history_id").iterator():
            if _commit(version, opened):
                state = {**now, "version": version.history_id}
                write_atomically(str(marker), json.dumps(state).encode())
        if now != position:
            write_atomically(str(marker), json.dumps(now).encode())
    return edits


def after_purge(texts: Sequence[str]) -> None:
    if Path(settings.MORI_WIKI_DIR).exists():
        if is_on():
            synchronise()
        else:
            for folder in _repositories().values():
                shutil.rmtree(folder)


def _is_published(version: Any) -> bool:
    retired = version and (version.deleted_at or version.superseded_by_id)
    return bool(version and version.tier == Tier.CANONICAL and not retired)


def _commit(version: Any, opened: dict[int, Repository]) -> bool:
    previous = Memory.history.filter(id=version.id, version=version.version - 1).first()
    touched: dict[int, Repository] = {}
    for state, text in ((previous, None), (version, to_markdown(version))):
        if _is_published(state):
            scope = state.project_id or 0
            name = f"{scope}-{state.project.name if scope else 'global'}"
            folder = _repositories().get(scope) or Path(settings.MORI_WIKI_DIR, name)
            if scope not in opened:  # Someone's edit must not ride along in this commit.
                opened[scope] = Repository(folder)
                _collect(scope, opened[scope])
            touched[scope] = opened[scope]
            touched[scope].write(state.name, text)
    for repository in touched.values():
        message = f"{version.name}: {version.change}"
        repository.commit(message, version.changed_by, version.updated_at)
    return bool(touched)


def _collect(scope: int, repository: Repository) -> int:
    pages, notes = repository.edited_pages(), []
    project = Project.objects.filter(pk=scope).first()
    for page in pages:
        try:
            _propose(project and (project.merged_into or project), repository, page)
            notes.append(f"{page.name}: proposed")
        except Refusal as refusal:
            notes.append(f"{page.name}: not proposed. {refusal}")
    if pages:
        repository.take_back_edits(notes)
    return len(pages)


def _propose(project: Project | None, repository: Repository, page: Path) -> None:
    actor = Actor.console("wiki")
    target = Memory.objects.undeleted().filter(project=project, name=page.stem).first()
    if page.is_symlink() or (page.exists() and page.stat().st_size > _LONGEST_PAGE):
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
        propose(actor=actor, ask=Ask(project, content, target, source="wiki"))
    else:
        propose_content(actor, Ask(project, content, source="wiki"))
