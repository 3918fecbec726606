"""What a memory says, and the limits on it. Every way in passes through `clean_fields`."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, TypedDict, cast

from django.utils.text import slugify

from memories.canon.guards import clean_guards
from memories.models import Memory, MemoryType, Project, Tier
from memories.models.provenance import Provenance
from mori_common.home import fingerprint
from mori_common.redaction import Redacted, redact, scrub
from mori_common.text import clean
from mori_common.types import Guard
from mori_core.errors import Invalid

BODY_BYTES = 65_536
MAX_EVIDENCE = 20
PURGED = "[PURGED]"  # Stands where a purge has removed text.
_TEXT_LIMITS = {"title": 300, "description": 4_000}
_LIST_LIMITS = {"tags": 100, "paths": 300, "anchors": 300}
_MAX_ITEMS = 50
NAME = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._-]{0,199}")


class Evidence(TypedDict, total=False):
    quote: str
    context: str  # The text around the quote. Reviewers see it; it is not kept with the memory.
    source: str  # For people: "alice's Claude Code session".
    voice: str  # Who wrote the quote: a `Voice`.
    person: str  # Whose session it was.
    at: str  # When it was said, if that is known.
    link: str
    session_id: str


class Content(TypedDict, total=False):
    """The fields that a proposal may carry. One that is absent stays as it is."""

    name: str
    title: str
    description: str
    body: str
    type: str
    tier: str
    tags: list[str]
    paths: list[str]
    anchors: list[str]
    pinned: bool
    guards: list[Guard]


class Fields(Content, total=False):
    project: Project | None
    evidence: list[Evidence]
    provenance: Provenance
    protected: bool
    owner_id: int | None
    superseded_by_id: int | None
    deleted_at: datetime | None
    created_at: datetime


def content_of(source: object) -> Content:
    """The content fields of a memory, or of one of its versions."""
    return cast(Content, {name: getattr(source, name) for name in Content.__annotations__})


def as_fields(content: Content) -> Fields:
    return cast(Fields, dict(content))


def name_from(title: str) -> str:
    """Two titles can give one name ("API 超时", "API 鉴权"): see `saving.name_for`."""
    slug = slugify(redact(title)).replace("_", "-")
    slug = slug if len(slug) <= 60 else slug[:61].rpartition("-")[0]
    return slug if len(slug) > 2 else f"note-{fingerprint(title)[:8]}"


def clean_fields(fields: Fields, patterns: Sequence[str] = ()) -> Fields:
    """Validated and redacted. Too much is refused rather than cut, so nothing is lost silently."""
    values: dict[str, Any] = dict(fields)
    if "name" in values and not NAME.fullmatch(values["name"]):
        raise Invalid("A name is 1 to 200 letters, digits, '.', '_' or '-', alphanumeric first.")
    if redact(values.get("name", ""), patterns) != values.get("name", ""):
        raise Invalid("The name looks like a secret. Choose another.")
    for name, choices in (("type", MemoryType), ("tier", Tier)):
        if name in values and values[name] not in choices.values:
            raise Invalid(f"{name} must be one of: {', '.join(choices.values)}.")
    if "body" in values:
        body = _cleaned(values["body"])
        if len(body.encode()) > BODY_BYTES:
            raise Invalid(f"A body may hold {BODY_BYTES:,} bytes; this has {len(body.encode()):,}.")
        values["body"] = redact(body, patterns).strip()
    for name, limit in _TEXT_LIMITS.items():
        if name in values:
            values[name] = _line(name, values[name], limit, patterns)
    for name, limit in _LIST_LIMITS.items():
        if name in values:
            if len(values[name]) > _MAX_ITEMS:
                raise Invalid(f"A memory may have {_MAX_ITEMS} {name} at most.")
            items = (_line(f"Each of the {name}", item, limit, patterns) for item in values[name])
            spelled = (item if name == "tags" else _repository_path(item) for item in items)
            values[name] = list(dict.fromkeys(filter(None, spelled)))
    if "guards" in values:
        values["guards"] = clean_guards(values["guards"], patterns)
    if "evidence" in values:
        values["evidence"] = pool_evidence(_clean_evidence(e, patterns) for e in values["evidence"])
    return cast(Fields, values)


def _cleaned(text: str) -> str:
    return text if isinstance(text, Redacted) else clean(text)


def _line(label: str, text: str, limit: int, patterns: Sequence[str]) -> str:
    if len(text) > limit:
        raise Invalid(f"{label} may have {limit:,} characters; this has {len(text):,}.")
    return " ".join(redact(_cleaned(text), patterns).split())[:limit]


def _repository_path(text: str) -> str:
    path = text.replace("\\", "/").removeprefix("./")
    if path.startswith("/") or ".." in path.split("/") or path[1:3] == ":/":
        raise Invalid(f"{text!r} must be a path inside the repository, such as src/app.py.")
    return path


def _clean_evidence(item: Evidence, patterns: Sequence[str]) -> Evidence:
    cleaned = {
        key: scrub(value if isinstance(value, str) else str(value), 2_000, patterns)
        for key, value in item.items()
        if key in Evidence.__annotations__
    }
    return cast(Evidence, cleaned)


def pool_evidence(*groups: Iterable[Evidence]) -> list[Evidence]:
    """Each quote once for each session, document or review thread that said it."""
    pooled: dict[tuple[str, ...], Evidence] = {}
    for item in (item for group in groups for item in group if item.get("quote")):
        place = item.get("link", "").partition("?")[0]
        part = item.get("source", "") if place.startswith("/documents/") else ""
        pooled.setdefault((item["quote"], place, part), item)
    return list(pooled.values())[:MAX_EVIDENCE]


def differs(memory: Memory, fields: Fields) -> bool:
    return any(getattr(memory, name) != value for name, value in fields.items())
