"""Precedents through real hooks and commands."""

import json
import os
import pty
import sys

import pytest

from tests.briefs.support import RECAP, REPORT, RULING, converse, days_ago
from tests.support.laptop import PATIENT_CLIENT
from tests.support.server import SHOP, event

pytestmark = pytest.mark.no_database
WRITER = "erp/writer.py"
ERROR = "ImportError: libzbar.so.0: cannot open shared object file"


@pytest.fixture
def alice(server):
    return server.client("alice")


@pytest.fixture
def shop(laptop):
    laptop.program = [sys.executable, "-c", PATIENT_CLIENT]
    return laptop.checkout(files={WRITER: "one\ntwo\n"})


def prompt(laptop, shop, session, text=REPORT):
    laptop.hook("SessionStart", shop, session)
    return laptop.hook("UserPromptSubmit", shop, session, prompt=text)


def test_a_prompt_is_told_once_a_session_and_again_after_a_compaction(laptop, shop, alice):
    converse(alice, edits=[WRITER], at=days_ago(60))  # Its handoff has expired.
    told = prompt(laptop, shop, "s1")
    assert RECAP in told
    assert len(told.encode()) <= 2_500
    assert laptop.hook("UserPromptSubmit", shop, "s1", prompt=REPORT) == ""
    laptop.hook("SessionStart", shop, "s1", source="compact")
    assert RECAP in laptop.hook("UserPromptSubmit", shop, "s1", prompt=REPORT)
    assert RECAP in laptop.mori("recall", REPORT, folder=shop).stdout
    assert not [
        path
        for path in laptop.state.rglob("*")
        if path.is_file() and b"formula" in path.read_bytes() and "brief" not in path.name
    ]


@pytest.mark.parametrize("change", ["gone", "loaded", "none"])
def test_not_if_its_file_is_gone_or_an_instruction_file_says_it(laptop, shop, alice, change):
    converse(alice, edits=[WRITER], at=days_ago(60))  # Its handoff has expired.
    if change == "gone":
        (shop / WRITER).unlink()
    elif change == "loaded":
        laptop.write(shop / "CLAUDE.md", RULING)
    assert (RECAP in prompt(laptop, shop, "s1")) == (change == "none")


def test_a_failure_is_told_with_its_fix(laptop, shop, alice):
    def ran(command, output="", **more):
        return event(output, "tool", tool="Bash", shell=True, input=command, **more)

    alice.capture(
        ran("pytest -q", f"/home/a/scan.py:3\n{ERROR}", failed=True),
        event("The scanner needs the zbar library, which this image does not have.", "reply"),
        ran("apt-get install -y libzbar0", "SECRET OUTPUT"),
        ran("pytest -q", "3 passed"),
    )
    alice.post("/api/dream/run", wait=1)

    def fail(error):
        call = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "error": error}
        return laptop.hook("PostToolUseFailure", shop, "s2", **call)

    laptop.hook("SessionStart", shop, "s2")
    assert fail("Exit code 1\nFAILED tests/test_a.py\nValueError: the total is not a number") == ""
    told = fail(f"Exit code 2\n/home/b/scan.py:8\n{ERROR}")
    assert ("`apt-get install -y libzbar0`" in told, "zbar library" in told) == (True, True)
    assert ("SECRET OUTPUT" in told, fail(ERROR)) == (False, "")


def test_a_file_is_told_the_commit_that_ruled_on_it_and_why_follows_a_line(laptop, shop):
    laptop.write(shop / WRITER, "one\n2\n")
    laptop.commit(shop, f"End rows in CRLF\n\n{RULING}")
    laptop.git(shop, "checkout", "-qb", "wip")
    laptop.write(shop / WRITER, "1\n2\n")
    laptop.commit(
        shop, "Try tabs\n\nWe must never use commas here, because tabs are so much nicer."
    )
    assert "3 commits since" in laptop.mori("ingest", "--git", folder=shop).stdout

    def read(name):
        call = {"tool_name": "Read", "tool_input": {"file_path": str(shop / name)}}
        return laptop.hook("PostToolUse", shop, **call)

    laptop.hook("SessionStart", shop)
    told = read(WRITER)
    assert (RULING in told, "tabs" in told, read(WRITER), read("README.md")) == (
        True,
        False,
        "",
        "",
    )
    laptop.write(shop / WRITER, "new\n1\n2\n")
    titles = [
        [reason["title"] for reason in laptop.json("why", place, folder=shop / "erp")["reasons"]]
        for place in ("writer.py", "writer.py:3")
    ]
    assert list(map(sorted, titles)) == [
        ["End rows in CRLF", "Try tabs", "Work"],
        ["End rows in CRLF", "Work"],
    ]
    for line in (0, 9):
        assert (
            "lines 1 to 3" in laptop.mori("why", f"{WRITER}:{line}", folder=shop, status=1).stderr
        )
    assert "End rows in CRLF" in laptop.mori("digest", folder=shop).stdout


def test_own_words_are_withdrawn_from_the_terminal(laptop, shop):
    order = "From now on, always use pnpm for installs, never npm."
    prompt(laptop, shop, "s1", order)
    laptop.hook("SessionEnd", shop)
    brief = laptop.hook("SessionStart", shop, "s2")
    handle = brief.partition(f"{order}” [")[2].partition("]")[0]
    assert order in laptop.mori("open", handle, folder=shop).stdout
    laptop.mori("withdraw", handle)
    assert order not in laptop.hook("SessionStart", shop, "s3")
    assert "are off" in laptop.mori("profile", "--precedents", "off").stdout


def transcript(laptop, shop, session, day, image=""):
    picture = [{"type": "image", "source": {"type": "base64", "data": image}}] * bool(image)
    edit = {
        "type": "tool_use",
        "id": "c",
        "name": "Edit",
        "input": {"file_path": str(shop / WRITER)},
    }
    contents = [
        (
            "user",
            [
                *picture,
                {
                    "type": "text",
                    "text": "The CSV export to the ERP spills rows at a comma in a description.",
                },
            ],
        ),
        ("assistant", "I would quote every field in the writer."),
        ("user", RULING),
        ("assistant", [edit]),
        ("user", [{"type": "tool_result", "tool_use_id": "c", "content": "ok"}]),
        ("assistant", RECAP),
    ]
    place = {"cwd": str(shop), "gitBranch": "erp", "sessionId": session}
    records = (
        {"type": role, "message": {"content": content}, **place, "timestamp": f"{day}T16:3{n}:00Z"}
        for n, (role, content) in enumerate(contents)
    )
    laptop.write(f".claude/projects/shop/{session}.jsonl", "\n".join(map(json.dumps, records)))


@pytest.mark.cold_start  # A forked command would keep this process's time zone.
def test_history_makes_real_sessions_and_the_first_prompt_gains(laptop, shop, alice):
    laptop.environment["TZ"] = "Asia/Taipei"
    transcript(laptop, shop, "old", "2024-01-10")
    transcript(laptop, shop, "new", "2026-03-14", image="iVBORw0K" * 7_000_000)
    [*_, report] = laptop.json("ingest", "--history", "--since", "2026-01-01")["ingestions"]
    [hit] = alice.get("/api/search", q="formula", project=SHOP)["results"]
    assert (hit["kind"], hit["id"], hit["person"], hit["at"][:10]) == (
        "session",
        "new",
        "alice",
        "2026-03-14",
    )
    events = alice.get("/api/events", session_id="new")["events"]
    assert {(each["harness"], each["branch"]) for each in events} == {("claude-code", "erp")}
    assert [each["files"] for each in events if each.get("edited")] == [[WRITER]]
    assert (
        "2026-03-15"
        in laptop.mori("search", "formula", "--since", "2026-03-15", folder=shop).stdout
    )
    for command in (("open", hit["handle"]), ("why", WRITER)):
        assert "2026-03-15" in laptop.mori(*command, folder=shop).stdout
    assert "alice's session, 2026-03-15" in prompt(laptop, shop, "s1")
    assert "CSV export to the ERP" not in str(alice.get("/api/handoffs"))
    laptop.mori("ingest", "--history", "--since", "2026-01-01", "--force")
    assert len(alice.get("/api/events", session_id="new")["events"]) == len(events)
    laptop.mori("ingest", "--undo", report["job_id"])
    assert alice.get("/api/events", session_id="new")["events"] == []


def test_install_sends_history_only_when_asked_for_by_name(laptop, shop, alice):
    transcript(laptop, shop, "old", "2026-03-14")
    assert (
        "No history was sent" in laptop.mori("install", "claude-code", "--yes", folder=shop).stdout
    )
    assert alice.get("/api/search", q="formula", project=SHOP)["results"] == []
    output = laptop.mori("install", "claude-code", "--history", folder=shop).stdout
    assert "1 commit since" in output
    assert RECAP in prompt(laptop, shop, "s1")


def test_an_amended_decision_is_not_told_without_its_amendment(laptop, shop, alice):
    change = "Change of plan for the ERP export: rows must end in LF now, not CRLF."
    converse(alice, at=days_ago(60))
    converse(
        alice,
        [change, "Understood: the writer, its fixtures and the nightly job follow the new format."],
        "later",
        at=days_ago(50),
    )
    assert change in prompt(laptop, shop, "s1")
    laptop.write(shop / "CLAUDE.md", change)
    assert prompt(laptop, shop, "s2") == ""


@pytest.mark.parametrize("typed", ["y", "n"])
def test_install_asks_about_history_once(laptop, shop, alice, typed):
    def install():
        keyboard, terminal = pty.openpty()
        os.write(keyboard, f"{typed}\n".encode())
        flags = "claude-code", "--no-agent-memory", "--no-dream"
        try:
            return laptop.mori("install", *flags, folder=shop, stdin=terminal, input=None).stdout
        finally:
            os.close(keyboard)
            os.close(terminal)

    transcript(laptop, shop, "old", "2026-03-14")
    assert ["past agent sessions" in install() for _ in range(2)] == [True, False]
    assert bool(alice.get("/api/search", q="formula", project=SHOP)["results"]) == (typed == "y")
