"""Keeps the wiki in step with canon. A repository that fails holds up no other."""

import json
import logging
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.db.models import Max
from filelock import FileLock, Timeout

from memories.models import AuditEntry, AuditHead, Memory, Project
from mori_common.home import write_atomically
from mori_core.caching import cache_errors
from mori_core.errors import Unavailable
from teamwork.wiki import edits, strays
from teamwork.wiki.changes import changes_between, scopes_changed
from teamwork.wiki.repository import Repository

_FAILURE = "wiki-failure"
_ANEW = -1  # In place of a last written version: rebuild the repository.

logger = logging.getLogger(__name__)


def is_on() -> bool:
    return bool(settings.MORI_WIKI and shutil.which("git"))


def _repositories() -> dict[int, Path]:
    """By project id; 0 is the global scope."""
    folders = Path(settings.MORI_WIKI_DIR).glob("[0-9]*-*/.git")
    return {int(git.parent.name.partition("-")[0]): git.parent for git in folders}


def synchronise(*, collect_edits: bool = False, patience: float = -1) -> int:
    """Returns the number of edits that it found. Safe to run twice.

    Waits `patience` seconds for another run to end, or for ever, and else raises `Timeout`.
    """
    if not is_on():
        return 0
    root = Path(settings.MORI_WIKI_DIR)
    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(root / "lock", timeout=patience, mode=0o600):
        marker = root / "position.json"
        position = _read_position(marker)
        head = AuditHead.objects.first() or AuditHead()
        latest = Memory.history.aggregate(last=Max("history_id"))["last"] or 0
        written = position.get("version", 0)
        due = dict.fromkeys(scopes_changed(written), written)
        if collect_edits:
            due |= dict.fromkeys(_repositories(), written)
        due |= {int(scope): since for scope, since in position.get("behind", {}).items()}
        # Only a marker from 0.1.0 has "audit". Erasures since then were not counted in `purges`.
        uncounted = AuditEntry.objects.filter(pk__gt=position.get("audit", head.number))
        # What was purged or erased must leave git's history too, so that is written anew.
        if position.get("purges") != head.purges or uncounted.filter(op="memory.erase"):
            due = dict.fromkeys([*due, *_repositories()], _ANEW)
        found, behind, failures = 0, {}, []
        for scope, since in sorted(due.items()):
            try:
                found += _bring_up_to_date(scope, since, latest)
            except (OSError, subprocess.SubprocessError) as error:
                behind[str(scope)] = since
                failures.append(f"{_folder_of(scope)}: {_cause(error)}")
        now = {"purges": head.purges, "version": latest, "behind": behind}
        if now != position:
            write_atomically(str(marker), json.dumps(now).encode(), durable=True)
    if failures:
        raise Unavailable(
            f"The wiki cannot be written. {'; '.join(failures)}. If that folder is damaged, move"
            " it out of the wiki's folder, and it is written anew."
        )
    return found


def _read_position(marker: Path) -> dict[str, Any]:
    """How far the wiki is written. If that cannot be read, every repository is rebuilt."""
    try:
        return dict(json.loads(marker.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def synchronise_unattended(*, collect_edits: bool) -> None:
    """For the background task. It waits only briefly for the lock, since dreams need the thread."""
    try:
        synchronise(collect_edits=collect_edits, patience=3 if collect_edits else 0)
    except Timeout:
        return
    except (Unavailable, OSError) as error:
        if str(error) != last_failure():
            logger.error("%s", error)
        cache.set(_FAILURE, str(error), 300)
    else:
        cache.delete(_FAILURE)


def last_failure() -> str:
    with suppress(*cache_errors()):
        return str(cache.get(_FAILURE, ""))
    return ""


def before_purge() -> None:
    """Edits become proposals first, so that the purge reaches them."""
    if Path(settings.MORI_WIKI_DIR).exists():
        with suppress(Unavailable):  # A repository that is broken is about to be replaced.
            synchronise(collect_edits=True)


def after_purge(texts: Sequence[str]) -> None:
    if Path(settings.MORI_WIKI_DIR).exists():
        if is_on():
            synchronise()
        else:
            for folder in _repositories().values():
                strays.keep(folder)
                shutil.rmtree(folder)
        strays.purge(texts)


def _folder_of(scope: int) -> Path:
    name = Project.objects.filter(pk=scope).values_list("name", flat=True).first() or "global"
    return _repositories().get(scope) or Path(settings.MORI_WIKI_DIR, f"{scope}-{name}")


def _cause(error: Exception) -> str:
    said = getattr(error, "stderr", None)
    return said.decode("utf-8", "replace").strip().partition("\n")[0] if said else str(error)


def _bring_up_to_date(scope: int, since: int, latest: int) -> int:
    folder = _folder_of(scope)
    if since == _ANEW or not folder.exists():
        _write_anew(scope, folder, latest)
        return 0
    repository, changes = Repository(folder), changes_between(scope, since, latest)
    strays.keep(folder)  # Reverting an edit would delete files that are not pages.
    edited = edits.collect(scope, repository, changes)  # So that none rides along in a commit.
    if changes:
        repository.append(changes)
    return len(edited)


def _write_anew(scope: int, folder: Path, latest: int) -> None:
    """Rebuild a repository beside the old one, which stays until its edits are saved."""
    scratch = Path(settings.MORI_WIKI_DIR, "scratch")
    if scratch.exists():
        shutil.rmtree(scratch)
    new = Repository(scratch / "new")
    if changes := changes_between(scope, 0, latest):
        new.append(changes)
    refused = []
    if folder.exists():
        with suppress(subprocess.CalledProcessError):  # Damaged: git cannot say what was edited.
            refused = edits.rescue(scope, Repository(folder), changes)
        for page in filter(Path.exists, refused):
            shutil.copyfile(page, new.folder / page.name, follow_symlinks=False)
        strays.keep(folder)
        folder.rename(scratch / "old")
    if changes or refused:
        new.folder.rename(folder)
    shutil.rmtree(scratch)
