from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from memories.models import Project
from mori_core.actors import Role

SIGN_IN_LASTS = timedelta(days=30)


class ApiKey(models.Model):
    name = models.CharField(max_length=100, help_text="Shown as the author of what it does.")
    role = models.CharField(
        max_length=10,
        choices=Role,
        default=Role.WRITE,
        help_text="Agents get write. A dreamer key approves, so it is for a person's own scripts.",
    )
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="keys")
    projects = models.ManyToManyField(
        Project, blank=True, related_name="+", help_text="None chosen: all that its owner may see."
    )
    confined = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, unique=True)
    # After a rotation, the previous secret works until `previous_until`.
    previous_digest = models.CharField(max_length=64, blank=True, db_index=True)
    previous_until = models.DateTimeField(null=True)
    from_environment = models.BooleanField(default=False)
    created_at = models.DateTimeField("created", auto_now_add=True)
    expires_at = models.DateTimeField("expires", null=True, blank=True)
    revoked_at = models.DateTimeField("revoked", null=True)
    # Set by a restore that cannot tell whether it had been revoked.
    suspended_at = models.DateTimeField(null=True, editable=False)
    last_used_at = models.DateTimeField("last used", null=True)

    class Meta:
        verbose_name = "key"
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(revoked_at=None), name="one_live_key_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_overlapping(self) -> bool:
        """Whether the secret from before its last rotation still works."""
        return bool(self.previous_until and self.previous_until > timezone.now())

    @property
    def status(self) -> str:
        if self.revoked_at:
            return "revoked"
        if self.expires_at and self.expires_at <= timezone.now():
            return "expired"
        if self.suspended_at or not self.owner.is_active:
            return "suspended"
        lapse = ExternalIdentity.keys_lapse_at(self.owner_id)
        return "lapsed" if lapse and lapse <= timezone.now() else "active"


class Grant(models.Model):
    """The OAuth tokens, as digests, with which a hosted MCP client acts as one key."""

    key = models.OneToOneField(ApiKey, models.CASCADE, related_name="+")
    client = models.CharField(max_length=64)
    code = models.CharField(max_length=64, unique=True)  # So that each is exchanged once.
    access = models.CharField(max_length=64, db_index=True)
    refresh = models.CharField(max_length=64, db_index=True)
    previous_refresh = models.CharField(max_length=64, db_index=True)
    issued_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Grant {self.pk}"


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    trusted = models.BooleanField("trusted dreamer here", default=False)

    class Meta:
        verbose_name = "member"
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class JoinRequest(models.Model):
    """A person has asked to become a member of a closed project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="asked_once")]

    def __str__(self) -> str:
        return f"{self.user} asks to join {self.project}"


class Invitation(models.Model):
    """A single-use link with which a person chooses their password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    makes_admin = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation for {self.user}"


class ExternalIdentity(models.Model):
    """Who a sign-on provider says someone is: a digest of its issuer and subject."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    by_rule = models.BooleanField(default=False)  # Admitted by MORI_OIDC_ADMIT, not invited.
    # When the provider last vouched for them. Mori is not told when it closes their account.
    confirmed_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Identity of {self.user}"

    @classmethod
    def keys_lapse_at(cls, user_id: int | None) -> datetime | None:
        """None for a user who does not come through the provider, as a script's does not."""
        if not settings.MORI_OIDC_ISSUER:
            return None
        identity = cls.objects.filter(user=user_id or 0).first()
        return identity.confirmed_at + SIGN_IN_LASTS if identity else None


class Replay(models.Model):
    """The stored response to a request with an `Idempotency-Key`."""

    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="+")
    token = models.CharField(max_length=64)
    request_digest = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    answer = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "token"], name="replayed_once")]

    def __str__(self) -> str:
        return self.token
