"""A person's profile: preferences that follow them everywhere, each confirmed by themselves."""

import re

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from briefs.models import Precedent, Preference, Profile
from briefs.precedents import handles
from briefs.precedents.orders import LONGEST
from mori_common.redaction import scrub
from mori_core.actors import Actor
from mori_core.errors import Conflict, Forbidden, Invalid, NotFound

MAX_BYTES = 1_500  # They are all in every brief.
_SUGGESTED = 30
_HANDLE = re.compile(r"(?i)\[?me([0-9]{1,18})\]?")


def preferences_of(actor: Actor) -> QuerySet[Preference]:
    return Preference.objects.filter(profile__owner=actor.user_id or 0).order_by("pk")


def suggestions_for(actor: Actor) -> list[Precedent]:
    """What they told an agent about themselves, and have neither confirmed nor dismissed."""
    own = Precedent.objects.visible_to(actor).standing().filter(owner=actor.user_id or 0)
    own = own.exclude(said__in=preferences_of(actor).values("text"))
    rows = own.filter(is_personal=True).select_related("project").defer("vector").order_by("-at")
    latest = {row.said: row for row in reversed(rows[:_SUGGESTED])}
    return sorted(latest.values(), key=lambda row: row.at, reverse=True)


def confirm(*, actor: Actor, text: str, suggestion: str = "") -> Preference:
    """Never with a key, since an agent has one, and what it had read could then follow anyone."""
    if actor.key_id or not actor.user_id:
        raise Forbidden("Only you can add to your profile: sign in with your password or SSO.")
    if not 0 < len(text := " ".join(text.split())) <= LONGEST:
        raise Invalid(f"A preference has 1 to {LONGEST} characters.")
    text = scrub(text, 2 * LONGEST)
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=actor.user_id)
        profile = Profile.objects.get_or_create(owner_id=actor.user_id)[0]
        texts = {text, *profile.preferences.values_list("text", flat=True)}
        if len("".join(texts).encode()) > MAX_BYTES:
            raise Conflict(f"A profile holds {MAX_BYTES:,} bytes. Remove or shorten an entry.")
        if suggestion:
            said = handles.get_precedent(actor, suggestion).said
            own = Precedent.objects.filter(owner=actor.user_id, is_personal=True, said=said)
            own.update(is_withdrawn=True)
        return profile.preferences.get_or_create(text=text)[0]


def withdraw(*, actor: Actor, handle: str) -> str:
    """A preference or a precedent. Taking something away needs no confirmation."""
    if not (named := _HANDLE.fullmatch(handle.strip())):
        precedent = handles.withdraw(actor=actor, handle=handle)
        return f"No agent will be told {precedent.handle} again."
    actor.require_write()
    if not preferences_of(actor).filter(pk=int(named[1])).delete()[0]:
        raise NotFound("Your profile has no such entry. See `mori profile`.")
    return "It is removed from your profile."


def want_precedents(*, actor: Actor, wanted: bool) -> None:
    actor.require_write()
    Profile.objects.update_or_create(owner_id=actor.user_id, defaults={"wants_precedents": wanted})
