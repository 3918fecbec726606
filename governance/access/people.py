"""Users, their rights, and their invitation links."""

import getpass
import re
import secrets
from dataclasses import replace
from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import Group, User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from governance.access.keys import revoke_key, sha256
from governance.access.rights import TRUSTED_GROUP
from governance.access.team_remotes import settle_provisional_projects
from governance.models import ExternalIdentity, Invitation, JoinRequest, Membership
from memories import audit
from memories.models import Project
from mori_core.actors import Actor
from mori_core.errors import Conflict, Forbidden, Invalid, NotFound

INVITATION_LIFE = timedelta(days=3)


def find_user(name: str) -> User | None:
    """Case-insensitive. Compared in Python, since SQLite ignores case only in ASCII."""
    if user := User.objects.filter(username=name).first():
        return user
    names = User.objects.order_by("pk").values_list("username", flat=True)
    stored = next((each for each in names if each.casefold() == name.casefold()), None)
    return User.objects.get(username=stored) if stored else None


def ensure_user(*, actor: Actor, name: str) -> User:
    """A new person has no password until they follow an invitation."""
    actor.require_admin()
    with audit.governed_write():
        if user := find_user(name):
            return user
        user = User(username=name)
        user.set_unusable_password()
        try:
            user.full_clean()
        except ValidationError as error:
            raise Invalid(" ".join(error.messages)) from error
        user.save()
        audit.record(actor, "user.create", name)
        settle_provisional_projects(actor)
    return user


def is_trusted(user: User) -> bool:
    return user.groups.filter(name=TRUSTED_GROUP).exists()


def set_rights(
    *,
    actor: Actor,
    user: User,
    trusted: bool | None = None,
    admin: bool | None = None,
    active: bool | None = None,
) -> None:
    actor.require_admin()
    with audit.governed_write():
        user = User.objects.get(pk=user.pk)
        before = {"trusted": is_trusted(user), "admin": user.is_superuser, "active": user.is_active}
        given = {"trusted": trusted, "admin": admin, "active": active}
        after = {name: before[name] if value is None else value for name, value in given.items()}
        if after == before:
            return
        admins = User.objects.filter(is_superuser=True, is_active=True)
        if list(admins[:2]) == [user] and not (after["admin"] and after["active"]):
            raise Conflict("This is the only admin. Make another first.")
        user.is_superuser = user.is_staff = after["admin"]
        user.is_active = after["active"]
        user.save()
        if before["active"] != after["active"]:  # Sessions and links end with a suspension.
            _sign_out_everywhere(user)
            Invitation.objects.filter(user=user).delete()
        group = Group.objects.get_or_create(name=TRUSTED_GROUP)[0]
        (user.groups.add if after["trusted"] else user.groups.remove)(group)
        changes = [
            f"{'now' if now else 'no longer'} {n}" for n, now in after.items() if now != before[n]
        ]
        audit.record(actor, "user.change", user.username, detail=", ".join(changes))


def readmit(*, actor: Actor, user: User) -> None:
    """Ends a suspension with a clean slate: no key or password from before it works."""
    actor.require_admin()
    if user.is_active:
        return
    with audit.governed_write():
        for key in user.keys.filter(revoked_at=None):
            revoke_key(actor=actor, key=key)
        user.set_unusable_password()
        user.save(update_fields=["password"])
        set_rights(actor=actor, user=user, active=True)
    user.refresh_from_db()


def _sign_out_everywhere(user: User) -> None:
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [s.pk for s in sessions if s.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()


def set_membership(*, actor: Actor, project: Project, user: User, trusted: bool | None) -> None:
    """`trusted=None` removes the member."""
    actor.require_admin()
    store_membership(actor, project, user, trusted=trusted)


def store_membership(actor: Actor, project: Project, user: User, *, trusted: bool | None) -> None:
    """For a caller who has checked the actor's right to."""
    with audit.governed_write():
        membership = Membership.objects.filter(project=project, user=user)
        was = membership.values_list("trusted", flat=True).first()
        if was == trusted:
            return
        membership.delete()
        if trusted is not None:
            Membership.objects.create(project=project, user=user, trusted=trusted)
            JoinRequest.objects.filter(project=project, user=user).delete()
        roles = {None: "", False: "member", True: "trusted dreamer"}
        change = audit.changes({"role": roles[was]}, {"role": roles[trusted]})
        detail = (roles[trusted] or "removed") + audit.CHANGES + change
        audit.record(actor, "project.member", user.username, project_id=project.pk, detail=detail)


def invite(*, actor: Actor, user: User, makes_admin: bool = False) -> str:
    """Returns the path of a new invitation link, voiding the last. It can reset a password."""
    actor.require_admin()
    if not user.is_active:
        raise Conflict(f"{user} is suspended, so a link would not let them in.")
    token = secrets.token_urlsafe(32)
    with audit.governed_write():
        Invitation.objects.filter(user=user).delete()
        expiry = timezone.now() + INVITATION_LIFE
        Invitation.objects.create(
            user=user, digest=sha256(token), makes_admin=makes_admin, expires_at=expiry
        )
        audit.record(actor, "user.invite", user.username, detail="as admin" if makes_admin else "")
    return reverse("setup", args=[token])


def has_admin() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def first_admin() -> User:
    """The admin, or the account that the set-up link will turn into one."""
    if admin := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return admin
    if invitation := Invitation.objects.filter(makes_admin=True).first():
        return invitation.user
    try:
        login = re.sub(r"[^\w.@+-]", "", getpass.getuser())
    except (KeyError, OSError):
        login = ""
    name = login if login not in ("", "root") else "admin"
    while find_user(name):
        name += "_"  # Never an account that someone else's key already belongs to.
    with audit.governed_write():
        user = ensure_user(actor=Actor.console(), name=name)
        invite(actor=Actor.console(), user=user, makes_admin=True)  # So the next call finds it.
    return user


def find_invitation(token: str) -> Invitation:
    live = Invitation.objects.filter(expires_at__gt=timezone.now(), user__is_active=True)
    invitation = live.filter(digest=sha256(token)).first()
    if invitation is None or (invitation.makes_admin and has_admin()):
        raise NotFound("This link has been used, replaced or has expired. Ask for a new one.")
    return invitation


def accept_invitation(*, token: str, name: str, password: str) -> User:
    with audit.governed_write():
        invitation = find_invitation(token)
        user, renamed = invitation.user, ""
        if invitation.makes_admin:
            renamed, user.username = audit.changes({"name": user.username}, {"name": name}), name
        set_password(user=user, password=password, detail=renamed)
        return use_up(invitation)


def use_up(invitation: Invitation) -> User:
    user = invitation.user
    invitation.delete()
    if invitation.makes_admin:
        set_rights(actor=_themselves(user), user=user, admin=True, trusted=True)
    return User.objects.get(pk=user.pk)


def set_password(*, user: User, password: str, detail: str = "") -> None:
    with audit.governed_write():
        user.set_password(password)
        user.save(update_fields=["username", "password"])
        audit.record(_themselves(user), "user.password", user.username, detail=detail)


def _themselves(user: User) -> Actor:
    return replace(Actor.console(user.username), user_name=user.username)


def identity_digest(issuer: str, subject: str) -> str:
    return sha256(f"{issuer} {subject}")


def user_for_identity(*, issuer: str, subject: str, name: str, by_rule: bool = False) -> User:
    """A new identity gets a new user with no rights: a matching username proves nothing."""
    digest = identity_digest(issuer, subject)
    with audit.governed_write():
        identity = ExternalIdentity.objects.filter(digest=digest).first()
        if identity is None:
            name = re.sub(r"[^\w.@+-]", "", name)[:100] or "user"
            if find_user(name):
                name = f"{name}-{digest[:8]}"
            user = ensure_user(actor=Actor.console("single sign-on"), name=name)
            identity = ExternalIdentity.objects.create(user=user, digest=digest, by_rule=by_rule)
    if not identity.user.is_active:
        raise Forbidden("This account is suspended.")
    return identity.user
