"""An audit entry as a sentence. A memory's old and new words come from its versions, so erasing
the memory takes them out of the log."""

import json
import re

from memories.audit import ACTIONS, CHANGES
from memories.canon.diffs import FieldDiff, field_diffs, state_of
from memories.canon.lookups import versions_of
from memories.models import AuditEntry, Memory
from mori_common.text import one_line
from mori_core.actors import Actor

# By op and the end of the detail: a more exact sentence, which makes the detail needless.
_PLAINER = {
    ("user.change", "chose a password"): "chose a password",
    ("user.invite", "as admin"): "made a sign-in link that makes {} an admin",
    ("proposal.snooze", ": woken"): "woke the proposal {}",
    ("proposal.snooze", ": for 0 days"): "woke the proposal {}",
    ("gate.waive", "ended"): "ended the waiver for {}",
    ("project.group", "made"): "made the group {}",
}
_VERSION = re.compile(r"version (\d+), \w+(?:: (.*))?", re.DOTALL)
_PROPOSAL = re.compile(r"^(\d+)(?=[,:])")
_AROUND = 30  # Characters of a long text that are shown before the place where it differs.


def sentence(reader: Actor, entry: AuditEntry) -> str:
    is_a_key = entry.person not in ("", entry.actor)
    who = f"{entry.person}, with the key {entry.actor}," if is_a_key else entry.actor
    deed, detail = ACTIONS.get(entry.op, f"did {entry.op} to {{}}"), _detail(reader, entry)
    for (op, ending), plainer in _PLAINER.items():
        is_whole = entry.detail == ending or ending[0] == ":"
        if entry.op == op and entry.detail.endswith(ending) and is_whole:
            deed, detail = plainer, ""
    return f"{who} {deed.format(entry.subject)}{f': {detail}' if detail else ''}".rstrip(".") + "."


def _detail(reader: Actor, entry: AuditEntry) -> str:
    if entry.op == "store.purge":
        removed = json.loads(entry.detail)["removed"]
        counts = ", ".join(f"{what} ({number})" for what, number in removed.items())
        return f"it was in {counts}" if counts else "no row held it"
    found = entry.op.startswith("memory.") and _VERSION.fullmatch(entry.detail)
    if found and (changed := "; ".join(map(_said, _diffs(reader, entry, int(found[1]))))):
        return f"{changed} (version {found[1]}{f'; {found[2]}' if found[2] else ''})"
    if entry.op.startswith(("project.", "key.", "publisher.")):
        return entry.detail.rpartition(CHANGES)[2]
    is_numbered = entry.op.startswith("proposal.") or entry.op == "memory.evidence"
    return _PROPOSAL.sub(r"proposal \1", entry.detail) if is_numbered else entry.detail


def _diffs(reader: Actor, entry: AuditEntry, number: int) -> list[FieldDiff]:
    if number == 1 or entry.op == "memory.erase":
        return []
    written = Memory.history.filter(
        name=entry.subject, project=entry.project_id, version=number, changed_by=entry.actor
    )
    version = written.filter(updated_at__lte=entry.at).order_by("updated_at").last()
    memory = version and Memory.objects.visible_to(reader).filter(pk=version.id).first()
    before = memory and versions_of(reader, memory).filter(version=number - 1).first()
    return field_diffs(state_of(before), state_of(version)) if before else []


def _said(diff: FieldDiff) -> str:
    pairs = enumerate(zip(diff.before, diff.after, strict=False))
    first = next(
        (n for n, (old, new) in pairs if old != new), min(map(len, (diff.before, diff.after)))
    )
    start = max(first - _AROUND, 0) if max(len(diff.before), len(diff.after)) > 120 else 0
    nothing = "no" if diff.field in ("pinned", "protected") else "none"
    old, new = (
        f"“{'…' * bool(start)}{one_line(text[start:], 120)}”" if text else nothing
        for text in (diff.before, diff.after)
    )
    return f"{diff.label.lower()} from {old} to {new}"
