"""NATS JetStream: announcements go to `mori.events.KIND`, and agents' own notes to `cc.NAME`."""

import asyncio
import json
import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from django.conf import settings
from django.utils import timezone

from governance.announcements import describe_announcement
from governance.models import Announcement
from memories.models import Project
from memories.projects.lookups import get_project
from mori_common.redaction import scrub
from mori_core.actors import Access, Actor
from mori_core.errors import Forbidden, Invalid, Unavailable

_STREAMS = {"MORI_EVENTS": "mori.events.>", "cc": "cc.>"}
_KEEP_SECONDS = 7 * 86_400
NOTE_LIMIT = 8_000
Result = TypeVar("Result")
logger = logging.getLogger(__name__)


def _on_the_bus(work: Callable[[Any], Awaitable[Result]]) -> Result:
    if not settings.MORI_NATS_URL:
        raise Unavailable("There is no bus: MORI_NATS_URL is not set. Messages work without one.")
    import nats
    from nats.js.errors import NotFoundError

    async def ignore(error: Exception) -> None:
        """The library would log a traceback for each attempt."""

    async def run() -> Result:
        patience: dict[str, Any] = {"max_reconnect_attempts": 1, "reconnect_time_wait": 0}
        client = await nats.connect(
            settings.MORI_NATS_URL, error_cb=ignore, allow_reconnect=False, **patience
        )
        try:
            stream = client.jetstream()
            for name, subject in _STREAMS.items():
                try:
                    await stream.stream_info(name)
                except NotFoundError:
                    await stream.add_stream(name=name, subjects=[subject], max_age=_KEEP_SECONDS)
            return await work(stream)
        finally:
            await client.close()

    try:
        return asyncio.run(asyncio.wait_for(run(), 30))
    except (nats.errors.Error, OSError) as error:
        raise Unavailable(f"NATS cannot be used ({type(error).__name__}).") from error


def _may_leave(project: Project | None) -> bool:
    return project is None or project.access == Access.OPEN or project.allow_bus


def publish_waiting() -> None:
    """Safe to run twice: for two minutes, JetStream drops an id that it has seen."""
    outbox = Announcement.objects.filter(awaits_bus=True).select_related("project").order_by("pk")
    while settings.MORI_NATS_URL and (waiting := list(outbox[:200])):
        try:
            _publish([describe_announcement(a) for a in waiting if _may_leave(a.project)])
        except Unavailable as error:
            logger.warning("%s Announcements wait for it.", error)
            return
        outbox.filter(pk__in=[announcement.pk for announcement in waiting]).update(awaits_bus=False)


def _publish(events: list[dict[str, Any]]) -> None:
    async def work(stream: Any) -> None:
        for event in events:
            once = {"Nats-Msg-Id": f"{event['id']}-{event['ts']}"}
            payload = json.dumps(event).encode()
            await stream.publish(f"mori.events.{event['type']}", payload, headers=once)

    _on_the_bus(work)


def ping() -> str:
    _on_the_bus(lambda stream: stream.account_info())
    return "NATS answers, with JetStream."


def publish_note(*, actor: Actor, text: str, subject: str = "", project: str = "") -> str:
    """Returns the subject."""
    actor.require_write()
    home = get_project(actor, project) if project else None
    if not _may_leave(home):
        raise Forbidden(f"{home} is not open, and has not opted in to the bus.")
    subject = subject or f"cc.{re.sub(r'[^A-Za-z0-9_-]', '-', actor.name)}"
    if not re.fullmatch(r"cc(?:\.[A-Za-z0-9_-]{1,100}){1,8}", subject) or len(text) > NOTE_LIMIT:
        raise Invalid(f"A subject looks like cc.name, and a note holds {NOTE_LIMIT:,} characters.")
    note = {"from": actor.name, "ts": timezone.now().isoformat(), "type": "note"}
    note["text"] = scrub(text, NOTE_LIMIT, home.extra_patterns if home else ())
    _on_the_bus(lambda stream: stream.publish(subject, json.dumps(note).encode()))
    return subject


def read_notes(*, replay: bool = True, wait: float = 0) -> list[str]:
    """The last ten; or, without `replay`, those that arrive while it waits."""

    async def work(stream: Any) -> list[bytes]:
        from nats.js.errors import NotFoundError

        start = (await stream.stream_info("cc")).state.last_seq
        await asyncio.sleep(0 if replay else min(max(wait, 0), 10))
        last, payloads = (await stream.stream_info("cc")).state.last_seq, []
        for number in range(max(last - 10, 0 if replay else start) + 1, last + 1):
            with suppress(NotFoundError):  # It has expired.
                payloads.append((await stream.get_msg("cc", number)).data or b"")
        return payloads

    return [scrub(_note_text(payload), NOTE_LIMIT) for payload in _on_the_bus(work)]


def _note_text(payload: bytes) -> str:
    try:
        note = json.loads(payload)
        return f"{note['from']}: {note['text']}"
    except (ValueError, LookupError, TypeError, RecursionError):  # Anyone can publish there.
        return payload.decode("utf-8", "replace")
