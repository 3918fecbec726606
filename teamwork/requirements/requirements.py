"""A project's requirements. Each is a working memory, whose tags hold its status and priority."""

import re
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Value, When

from governance.review.proposals import Ask, Outcome, submit
from memories import audit
from memories.canon.content import Content, name_from
from memories.models import Memory, MemoryType, Tier
from memories.models.memory import MemoryQuerySet
from memories.projects.lookups import default_project, ensure_project, find_project
from mori_common.text import one_line, with_plain_spaces
from mori_core.actors import Actor
from mori_core.errors import Conflict, Invalid, NotFound

STATUSES = ("pending", "in-progress", "blocked", "done")
PRIORITIES = ("high", "medium", "low")
MAX_IMPORTED = 200
_CHECKLIST_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+[.)]) +\[([ xX])\] +(.+)$")


@dataclass(frozen=True)
class _Tagged:
    """A field that is kept as a tag. The first of its values that is there counts."""

    prefix: str
    values: tuple[str, ...]
    default: str

    def of(self, memory: Memory) -> str:
        tags = {tag.lower() for tag in memory.tags}
        return next((v for v in self.values if self.prefix + v in tags), self.default)

    def in_sql(self) -> Case:
        cases = (
            When(tag_line__contains=f"\n{self.prefix}{v}\n", then=Value(v)) for v in self.values
        )
        return Case(*cases, default=Value(self.default))


_STATUS, _PRIORITY = _Tagged("status-", STATUSES, "pending"), _Tagged("pri-", PRIORITIES, "medium")


def _all(actor: Actor, project: str) -> MemoryQuerySet:
    found = Memory.objects.visible_to(actor).current().filter(type=MemoryType.REQUIREMENT)
    found = found.filter(project=find_project(actor, project) or 0) if project else found
    return found.select_related("project")


def list_requirements(
    actor: Actor, project: str, status: str = "open", priority: str = "", tag: str = ""
) -> MemoryQuerySet:
    """Most pressing first."""
    if status not in (*STATUSES, "open", "all", "") or priority not in (*PRIORITIES, ""):
        raise Invalid(
            f"status is open, all, {', '.join(STATUSES)}; priority {', '.join(PRIORITIES)}."
        )
    found = _all(actor, project).alias(status=_STATUS.in_sql(), priority=_PRIORITY.in_sql())
    found = found.exclude(status="done") if status == "open" else found
    found = found.filter(status=status) if status in STATUSES else found
    found = found.filter(priority=priority) if priority else found
    found = found.tagged(tag) if tag else found
    ranks = [When(priority=name, then=rank) for rank, name in enumerate(PRIORITIES)]
    return found.order_by(Case(*ranks), "pk")


def facts_of(requirement: Memory) -> dict[str, Any]:
    tags = {tag.lower() for tag in requirement.tags}
    return {
        "name": requirement.name,
        "title": requirement.title,
        "body": requirement.body,
        "project": requirement.project.identity if requirement.project else None,
        "status": _STATUS.of(requirement),
        "priority": _PRIORITY.of(requirement),
        "functional": "nfr" not in tags,
        "last_change": requirement.change,
    }


def describe_requirement(requirement: Memory) -> str:
    facts = facts_of(requirement)
    labels = [facts["status"], facts["priority"]]
    if not facts["functional"]:
        labels.append("non-functional")
    return f"{one_line(requirement.title, 100)} [{', '.join(labels)}] ({requirement.name})"


def add_requirement(
    *,
    actor: Actor,
    project: str,
    title: str,
    body: str = "",
    priority: str = "medium",
    functional: bool = True,
    status: str = "pending",
) -> Outcome:
    if not title.strip() or priority not in PRIORITIES:
        raise Invalid(f"A requirement needs a title, and a priority: {', '.join(PRIORITIES)}.")
    project = default_project(actor, project, required=True)
    home = ensure_project(actor, project)
    content = Content(
        name=f"req-{name_from(f'{home.name} {title}')}",
        title=title,
        body=body,
        type=MemoryType.REQUIREMENT,
        tier=Tier.WORKING,
        tags=[f"status-{status}", f"pri-{priority}", "fr" if functional else "nfr"],
    )
    with audit.governed_write():
        if _all(actor, project).filter(title=" ".join(title.split())).exists():
            raise Conflict(f"{home} has that requirement already.", reason="name-taken")
        if home.memories.undeleted().filter(name=content["name"]).exists():
            content["name"] += f"-{home.memories.count()}"
        return submit(actor=actor, ask=Ask(home, content))


def set_status(
    *,
    actor: Actor,
    project: str,
    name: str,
    status: str,
    reason: str = "",
    version: int | None = None,
) -> Outcome:
    """`name` may be just the end of the name. `version` is the one that a page showed."""
    if status not in STATUSES:
        raise Invalid(f"status must be one of: {', '.join(STATUSES)}.")
    with audit.governed_write():
        known = _all(actor, project)
        found = list(known.filter(name=name) or known.filter(name__endswith=f"-{name}")[:6])
        if not found:
            raise NotFound(f"There is no requirement {name[:100]!r}. See `mori req list`.")
        if len(found) > 1:
            raise Conflict(f"Say which: {', '.join(requirement.name for requirement in found)}.")
        found[0].version = version or found[0].version
        tags = [
            f"status-{status}",
            *(tag for tag in found[0].tags if not tag.lower().startswith("status-")),
        ]
        ask = Ask(found[0].project, {"tags": tags}, found[0])
        return submit(actor=actor, ask=ask, note=f"{status}: {reason}" if reason else status)


def import_checklist(*, actor: Actor, project: str, markdown: str) -> dict[str, int]:
    items, added = _CHECKLIST_ITEM.findall(with_plain_spaces(markdown)), 0
    if not 0 < len(items) <= MAX_IMPORTED:
        raise Invalid(f"A checklist has from 1 to {MAX_IMPORTED} lines such as `- [ ] Title`.")
    with audit.governed_write(), audit.batch():
        for mark, text in items:
            title = one_line(text, 300)
            try:
                add_requirement(
                    actor=actor,
                    project=project,
                    title=title,
                    body=text if title.endswith("…") else "",
                    status="pending" if mark == " " else "done",
                )
            except Conflict:
                continue
            added += 1
    return {"added": added, "known": len(items) - added}
