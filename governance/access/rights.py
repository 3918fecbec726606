"""Builds the `Actor`, with its permissions, for a user or an API key."""

from django.contrib.auth.models import User
from django.db import connection

from governance.models import ApiKey
from mori_core.actors import Actor, Role

TRUSTED_GROUP = "Trusted dreamers"

# Runs on every request, where the ORM would cost more than the query. The group has no project.
_GRANTS = """SELECT project_id, trusted FROM governance_membership WHERE user_id = %s
    UNION ALL SELECT NULL, TRUE FROM auth_user_groups JOIN auth_group ON auth_group.id = group_id
    WHERE user_id = %s AND name = %s"""


def actor_for(user: User, key: ApiKey | None = None, *, read_only: bool = False) -> Actor:
    """A key never has more rights than its owner, and has no more than its role."""
    with connection.cursor() as cursor:
        cursor.execute(_GRANTS, [user.pk, user.pk, TRUSTED_GROUP])
        grants = dict(cursor.fetchall())
    in_group = bool(grants.pop(None, False))
    confined = key.projects.values_list("pk", flat=True) if key and key.confined else None
    return Actor(
        name=key.name if key else user.username,
        role=Role.READ if read_only else key.role if key else Role.DREAMER,
        user_id=user.pk,
        user_name=user.username,
        key_id=key.pk if key else None,
        is_admin=user.is_superuser,
        trusted=in_group or user.is_superuser,
        trusted_in=frozenset(project for project, trusted in grants.items() if trusted),
        member_of=frozenset(grants),
        confined_to=None if confined is None else frozenset(confined),
    )
