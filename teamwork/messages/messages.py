"""Sending and reading messages. The sender is always the key, and each key has its own inbox."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from governance.access.rights import actor_for
from governance.announcements import announce
from governance.models import ApiKey
from governance.review.proposals import Ask, propose
from memories import audit
from memories.canon.content import Content, Evidence
from memories.models import MemoryType, Project, Tier
from memories.projects.lookups import default_project, ensure_project, find_project
from mori_common.redaction import scrub
from mori_common.text import clean, one_line
from mori_core.actors import Actor
from mori_core.errors import Conflict, Invalid, NotFound, Refusal
from teamwork.models import Message, MessageQuerySet

BODY_LIMIT = 16_000
EVERYONE = "broadcast"
Type, Status = Message.Type, Message.Status
_SETTLES: dict[str, str] = {Type.ACK: Status.ACKED, Type.DONE: Status.DONE}


def with_names(messages: MessageQuerySet) -> MessageQuerySet:
    return messages.select_related("sender", "recipient", "project", "thread")


def get_message(actor: Actor, code: str) -> Message:
    code = clean(code).strip().lower()
    visible = with_names(Message.objects.visible_to(actor))
    found = list(visible.filter(code__startswith=code)[:2]) if len(code) >= 8 else []
    if len(found) > 1:
        raise Conflict(f"Several messages begin with {code}. Give more of the id.")
    if not found:
        raise NotFound(f"There is no message {code[:40]!r}. An id has 8 characters or more.")
    return found[0]


def thread_of(actor: Actor, code: str) -> list[Message]:
    message = get_message(actor, code)
    root = message.thread_id or message.pk
    visible = with_names(Message.objects.visible_to(actor))
    return list(visible.filter(Q(pk=root) | Q(thread=root)).order_by("pk")[:200])


def send(
    *, actor: Actor, to: str, type: str, body: str, reply_to: str = "", project: str = ""
) -> Message:
    """An answer stays in its thread's project, and goes to the other party unless `to` says."""
    actor.require_write()
    if type not in Type.values:
        raise Invalid(f"type must be one of: {', '.join(Type.values)}.")
    if len(body) > BODY_LIMIT or not (body.strip() or type in _SETTLES):
        raise Invalid(f"A message holds from 1 to {BODY_LIMIT:,} characters.")
    if type in (Type.REPLY, *_SETTLES) and not reply_to:
        raise Invalid(f"A message of type {type} needs reply_to.")
    if type == Type.BROADCAST and to not in ("", EVERYONE):
        raise Invalid("A broadcast goes to everyone. For one recipient, choose another type.")
    parent = get_message(actor, reply_to) if reply_to else None
    if actor.confined_to is not None and not (parent and (parent.project or not to)):
        parent, project = None, default_project(actor, project, required=True)
    home = parent.project if parent else ensure_project(actor, project) if project else None
    if parent and not to:
        recipient = parent.recipient if parent.sender_id == actor.key_id else parent.sender
    elif to == EVERYONE or type == Type.BROADCAST:
        recipient = None
    else:
        recipient = _recipient(actor, to, home)
    working = Message.objects.filter(recipient=actor.key_id or 0, running_until__gt=timezone.now())
    with audit.governed_write():
        message = Message.objects.create(
            project=home,
            sender_id=actor.key_id or 0,
            recipient=recipient,
            type=type,
            body=scrub(body, BODY_LIMIT, home.extra_patterns if home else ()).strip(),
            thread=parent and (parent.thread or parent),
            from_headless=working.exists(),
        )
        if parent:
            _settle(actor, parent, type)
        if type == Type.DECISION:
            _propose_decision(actor, message)
        parties = [actor.user_id, recipient.owner_id] if recipient else []
        announce("message", message.project_id, one_line(describe(message), 300), parties)
    return message


def _recipient(actor: Actor, name: str, project: Project | None) -> ApiKey:
    def can_receive(key: ApiKey) -> bool:
        reader = actor_for(key.owner, key)
        return key.status == "active" and (
            not project or reader.can_see(project.pk, project.access)
        )

    keys = ApiKey.objects.filter(revoked_at=None).select_related("owner")
    others = keys.exclude(pk=actor.key_id or 0)
    # A person is reached through the key that they last used, and for choice one that can answer.
    theirs = others.filter(owner__username__iexact=clean(name)).alias(only_reads=Q(role="read"))
    theirs = theirs.order_by("only_reads", F("last_used_at").desc(nulls_last=True), "-pk")
    if key := next(filter(can_receive, [*keys.filter(name=clean(name)), *theirs]), None):
        return key
    known = dict.fromkeys(
        each for key in others[:100] if can_receive(key) for each in (key.owner.username, key.name)
    )
    raise Invalid(
        f"There is no recipient {clean(name)[:100]!r}. Known: {', '.join([*known, EVERYONE])}."
    )


def _settle(actor: Actor, parent: Message, answer: str) -> None:
    mark_read(actor, [parent.code])
    if answer in _SETTLES and parent.recipient_id == actor.key_id:
        unfinished = Message.objects.filter(pk=parent.pk).exclude(status=Status.DONE)
        unfinished.update(status=_SETTLES[answer])


def _propose_decision(actor: Actor, message: Message) -> None:
    content = Content(
        name=f"decision-msg-{message.short_id}",
        title=one_line(message.body, 100),
        body=message.body,
        type=MemoryType.DECISION,
        tier=Tier.CANONICAL,
    )
    link = f"/admin/teamwork/message/{message.pk}/change/"
    quote = Evidence(quote=message.body[:1_500], source=f"a message of {actor.name}'s", link=link)
    propose(actor=actor, ask=Ask(message.project, content, evidence=[quote], source="message"))


def receive(
    actor: Actor,
    *,
    types: Sequence[str] = (),
    sender: str = "",
    unacked: bool = False,
    broadcasts: bool = True,
    limit: int = 50,
) -> list[Message]:
    """The latest in the key's inbox, oldest first. They then count as read."""
    inbox = with_names(Message.objects.inbox(actor))
    inbox = inbox.filter(type__in=types) if types else inbox
    inbox = inbox.filter(sender__name=sender) if sender else inbox
    inbox = inbox if broadcasts else inbox.exclude(recipient=None)
    if unacked:  # Only a task or a question waits for an answer; the rest wait to be read.
        asks = Q(
            type__in=[Type.TASK, Type.QUESTION], status=Status.PENDING, recipient__isnull=False
        )
        inbox = inbox.filter(asks | Q(pk__in=Message.objects.unread(actor)))
    messages = list(inbox.order_by("-pk")[:limit])[::-1]
    mark_read(actor, [message.code for message in messages])
    return messages


def mark_read(actor: Actor, codes: Sequence[str]) -> None:
    readers = Message.read_by.through
    unread = Message.objects.unread(actor).filter(code__in=codes).values_list("pk", flat=True)
    if rows := [readers(message_id=pk, apikey_id=actor.key_id or 0) for pk in unread]:
        readers.objects.bulk_create(rows, ignore_conflicts=True)


def unread_in(actor: Actor, project: Project | None) -> list[Message]:
    """Unread messages for a session. Broadcasts and closed projects' stay in their project."""
    travels = Q(recipient__isnull=False, project__access="open")
    unread = Message.objects.unread(actor).filter(Q(project=None) | Q(project=project) | travels)
    recent = Q(recipient__isnull=False) | Q(at__gt=timezone.now() - timedelta(days=7))
    return list(with_names(unread).filter(recent).order_by("pk")[:5])


def claim_task(
    *, actor: Actor, senders: Sequence[str], project: str, seconds: int
) -> Message | None:
    """The oldest task that this key may run unattended. Of two listeners, one gets it."""
    actor.require_write()
    tasks = with_names(Message.objects.inbox(actor)).filter(
        Q(project=None) | Q(project=find_project(actor, project)),
        type=Type.TASK,
        status=Status.PENDING,
        recipient__isnull=False,
        sender__name__in=senders,
        sender__revoked_at=None,
        from_headless=False,
    )
    task = tasks.exclude(sender=actor.key_id or 0).order_by("pk").first()
    if task is None:
        return None
    with transaction.atomic():
        waiting = Message.objects.filter(pk=task.pk, status=Status.PENDING)
        until = timezone.now() + timedelta(seconds=seconds)
        return task if waiting.update(status=Status.ACKED, running_until=until) else None


def finish_task(*, actor: Actor, code: str, outcome: str, succeeded: bool) -> Message:
    """Returns the task. Safe to repeat: it replies once."""
    with audit.governed_write():
        task = get_message(actor, code)
        running = Message.objects.inbox(actor).filter(pk=task.pk).exclude(running_until=None)
        if running.update(running_until=None):
            answer = Type.DONE if succeeded else Type.REPLY
            send(actor=actor, to="", type=answer, body=outcome, reply_to=code)
    return get_message(actor, code)


def report_lost_tasks() -> None:
    """Reply for each task whose listener was killed, or never heard that it had the task."""
    for task in Message.objects.filter(running_until__lt=timezone.now()):
        with suppress(Refusal):  # Its key may have lost the project since.
            if key := task.recipient:
                outcome = "The listener took this task, and never reported on it."
                finish_task(
                    actor=actor_for(key.owner, key),
                    code=task.code,
                    outcome=outcome,
                    succeeded=False,
                )
        Message.objects.filter(pk=task.pk).update(running_until=None)


def describe(message: Message, limit: int = BODY_LIMIT) -> str:
    to = message.recipient.name if message.recipient else "everyone"
    facts = [f"{message.type} {message.short_id} from {message.sender.name} to {to}"]
    facts += [f"in {message.project}"] if message.project else []
    facts += [f"on {message.thread.short_id}"] if message.thread else []
    facts += [message.status] if message.status != Status.PENDING else []
    return f"{', '.join(facts)}: {one_line(message.body, limit)}"
