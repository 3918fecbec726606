"""The append-only, hash-chained record of every governed change."""

import hashlib
import json
import re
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

# What follows the actor's name. The braces stand for the entry's subject.
ACTIONS = {
    "memory.create": "created the memory {}",
    "memory.update": "changed the memory {}",
    "memory.evidence": "added evidence to the memory {}",
    "memory.rollback": "rolled back the memory {}",
    "memory.protect": "changed the protection of the memory {}",
    "memory.pin": "changed the pin of the memory {}",
    "memory.supersede": "superseded the memory {}",
    "memory.unsupersede": "made the memory {} current again",
    "memory.delete": "deleted the memory {}",
    "memory.restore": "restored the memory {}",
    "memory.erase": "erased the memory {} and all its versions",
    "memory.move": "moved the memory {}",
    "memory.undo": "undid a change to the memory {}",
    "memory.dismiss": "kept the flagged memory {}",
    "memory.check": "wrote the memory {}, which failed a check",
    "proposal.create": "made the proposal {}",
    "proposal.promote": "promoted the lead {} to a proposal",
    "proposal.strengthen": "added to the proposal {}",
    "precedent.withdraw": "withdrew the precedent {}",
    "proposal.approve": "approved the proposal {}",
    "proposal.reject": "rejected the proposal {}",
    "proposal.merge": "merged the proposal {}",
    "proposal.snooze": "snoozed the proposal {}",
    "proposal.split": "split the proposal {} from its group",
    "proposal.demote": "moved the proposal {} to the leads",
    "proposal.withdraw": "withdrew the proposal {}",
    "proposal.undo": "undid the decision on the proposal {}",
    "key.create": "created the key {}",
    "key.change": "changed the key {}",
    "key.revoke": "revoked the key {}",
    "user.create": "added the person {}",
    "user.change": "changed the rights of {}",
    "user.password": "chose a password",
    "user.invite": "made a sign-in link for {}",
    "project.change": "changed the project {}",
    "project.member": "changed the membership of {}",
    "project.resend": "sent their older sessions in {} to the model",
    "project.group": "changed the groups of {}",
    "project.merge": "merged the project {}",
    "guard.pass": "let a call past the guard of {}",
    "gate.waive": "granted a waiver for {}",
    "publisher.change": "set the publisher {}",
    "store.policy": "started the server with a policy",
    "store.setting": "changed the server's settings",
    "store.channel": "changed the notifications sent to {}",
    "store.purge": "purged {}",
    "store.sweep": "removed {}",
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


def label_of(op: str) -> str:
    """With no subject: "changed a memory"."""
    return re.sub(r"the (\w+) \{\}", r"a \1", ACTIONS[op])
