"""The versions of canon, as changes to one scope's pages. Scope 0 is the global one."""

from collections.abc import Iterator
from typing import Any

from memories.canon.markdown_files import to_markdown
from memories.models import Memory, Tier
from teamwork.wiki.repository import Change

# Each commit lists all pages, so one for every change would take quadratic time.
MOST_COMMITS = 1_000


def scopes_changed(since: int) -> set[int]:
    changed = Memory.history.filter(history_id__gt=since).values("id")
    canon = Memory.history.filter(id__in=changed, tier=Tier.CANONICAL)
    return {scope or 0 for scope in canon.order_by().values_list("project", flat=True).distinct()}


def changes_between(scope: int, since: int, latest: int) -> list[Change]:
    changes = list(_each_change(scope, since, latest))
    if len(changes) <= MOST_COMMITS:
        return changes
    older, newer = changes[:-MOST_COMMITS], changes[-MOST_COMMITS:]
    pages = {name: text for change in older for name, text in change.pages.items()}
    return [Change(pages, f"{len(older)} earlier changes", "Mori", older[-1].at), *newer]


def _each_change(scope: int, since: int, latest: int) -> Iterator[Change]:
    ever_here = Memory.history.filter(project=scope or None, tier=Tier.CANONICAL).values("id")
    versions = Memory.history.filter(id__in=ever_here, history_id__range=(since + 1, latest))
    published: dict[int, str] = {}  # The page that each memory has so far; "" for none.
    for version in versions.select_related("project").order_by("history_id").iterator():
        if since and version.id not in published:
            earlier = Memory.history.filter(id=version.id, version=version.version - 1)
            published[version.id] = _page_of(earlier.first(), scope)
        before, now = published.get(version.id), _page_of(version, scope)
        published[version.id] = now
        pages: dict[str, str | None] = {before: None} if before else {}
        if now:
            pages[now] = to_markdown(version)
        if pages:
            message = f"{version.name}: {version.change}"
            yield Change(pages, message, version.changed_by, version.updated_at)


def _page_of(version: Any, scope: int) -> str:
    is_canon = version and version.tier == Tier.CANONICAL and (version.project_id or 0) == scope
    return version.name if is_canon and not (version.deleted_at or version.superseded_by_id) else ""
