"""Setting up and ending channels. Anyone has their own email; shared ones are an admin's."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Q, QuerySet

from memories import audit
from memories.models import Project
from mori_common.text import count
from mori_core.actors import Actor
from mori_core.encryption import encrypt
from mori_core.errors import Forbidden, Invalid, NotFound
from teamwork.models import Channel
from teamwork.notifications.delivery import service_for
from teamwork.notifications.topics import TOPICS


def channels_of(actor: Actor) -> QuerySet[Channel]:
    if actor.key_id:
        raise Forbidden("Sign in as a person to choose notifications.")
    own = Q(person=actor.user_id or 0)
    return Channel.objects.filter(own | Q(person=None) if actor.can_administer else own)


def get_channel(actor: Actor, channel_id: int) -> Channel:
    if channel := channels_of(actor).filter(pk=channel_id).first():
        return channel
    raise NotFound("There is no such channel.")


def subscribe(*, actor: Actor, address: str, topics: Sequence[str], server_url: str) -> Channel:
    try:
        validate_email(address if len(address) <= 254 else "")
    except ValidationError as error:
        raise Invalid(f"{address[:80]!r} is not an email address.") from error
    terms = {"label": address, "topics": _known(topics), "server_url": server_url}
    with audit.governed_write():
        channel = channels_of(actor).update_or_create(person_id=actor.user_id, defaults=terms)[0]
        _record(actor, channel, f"now {', '.join(channel.topics)}")
    return channel


def add_chat(
    *,
    actor: Actor,
    label: str,
    url: str,
    project: Project | None,
    topics: Sequence[str],
    server_url: str,
) -> Channel:
    actor.require_admin()
    if not 0 < len(label) <= 100:
        raise Invalid("Give it a name of up to 100 characters, such as #payments.")
    service_for(url)
    with audit.governed_write():
        channel = Channel.objects.create(
            label=label,
            token=encrypt(url),
            project=project,
            topics=_known(topics),
            server_url=server_url,
        )
        _record(actor, channel, f"now {', '.join(channel.topics)}, of {project or 'open projects'}")
    return channel


def end(*, actor: Actor, channel: Channel) -> None:
    with audit.governed_write():
        _record(actor, channel, "now none")
        channel.delete()


def warn_of_ending(source: Project) -> list[str]:
    chats = Channel.objects.filter(project=source).count()
    return [f"Notifications about {source} end, for {count(chats, 'chat')}."] if chats else []


def end_channels_of(source: Project, target: Project) -> None:
    """A chat that was chosen for one project must not hear of another."""
    for channel in Channel.objects.filter(project=source):
        end(actor=Actor.console(f"the merge into {target}"), channel=channel)


def _known(topics: Sequence[str]) -> list[str]:
    if known := [name for name in TOPICS if name in topics]:
        return known
    raise Invalid("Tick at least one thing to be told of.")


def _record(actor: Actor, channel: Channel, detail: str) -> None:
    subject = f"the email of {channel.person}" if channel.person else channel.label
    audit.record(actor, "store.channel", subject, detail=detail)
