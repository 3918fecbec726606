"""A backlog stays whole and in order: when it is long, and when the disk is full."""

import json
import os

import pytest

from mori_client.hooks.spool import files, packs
from tests.client.test_losing_nothing import stored
from tests.support.server import event

pytestmark = pytest.mark.no_database


def fill(home, number):
    (home / "spool").mkdir(parents=True, exist_ok=True)
    for n in range(number):
        (home / f"spool/{n:020d}-1-tool.json").write_text(json.dumps(event(f"n{n}", "tool")))


def test_it_is_compressed_and_arrives_whole(server, laptop, monkeypatch):
    monkeypatch.setenv("MORI_HOME", str(laptop.state))
    fill(laptop.state, 2_300)
    packs.shrink()
    assert (len(files.waiting()), files.events_in(files.waiting())) == (1_003, 2_300)
    assert "2,300 events" in laptop.mori("flush").stdout
    arrived = server.sql("SELECT text FROM ingest_event ORDER BY number")
    assert (arrived, files.dropped()) == ([(f"n{n}",) for n in range(2_300)], 0)


def test_only_beyond_its_bytes_is_the_oldest_dropped_and_counted(tmp_path, monkeypatch):
    monkeypatch.setenv("MORI_HOME", str(tmp_path))
    monkeypatch.setattr(packs, "MAX_LOOSE", 2)
    fill(tmp_path, 1_001)
    loose = sum(map(os.path.getsize, (tmp_path / "spool").iterdir()))
    monkeypatch.setattr(packs, "MAX_BYTES", loose // 2)
    packs.shrink()
    assert (files.events_in(files.waiting()), files.dropped()) == (1_001, 0)
    monkeypatch.setattr(
        packs, "MAX_BYTES", os.path.getsize(files.path_of(files.waiting()[1])) + 999
    )
    packs.shrink()
    assert (files.events_in(files.waiting()), files.dropped()) == (501, 500)


def test_with_the_home_full_what_waited_there_goes_first(server, offline):
    shop = offline.checkout()
    offline.hook("UserPromptSubmit", shop, prompt="before")
    offline.close()
    (offline.state / "sessions").rename(offline.state / "aside")
    offline.write(".mori/sessions", "Not a folder, so the home counts as full.")
    assert "read-only or full" in offline.hook("UserPromptSubmit", shop, prompt="after")
    offline.environment |= {"MORI_SERVER_URL": server.url, "MORI_CLIENT_KEY": server.key("alice")}
    offline.mori("flush")
    assert (stored(server), offline.spooled()) == (["before", "after"], [])
    for stand_in in offline.home.glob("tmp/mori-*"):
        (stand_in / "drainer.stop").touch()
