"""What people and agents do to handoffs by hand."""

import uuid
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from governance.access.rights import actor_for
from handoffs import states
from handoffs.models import Handoff, HandoffQuerySet
from handoffs.tracking.refreshing import carry_on_in, catch_up, keep_open, release_lapsed
from ingest.capture.storing import store_events
from ingest.models import Session
from memories.models import Project
from memories.projects.lookups import default_project, ensure_project, find_project
from mori_common.identity import normalise_path
from mori_common.redaction import scrub
from mori_common.text import clean
from mori_core.actors import Actor
from mori_core.errors import Conflict, Forbidden, Invalid, NotFound

TEXT_FIELDS = ("goal", "state", "branch")
LIST_FIELDS = ("decisions", "failed_attempts", "open_questions", "next_steps", "files")
TEXT_LIMIT, ITEM_LIMIT, MAX_ITEMS = 4_000, 1_000, 30
State = Handoff.State


def current_handoffs(actor: Actor, project: str = "") -> HandoffQuerySet:
    """For an agent, whose last events may have arrived too recently for a worker."""
    catch_up(Session.objects.visible_to(actor))
    release_lapsed(Handoff.objects.visible_to(actor))
    states.expire_old()
    return list_handoffs(actor, project)


def list_handoffs(actor: Actor, project: str = "") -> HandoffQuerySet:
    handoffs = Handoff.objects.visible_to(actor)
    if project:
        handoffs = handoffs.filter(project=find_project(actor, project))
    return handoffs.select_related("project", "recipient").order_by("-worked_at")


def get_handoff(actor: Actor, code: str) -> Handoff:
    if handoff := current_handoffs(actor).filter(code=clean(code).lower()).first():
        return handoff
    raise NotFound(f"There is no handoff {clean(code)[:20]!r}. See `mori handoff list`.")


def write_handoff(
    *,
    actor: Actor,
    origin: Mapping[str, str],
    content: Mapping[str, Any],
    to: str = "",
    shared: bool = False,
) -> Handoff:
    project = ensure_project(actor, default_project(actor, origin["project"], required=True))
    written = _cleaned({"branch": origin.get("branch", ""), **content}, project)
    recipient = _recipient(to, project) if to else None
    machine, worktree = origin.get("machine", ""), normalise_path(origin.get("worktree", ""))
    here = Session.objects.filter(
        project=project, owner=actor.user_id, machine=machine, worktree=worktree
    )
    catch_up(here)
    running = here.exclude(activity=Session.Activity.ENDED)
    with transaction.atomic():
        # Written from inside the one session running here, it enriches that session's own.
        current = Handoff.objects.filter(source__in=running, state=State.OPEN, is_current=True)
        own = list(current[:2])
        handoff = own[0] if len(own) == 1 else Handoff(project=project, owner_id=actor.user_id)
        handoff.author = handoff.author or f"{actor.user_name}, by hand"
        handoff.machine, handoff.worktree, handoff.written = machine, worktree, written
        handoff.recipient, handoff.shared, handoff.worked_at = recipient, shared, timezone.now()
        if recipient or shared:
            # A teammate gets what was written for them, not the rest of a private session.
            handoff.pk, handoff.source, handoff.tracked, handoff.polished = None, None, {}, None
            handoff.code, handoff.awaits_polish = Handoff().code, False
        handoff.save(update_fields=["written", "worked_at"] if handoff.pk else None)
        audience = f" for {recipient}" if recipient else " for the whole project" if shared else ""
        states.note_step(handoff, f"Written by {actor.name}{audience}.")
    if handoff.source_id:
        keep_open(handoff.source_id)
    return handoff


def _cleaned(content: Mapping[str, Any], project: Project) -> dict[str, Any]:
    texts = {name: content.get(name) or "" for name in TEXT_FIELDS}
    lists = {name: content.get(name) or [] for name in LIST_FIELDS}
    if not texts["goal"].strip():
        raise Invalid("A handoff needs a goal.")
    long_item = any(len(item) > ITEM_LIMIT for items in lists.values() for item in items)
    long_text = any(len(text) > TEXT_LIMIT for text in texts.values())
    if long_item or long_text or any(len(items) > MAX_ITEMS for items in lists.values()):
        limits = f"{TEXT_LIMIT:,} characters a text, and {MAX_ITEMS} items of {ITEM_LIMIT:,} a list"
        raise Invalid(f"A handoff holds at most {limits}.")
    patterns = project.extra_patterns
    return {
        **{name: scrub(text, TEXT_LIMIT, patterns) for name, text in texts.items()},
        **{
            name: [scrub(item, ITEM_LIMIT, patterns) for item in items]
            for name, items in lists.items()
        },
    }


def _recipient(name: str, project: Project) -> User:
    people = User.objects.filter(is_active=True).order_by("username")
    person = people.filter(username__iexact=clean(name)).first()
    if person and actor_for(person).can_see(project.pk, project.access):
        return person
    known = ", ".join(people_in(project))
    raise Invalid(f"No one named {clean(name)[:100]!r} works on {project}. Known: {known}.")


def people_in(project: Project) -> list[str]:
    people = User.objects.filter(is_active=True).order_by("username")[:100]
    return [p.username for p in people if actor_for(p).can_see(project.pk, project.access)]


def accept_handoff(*, actor: Actor, code: str, origin: Mapping[str, str] | None = None) -> Handoff:
    actor.require_write()
    handoff = get_handoff(actor, code)
    if not Handoff.objects.meant_for(actor.user_id).filter(pk=handoff.pk).exists():
        raise Forbidden("That handoff is meant for someone else.")
    # The session that holds the offer may well be the one asking.
    held_by_them = handoff.holder is not None and handoff.holder.owner_id == actor.user_id
    takeable = handoff.state in ("open", "expired") or (handoff.state == "offered" and held_by_them)
    session = _session_asking(actor, handoff, origin or {})
    if session and handoff.state == State.ACCEPTED and handoff.holder == session:
        return handoff  # Its prompt has just accepted it.
    taker = session.label if session else f"{actor.user_name}, by hand"
    if not takeable or not states.accept(handoff, taker, session):
        raise _conflict(actor, code)
    if session:
        carry_on_in(session.pk, handoff)
    return handoff


def _session_asking(actor: Actor, handoff: Handoff, origin: Mapping[str, str]) -> Session | None:
    """Guess the caller, which a tool call does not name: the only session in mid-turn there."""
    working = Session.objects.filter(
        project=handoff.project_id,
        owner=actor.user_id,
        machine=origin.get("machine", ""),
        worktree=normalise_path(origin.get("worktree", "")),
        activity=Session.Activity.WORKING,
        received_at__gt=timezone.now() - states.PRESUMED_GONE_AFTER,
    )
    if handoff.is_current and handoff.source_id:
        working = working.exclude(pk=handoff.source_id)
    found = list(working[:2])
    return found[0] if len(found) == 1 else None


def cancel_handoff(*, actor: Actor, code: str) -> Handoff:
    handoff = _to_settle(actor, code)
    is_over = handoff.state in (State.ACCEPTED, State.CANCELLED)
    if is_over or not states.move(handoff, f"Cancelled by {actor.name}.", state=State.CANCELLED):
        raise _conflict(actor, code)
    return handoff


def close_handoff(*, actor: Actor, code: str) -> Handoff:
    handoff = _to_settle(actor, code)
    is_waiting = handoff.is_live or handoff.state == State.EXPIRED
    if not is_waiting or not states.close(handoff, Handoff.Closure.BY_HAND, actor.name):
        raise _conflict(actor, code)
    return handoff


def reopen_handoff(*, actor: Actor, code: str) -> Handoff:
    handoff = _to_settle(actor, code)
    is_open = handoff.state == State.OPEN and not handoff.stranded
    if is_open or not states.begin_again(handoff, f"Reopened by {actor.name}."):
        raise _conflict(actor, code)
    return handoff


def send_handoff(*, actor: Actor, code: str, to: str) -> Handoff:
    """Send to a teammate. Only its owner may, since it can quote a private session."""
    handoff = _to_settle(actor, code)
    if handoff.owner_id != actor.user_id:
        raise Forbidden(f"Only its owner, {handoff.owner.username}, can send that handoff.")
    recipient = _recipient(to, handoff.project)
    audience: dict[str, Any] = {
        "recipient": None if recipient == handoff.owner else recipient,
        "shared": False,
    }
    if not handoff.tracked.get("leans"):  # These tell of the session's other tasks.
        audience["tracked"] = {**handoff.tracked, "follows": "", "said": "", "opening": ""}
    step = f"Sent to {recipient} by {actor.name}."
    if handoff.state == State.ACCEPTED or not states.begin_again(handoff, step, **audience):
        raise _conflict(actor, code)
    return handoff


def may_settle(actor: Actor, handoff: Handoff) -> bool:
    is_party = actor.user_id in (handoff.owner_id, handoff.recipient_id)
    return actor.can_write and (is_party or actor.can_review(handoff.project_id))


def _to_settle(actor: Actor, code: str) -> Handoff:
    actor.require_write()
    handoff = get_handoff(actor, code)
    if not may_settle(actor, handoff):
        actor.require_review(handoff.project_id)
    return handoff


def _conflict(actor: Actor, code: str) -> Conflict:
    return Conflict(f"That handoff is {get_handoff(actor, code).status}.")


def finalize(*, actor: Actor, origin: Mapping[str, str], session_id: str) -> list[Session]:
    """End one of the actor's sessions, or all those running in a worktree."""
    actor.require_write()
    own = Session.objects.filter(actor.sees(), owner=actor.user_id).select_related("project")
    if session_id:
        own = own.filter(external_id=session_id)
        if not own.exists():
            raise NotFound(f"You have no session {session_id!r}.")
    else:
        own = own.filter(project=find_project(actor, origin["project"]))
        if origin.get("worktree"):
            own = own.filter(
                machine=origin.get("machine", ""), worktree=normalise_path(origin["worktree"])
            )
    sessions = list(own.exclude(activity=Session.Activity.ENDED)[:500])
    events = [
        {
            "kind": "session_end",
            "source": "finalized",
            "id": uuid.uuid4().hex,
            "session_id": s.external_id,
            "project": s.project.identity,
        }
        for s in sessions
    ]
    store_events(actor=actor, events=events)
    return sessions
