"""Files that someone put in a repository, and that are not pages. They are kept outside git."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from memories.canon.content import PURGED
from memories.cleanup.secret_fragments import SecretFragments


def _root() -> Path:
    return Path(settings.MORI_WIKI_DIR, "not-pages")


def keep(repository: Path) -> None:
    """Copy a repository's other files to where rebuilding it cannot delete them."""
    for entry in repository.iterdir():
        if entry.name == ".git" or entry.suffix.lower() == ".md" or entry.is_symlink():
            continue
        for file in entry.rglob("*") if entry.is_dir() else [entry]:
            copy = _root() / repository.name / file.relative_to(repository)
            if _is_plain(file) and (
                not copy.exists() or copy.stat().st_mtime < file.stat().st_mtime
            ):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)


def purge(texts: Sequence[str]) -> None:
    for file in filter(_is_plain, _root().rglob("*")):
        before = after = file.read_bytes().decode("utf-8", "surrogateescape")
        for text in texts:
            after = SecretFragments(text).replace(after, PURGED)
        if after != before:
            file.write_bytes(after.encode("utf-8", "surrogateescape"))


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
