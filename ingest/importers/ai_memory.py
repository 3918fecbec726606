"""An ai-memory wiki: a folder for each project, named by the `_meta.md` inside it."""

from collections.abc import Iterator
from pathlib import Path

from ingest.importers.entries import Entry
from memories.canon.content import name_from
from memories.canon.markdown_files import from_markdown
from memories.models import MemoryType, Tier

_TYPES = {
    "decisions": MemoryType.DECISION,
    "gotchas": MemoryType.PATTERN,
    "procedures": MemoryType.PATTERN,
    "_rules": MemoryType.PATTERN,
    "profile": MemoryType.PROFILE,
}
_NOT_KNOWLEDGE = ("_meta.md", "index.md", "bootstrap.md", "_pending/", "_lint/", "_prompts/", ".")


def read(root: Path) -> Iterator[Entry]:
    for manifest in sorted(root.rglob("_meta.md")):
        about = from_markdown(manifest.read_bytes(), "")[1]
        if about.get("project"):
            remote = "remote" in str(about.get("identity_source", ""))
            project = about["identity"] if remote and about.get("identity") else about["project"]
            yield from _pages(manifest.parent, str(project))


def _pages(folder: Path, project: str) -> Iterator[Entry]:
    for page in sorted(folder.rglob("*.md")):
        path = page.relative_to(folder).as_posix()
        content, facts = from_markdown(page.read_bytes(), page.stem)
        is_log = page.stem.partition("-")[0] == "log" and not facts
        if path.startswith(_NOT_KNOWLEDGE) or is_log:
            continue
        if path.startswith(("sessions/", "_slots/")) or facts.get("status") == "deprecated":
            yield Entry(f"{project}/{path}", skipped="it is passing state, or has expired")
            continue
        content["name"] = name_from(path.removesuffix(".md").replace("/", " ").lstrip("_"))
        content["type"] = _TYPES.get(path.partition("/")[0], MemoryType.PROJECT)
        content["tier"] = Tier.CANONICAL
        content["description"] = content["description"] or str(facts.get("summary") or "")
        yield Entry(f"{project}/{path}", content, project, protected=facts.get("pinned") is True)
