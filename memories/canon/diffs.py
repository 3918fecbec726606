"""Differences between two states of a memory: by word for people, by line for programs."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from memories.canon.content import content_of
from memories.rendering import reveal
from mori_common.guards.wording import as_line

LABELS = {
    "name": "Name",
    "title": "Title",
    "description": "Reason",
    "body": "Body",
    "type": "Type",
    "tier": "Tier",
    "tags": "Tags",
    "paths": "Paths",
    "anchors": "Anchors",
    "pinned": "Pinned",
    "guards": "Guards",
    "scope": "Scope",
    "protected": "Protected",
    "state": "State",
}
_MAX_WORDS = 4_000  # Beyond this a word diff is too slow, so lines are compared.


@dataclass(frozen=True)
class FieldDiff:
    field: str
    before: str
    after: str

    @property
    def label(self) -> str:
        return LABELS[self.field]

    def html(self) -> dict[str, SafeString]:
        """The change as one text (`both`), and as its two sides."""
        old, new = (re.findall(r"\s+|\w+|[^\w\s]", text) for text in (self.before, self.after))
        if len(old) + len(new) > _MAX_WORDS:
            old, new = (text.splitlines(keepends=True) for text in (self.before, self.after))
        sides: dict[str, list[str]] = {"both": [], "before": [], "after": []}
        for tag, i1, i2, j1, j2 in difflib.SequenceMatcher(None, old, new).get_opcodes():
            removed, added = reveal("".join(old[i1:i2])), reveal("".join(new[j1:j2]))
            if tag != "equal":
                removed = format_html("<del>{}</del>", removed) if removed else removed
                added = format_html("<ins>{}</ins>", added) if added else added
            sides["before"].append(removed)
            sides["after"].append(added)
            sides["both"] += [added] if tag == "equal" else [removed, added]
        return {side: mark_safe("".join(parts)) for side, parts in sides.items()}  # noqa: S308


def state_of(version: Any) -> dict[str, object]:
    """All that can differ between two versions of a memory."""
    retired = "deleted" if version.deleted_at else version.superseded_by_id and "superseded"
    return {
        **content_of(version),
        "scope": version.project.name if version.project else "global",
        "protected": version.protected,
        "state": retired or "current",
    }


def field_diffs(before: Mapping[str, object], after: Mapping[str, object]) -> list[FieldDiff]:
    diffs = [
        FieldDiff(field, _text(before.get(field)), _text(after.get(field))) for field in LABELS
    ]
    return [diff for diff in diffs if diff.before != diff.after]


def _text(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "\n".join(map(as_line, value))
    if isinstance(value, list):
        return ", ".join(value)
    return "yes" if value is True else str(value or "")


def line_diff(before: str, after: str) -> str:
    lines = difflib.unified_diff(
        before.splitlines(), after.splitlines(), "before", "after", lineterm=""
    )
    return "\n".join(list(lines)[:400])
