import asyncio
import json

import nats
import pytest

from governance.models import Announcement
from memories.models import Project
from mori_core.errors import Unavailable
from teamwork.live_updates.nats_bus import publish_waiting
from tests.support.services import Nats


@pytest.fixture
def bus(settings):
    with Nats() as server:
        settings.MORI_NATS_URL = server.url
        yield server


async def published(url):
    async with await nats.connect(url) as client:
        stream = client.jetstream()
        last = (await stream.stream_info("MORI_EVENTS")).state.last_seq
        messages = [await stream.get_msg("MORI_EVENTS", n + 1) for n in range(last)]
    return [json.loads(message.data)["text"].rpartition(" ")[2] for message in messages]


def test_events_survive_an_outage_arrive_once_and_restricted_ones_stay_off(bus, admin):
    def say(body, project):
        admin.post("/api/messages", {"type": "broadcast", "body": body, "project": project})

    for name in ("closed", "willing"):
        admin.start("s", name)
        Project.objects.filter(name=name).update(access="restricted", allow_bus=name == "willing")
    bus.stop()
    for name in ("open", "closed", "willing"):
        say(name, name)
    publish_waiting()
    bus.start()
    for _ in range(2):
        Announcement.objects.filter(awaits_bus=False).update(awaits_bus=True)  # As after a crash.
        publish_waiting()
    assert asyncio.run(published(bus.url)) == ["open", "willing"]
    admin.post("/api/bus", {"text": "x", "project": "closed"}, status=403)


def test_ping_pub_and_sub(bus, alice):
    assert "answers" in alice.tool("nats_ping")
    alice.tool("nats_pub", message="Deploying")
    assert "| alice: Deploying" in alice.tool("nats_sub")
    alice.post("/api/bus", {"text": "Forged", "subject": "mori.events.approval"}, status=400)
    bus.stop()
    with pytest.raises(Unavailable, match="NATS cannot be used"):
        alice.tool("nats_ping")
