"""Access that was withdrawn after a backup was made stays withdrawn when it is restored."""

from dataclasses import dataclass, field
from datetime import datetime

from django.contrib.auth.models import User
from django.db import connection

from governance.access import keys, people
from governance.models import ApiKey, Invitation
from memories import audit
from mori_core.actors import Actor
from mori_core.errors import Conflict

Row = tuple[int, datetime]  # Id and creation time, so that another store's rows never match.


@dataclass
class Withdrawals:
    digests: dict[Row, str] = field(default_factory=dict)
    revoked: set[Row] = field(default_factory=set)
    paused: set[Row] = field(default_factory=set)  # Keys that an earlier restore suspended.
    suspended: set[Row] = field(default_factory=set)
    links: dict[Row, str] = field(default_factory=dict)  # Each person's open sign-in link, or "".

    @classmethod
    def in_the_store(cls) -> "Withdrawals":
        """Reads only columns that every version has, since this store may not be migrated."""
        if ApiKey._meta.db_table not in connection.introspection.table_names():
            return cls()
        rows = ApiKey.objects.values_list("pk", "created_at", "digest", "revoked_at")
        links = dict(Invitation.objects.values_list("user", "digest"))
        people_made = User.objects.values_list("pk", "date_joined")
        return cls(
            {(pk, made): digest for pk, made, digest, _ in rows},
            {(pk, made) for pk, made, _, revoked_at in rows if revoked_at},
            _suspended_keys(),
            set(User.objects.filter(is_active=False).values_list("pk", "date_joined")),
            {(pk, made): links.get(pk, "") for pk, made in people_made},
        )

    def apply(self, *, is_current: bool) -> list[str]:
        """Withdraws the same access in the restored store. Returns the lines of a report.

        A key that this store never knew may have been revoked since, unless the copy `is_current`.
        """
        actor, lines, unknown = Actor.console("restore"), [], []
        for key in ApiKey.objects.filter(revoked_at=None):
            row = key.pk, key.created_at
            if row not in self.digests:
                unknown += [] if is_current or key.from_environment else [key]
            elif row in self.paused - self.revoked and not is_current:
                unknown.append(key)
            elif row in self.revoked:
                keys.revoke_key(actor=actor, key=key)
                lines.append(f"The key {key} was revoked after this backup, and stays so.")
            elif self.digests[row] != key.digest:
                with audit.governed_write():
                    ApiKey.objects.filter(pk=key.pk).update(
                        digest=self.digests[row], previous_digest=""
                    )
                    audit.record(actor, "key.change", key.name, detail="kept its newer secret")
                lines.append(f"The key {key} keeps its newer secret.")
        for user in User.objects.filter(is_active=True):
            if (user.pk, user.date_joined) in self.suspended:
                lines.append(_suspend(actor, user))
        for link in Invitation.objects.select_related("user"):
            if self.links.get((link.user.pk, link.user.date_joined), link.digest) != link.digest:
                link.delete()
                lines.append(
                    f"The sign-in link of {link.user} has been used or ended, and stays so."
                )
        for key in unknown:
            keys.set_suspended(actor=actor, key=key, suspended=True)
        if unknown:
            lines.append(
                "These keys may have been revoked after the backup, so they are suspended:"
                f" {', '.join(map(str, unknown))}. To let them work: `mori key resume --all`."
            )
        elif is_current:
            lines.append("Its keys work as they did when it was made. See `mori key list`.")
        return [*lines, "Passwords, second factors and other rights are as the backup has them."]


def _suspended_keys() -> set[Row]:
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, ApiKey._meta.db_table)
    if "suspended_at" not in (column.name for column in columns):
        return set()
    return set(ApiKey.objects.exclude(suspended_at=None).values_list("pk", "created_at"))


def _suspend(actor: Actor, user: User) -> str:
    try:
        people.set_rights(actor=actor, user=user, active=False)
    except Conflict:
        return f"{user} was suspended after this backup, but is its only admin, so is active again."
    return f"{user} was suspended after this backup, and stays so."
