"""The append-only, hash-chained record of every governed change."""

import hashlib
import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC

from django.db import transaction
from django.utils import timezone

from memories.models import AuditEntry, AuditHead
from memories.models.write_protection import unlocked
from mori_core.actors import Actor
from mori_core.errors import Invalid

ACTIONS = {
    "memory.create": "created a memory",
    "memory.update": "changed a memory",
    "memory.evidence": "added evidence to a memory",
    "memory.rollback": "rolled a memory back",
    "memory.protect": "changed a memory's protection",
    "memory.pin": "pinned or unpinned a memory",
    "memory.supersede": "superseded a memory",
    "memory.unsupersede": "undid a supersession",
    "memory.delete": "deleted a memory",
    "memory.restore": "restored a memory",
    "memory.erase": "erased a memory",
    "memory.move": "moved a memory",
    "memory.undo": "undid a change to a memory",
    "memory.dismiss": "dismissed a flag on a memory",
    "memory.check": "wrote a memory that failed a check",
    "proposal.create": "proposed a change",
    "proposal.promote": "promoted a lead to a proposal",
    "proposal.approve": "approved a proposal",
    "proposal.reject": "rejected a proposal",
    "proposal.merge": "merged a proposal",
    "proposal.snooze": "snoozed a proposal",
    "proposal.split": "split a proposal from its group",
    "proposal.demote": "moved a proposal to the leads",
    "proposal.withdraw": "withdrew a proposal",
    "proposal.undo": "undid a decision",
    "key.create": "created a key",
    "key.change": "changed a key",
    "key.revoke": "revoked a key",
    "user.create": "added a person",
    "user.change": "changed a person's rights",
    "user.password": "chose a password",
    "user.invite": "invited a person",
    "project.change": "changed a project's policy",
    "project.member": "changed a project's members",
    "project.resend": "sent older sessions to the model",
    "project.group": "changed a group of projects",
    "project.merge": "merged a project",
    "gate.waive": "changed a waiver",
    "publisher.change": "changed the trusted publishers",
    "store.policy": "changed the server's policy",
    "store.setting": "changed a setting",
    "store.channel": "changed a channel for notifications",
    "store.purge": "purged text from the store",
    "store.sweep": "removed what had expired",
}
CHANGES = " | changed: "  # In an entry's detail, separates the new state from the changes.
_batch: ContextVar[str] = ContextVar("audit_batch", default="")


@contextmanager
def governed_write() -> Iterator[AuditHead]:
    """A transaction that holds the global write lock for audited data.

    The hash chain needs one writer at a time anyway. Taking that lock first rules out deadlocks
    and lost races on Postgres, and is how SQLite behaves already. Capture never takes it.
    """
    with transaction.atomic():
        yield AuditHead.objects.select_for_update().get_or_create(pk=1)[0]


@contextmanager
def batch() -> Iterator[None]:
    """Gives every entry made inside the same batch id, as parts of one user action."""
    token = _batch.set(_batch.get() or uuid.uuid4().hex)
    try:
        yield
    finally:
        _batch.reset(token)


def record(
    actor: Actor,
    op: str,
    subject: str,
    *,
    project_id: int | None = None,
    detail: str = "",
    body: str | None = None,
) -> None:
    if op not in ACTIONS:
        raise ValueError(f"{op} is not in audit.ACTIONS")
    with governed_write() as head, unlocked(AuditEntry):
        entry = AuditEntry(
            id=head.number + 1,
            at=timezone.now(),
            actor=actor.name,
            person=actor.user_name,
            op=op,
            project_id=project_id,
            subject=subject[:300],
            detail=detail,
            content_hash="" if body is None else _sha256(body.strip())[:16],
            batch=_batch.get(),
        )
        entry.text_digest = text_digest(entry)
        entry.hash = _link(head.hash, entry)
        entry.save(force_insert=True)
        AuditHead.objects.filter(pk=head.pk).update(number=entry.id, hash=entry.hash)


def text_digest(entry: AuditEntry) -> str:
    return _sha256(json.dumps([entry.subject, entry.detail]))


def _link(previous_hash: str, entry: AuditEntry) -> str:
    when = entry.at.astimezone(UTC).isoformat(timespec="microseconds")
    facts = [entry.id, when, entry.actor, entry.op, entry.project_id, entry.content_hash]
    facts += [entry.person] if entry.person else []
    return _sha256(json.dumps([previous_hash, *facts, entry.batch, entry.text_digest]))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def changes(before: Mapping[str, object], after: Mapping[str, object]) -> str:
    """For an entry's detail: "access from open to private; capture from on to off"."""

    def said(value: object) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        return "none" if value in (None, "") else " ".join(str(value).split())

    differing = (name for name in after if before.get(name) != after[name])
    return "; ".join(f"{n} from {said(before.get(n))} to {said(after[n])}" for n in differing)


@dataclass(frozen=True)
class ChainCheck:
    entries: int
    head: str
    problems: list[str]


def verify(saved_head: str = "") -> ChainCheck:
    """Checks the hash chain. Only a `saved_head` can reveal that all of it was rewritten."""
    saved_number, _, saved_hash = saved_head.strip().partition(":")
    if saved_head and not (saved_number.isdecimal() and len(saved_hash) == 64):
        raise Invalid("A head looks like 42:9f2c… (a number, a colon, 64 hex digits).")
    head = AuditHead.objects.filter(pk=1).first() or AuditHead()
    problems: list[str] = []
    rewritten: dict[int, str] = {}
    declared: dict[int, str] = {}
    number, previous, entries, saw_saved_head = 0, "", 0, False
    for entry in AuditEntry.objects.order_by("id").iterator():
        if entry.id != number + 1:
            problems.append(f"Entries {number + 1} to {entry.id - 1} have been removed.")
        elif entry.hash != _link(previous, entry):
            problems.append(f"Entry {entry.id} has been edited.")
        if text_digest(entry) != entry.text_digest:
            rewritten[entry.id] = text_digest(entry)
        elif entry.op == "store.purge":
            declared |= {int(n): d for n, d in json.loads(entry.detail)["rewritten"].items()}
        saw_saved_head |= (str(entry.id), entry.hash) == (saved_number, saved_hash)
        if entry.id == head.number and entry.hash != head.hash:
            problems.append(f"Entry {entry.id} is not the one that the log's head names.")
        number, previous, entries = entry.id, entry.hash, entries + 1
    edited = [n for n, digest in rewritten.items() if declared.get(n) != digest]
    problems += [f"The text of entry {n} has been edited." for n in edited]
    if number < head.number:
        problems.append(f"Entries {number + 1} to {head.number} have been removed from the end.")
    if saved_head and not saw_saved_head:
        problems.append(f"The saved head, entry {saved_number}, is not part of this log.")
    return ChainCheck(entries, f"{number}:{previous}", problems)
