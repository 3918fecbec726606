"""Reviewing and editing from a terminal."""

import os
import pty
import shlex
import subprocess
import sys

import pytest

from mori_client.install.bundle import build_zipapp
from tests.support.server import MORI, SHOP, migrated_file, run

pytestmark = pytest.mark.no_database


def save(person, name, body, **more):
    memory = {"name": name, "title": name, "body": body, "tier": "canonical", "project": SHOP}
    return person.post("/api/memories", memory | more)


def editor_that_saves(laptop, text, encoding="utf-8"):
    saved = laptop.home / "saved"
    saved.write_bytes(text.encode(encoding))
    laptop.environment["EDITOR"] = shlex.join(["cp", str(saved)])


def test_a_queue_is_reviewed_in_a_terminal(server, laptop):
    rita, shop = server.client("rita", "dreamer"), laptop.checkout()
    for topic in ("apples", "bridges", "clouds", "drums"):
        save(server.client("alice"), topic, f"About {topic}")
    assert "needs a dreamer key" in laptop.mori("review", folder=shop, status=1).stderr
    laptop.environment["MORI_CLIENT_KEY"] = rita.key
    assert len(laptop.mori("review", folder=shop, input="a\n").stdout.splitlines()) == 4
    editor_that_saves(laptop, "# Clouds\n\nRewritten")
    ours, theirs = pty.openpty()
    os.write(ours, b"always\nw\nz\na\nr\nKnown\ne\nq\n")
    streams = {"stdin": theirs, "stdout": theirs}
    subprocess.run(
        [MORI, "review"], env=laptop.environment, cwd=shop, timeout=90, check=True, **streams
    )
    assert "Approving: Adds canon to shop. Retires nothing." in os.read(ours, 4_000).decode()
    os.close(ours)
    os.close(theirs)
    kept = {m["name"]: (m["tier"], m["title"]) for m in rita.get("/api/memories")["memories"]}
    assert kept == {"apples": ("canonical", "apples"), "clouds": ("canonical", "Clouds")}
    assert rita.get("/api/pending/json", status="rejected")["items"][0]["note"] == "Known"


def test_a_memory_is_shown_edited_and_its_history_listed(server, laptop):
    rita, shop = server.client("rita", "dreamer"), laptop.checkout()
    save(rita, "cents", "Use cents.", tags=["money"], scope="global")

    def mori(*arguments, **options):
        return laptop.mori("memory", *arguments, folder=shop, **options)

    assert "awaits review" in mori("edit", "cents", "--why", "Floats round").stdout
    laptop.environment["MORI_CLIENT_KEY"] = rita.key
    editor_that_saves(laptop, "# cents\r\n\r\nUse céntimos.\r\n", "utf-16")
    mori("edit", "cents")
    assert "Nothing was changed" in mori("edit", "cents").stdout
    shown = mori("show", "cents").stdout
    for words in ("Use céntimos.", "Tags: money", "version 2, in global: canonical"):
        assert words in shown
    assert [line[:2] for line in mori("history", "cents").stdout.splitlines()] == ["2.", "1."]
    editor_that_saves(laptop, "# cents\n\n" + "long " * 20_000)
    draft = mori("edit", "cents", status=1).stderr.split()[-1]
    assert os.path.getsize(draft) > 100_000


def test_a_message_to_a_person_reaches_the_key_that_they_last_used(server, laptop):
    old, used = (server.client(name, "write", "--user", "maria") for name in ("m-old", "m-new"))
    used.get("/api/whoami")
    laptop.mori("msg", "send", "Maria", "task", "Look at refunds", folder=laptop.checkout())
    laptop.environment["MORI_CLIENT_KEY"] = used.key
    assert "Look at refunds" in laptop.mori("msg", "inbox").stdout
    laptop.environment["MORI_CLIENT_KEY"] = old.key
    assert "Look at refunds" not in laptop.mori("msg", "inbox").stdout


@pytest.mark.parametrize(
    "command", [["--help"], ["project"], ["completion", "bash"], ["key", "list"]]
)
def test_a_closed_pipe_is_no_error(offline, command):
    offline.write(".mori/mori.sqlite3", migrated_file().read_bytes())
    reader, writer = os.pipe()
    os.close(reader)
    environment = {n: v for n, v in offline.environment.items() if n != "PYTHONUNBUFFERED"}
    done = subprocess.run(
        [MORI, *command], env=environment, stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("line", "expected"),
    [("mori mem", "memory"), ("mori memory h", "history"), ("mori review --all", "--all-projects")],
)
def test_bash_completes_commands_and_flags_from_the_zipapp(offline, line, expected):
    client = offline.write("client.pyz", build_zipapp())
    program = shlex.join([sys._base_executable, "-S", "-I", str(client)])
    offline.write("bin/mori", f'#!/bin/sh\nexec {program} "$@"\n').chmod(0o755)
    script = f"""PATH=$HOME/bin:$PATH; eval "$(mori completion bash)"
        COMP_LINE='{line}' COMP_POINT={len(line)}; _python_argcomplete mori; echo $COMPREPLY"""
    assert run(["bash", "-c", script], offline.environment, offline.home).stdout.strip() == expected
