"""Decision records, as people write them."""

import pytest

from tests.ingest.support import ingest, read, record

BODY = "## Context\n\nJobs get lost.\n\n## Decision\n\nUse streams.\n"
RST = "Context\n-------\n\nJobs get lost.\n\nDecision\n--------\n\nUse streams.\n"
LAYOUTS = {
    "heading": ("a.md", f"# 3. Queue\n## Status\n\nSTATUS\n\n{BODY}"),
    "in the heading": ("a.md", f"# Queue\n## Status: STATUS\n\n{BODY}"),
    "at the end": ("a.md", f"# ADR-003: Queue\n{BODY}\n## Status\n\n**STATUS**"),
    "row": (
        "a.md",
        f"# Queue\n\n| | |\n|-|-|\n| Status | STATUS |\n| Superseded by: | N/A |\n\n{BODY}",
    ),
    "first row": ("a.md", f"# Queue\n\n| **Status** | STATUS |\n|-|-|\n| Date | 2024 |\n\n{BODY}"),
    "column": (
        "a.md",
        f"# Queue\n\n| Date | Status | By |\n|-|-|-|\n| 2024 | STATUS | Al |\n\n{BODY}",
    ),
    "table under a heading": ("a.md", f"# Queue\n## Metadata\n| Status | STATUS |\n\n{BODY}"),
    "bold": ("a.md", f"# Queue\n\n**Status:** STATUS\n**Date:** 2024\n\n{BODY}"),
    "bold, colon outside": ("a.md", f"# Queue\n\n- __Status__:\u00a0STATUS\n\n{BODY}"),
    "under a bold label": ("a.md", f"# Queue\n\n**Status**\n\nSTATUS\n\n{BODY}"),
    "only labels": (
        "a.md",
        "# Queue\n\n**Status:** STATUS\n\n**Context:** Lost.\n\n**Decision:** Use streams.",
    ),
    "bold, no colon": ("a.md", f"# Queue\n\n**Status** STATUS\n\n{BODY}"),
    "after a dash": ("a.md", f"# Queue\n\n**Status** - STATUS\n\n{BODY}"),
    "after a date": ("a.md", f"# Queue\n\n**Date:** 2020 **Status:** STATUS\n\n{BODY}"),
    "second column": ("a.md", f"# Queue\n\n| Date | Status |\n|-|-|\n| 2024 | STATUS |\n\n{BODY}"),
    "first column": ("a.md", f"# Queue\n\n| Status | By |\n|-|-|\n| STATUS | Al |\n\n{BODY}"),
    "at the foot": ("a.md", f"# Queue\n\n{BODY}\n## Links\n\nNone.\n\nStatus: STATUS"),
    "after a break": ("a.md", f"# Queue\n\n**Date**: 2020<br>**Status**: STATUS\n\n{BODY}"),
    "front matter": ("a.md", f"---\nstatus: STATUS\n---\n# Queue\n{BODY}"),
    "underlined": ("a.md", f"Queue\n=====\n\nStatus\n------\nSTATUS\n\n{RST}"),
    "rst": ("a.rst", f"#####\nQueue\n#####\n\nStatus\n------\n\nSTATUS\n\n{RST}"),
    "rst field": ("a.RST", f"Queue\n=====\n\n:Date: 2024\n:Status: STATUS\n\n{RST}"),
    "asciidoc": (
        "a.adoc",
        "= Queue\n\n== Status\n\nSTATUS\n\n== Context\n\nLost.\n\n== Decision\n\nUse streams.",
    ),
    "html": (
        "a.html",
        "<h1>Queue</h1><table><tr><th>Status</th><td>STATUS</td></tr></table>"
        "<h2>Decision</h2><p>Use streams.",
    ),
}
LIVE = [
    "Accepted",
    "✅ Accepted",
    "ACCEPTED - 2024-01-02",
    "Accepted, supersedes 2",
    "Proposed → Accepted",
]
DEAD = [
    "Superseded by 14",
    "❌ Rejected",
    "Proposed",
    "Deprecated",
    "Not accepted",
    "Accepted, then superseded by [7](7.md)",
]


def decided(path, text):
    return [(p.heading, p.text) for p in read(path, text).parts if p.form != "context"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_one_that_is_in_force_is_distilled(layout):
    path, text = LAYOUTS[layout]
    outcomes = {status: decided(path, text.replace("STATUS", status)) for status in LIVE + DEAD}
    assert outcomes == {s: [("Queue", "Use streams.")] * (s in LIVE) for s in LIVE + DEAD}


@pytest.mark.parametrize(
    "status",
    [
        "Accepted\n\nSuperseded by [7. Kafka](7.md)",
        "~~Accepted~~ Deprecated",
        "~~Accepted~~",
        "Accepted - Superseded",
        "Accepted. Deprecated 2024-01-01.",
        "Final draft",
        "![status](https://example.com/badge/status-superseded-red)",
        "- [ ] Accepted\n- [x] Rejected",
    ],
)
def test_a_later_word_ends_it(status):
    assert decided("a.md", record(status)) == []


def test_a_successor_in_its_own_row_ends_it_and_an_unusual_shape_proposes_nothing():
    table = "# Queue\n\n| Status | Accepted |\n| Superseded by | ADR 9 |\n\n"
    assert decided("a.md", table + BODY) == decided("adr/superseded/1.md", record()) == []
    assert decided("a.md", table.replace("ADR 9", "N/A") + BODY)
    assert decided("a.md", record("Accepted\n\nSuperseded in part by 7"))
    assert (
        decided("adr/1.md", "# Q\n\nStatus: Rejected\n\n## Idea\n\nWe must always use cron.") == []
    )


def test_subsections_stay_with_the_decision(alice, reviewer):
    decision = "### Transport\n\nUse streams.\n\n#### Retries\n\n" + "Retry five times. " * 300
    ingest(
        alice,
        {"3.md": record(decision=decision) + "\n\n## Consequences\n\nWe must never use cron."},
    )
    (item,) = reviewer.pending()
    assert item["body"] == f"Queue.\n\n{decision.strip()}"
    assert alice.search("cron") == ["3.md"]


def test_a_dead_one_is_searchable_and_says_why_it_proposes_nothing(alice):
    report = ingest(alice, {"3.md": record("Superseded by 7")})
    assert (report["proposals"], alice.search("jobs lost")) == ([], ["3.md"])
    assert "Superseded by 7" in report["documents"][0]["note"]


@pytest.mark.parametrize(
    ("title", "is_live"),
    [
        ("# 3. Queue\n\n> **Superseded by [ADR-7](7.md)**", False),
        ("# 3. Queue\n\n> ⚠️ This ADR has been deprecated.", False),
        ("# 3. [SUPERSEDED] Queue", False),
        ("# 3. Queue (deprecated)", False),
        ("# 3. Remove deprecated queues\n\nDeprecated queues pile up.", True),
    ],
)
def test_a_banner_or_a_title_ends_it_though_its_status_was_left(title, is_live):
    text = record("May 3, 2021 - Accepted").replace("# 3. Queue", title)
    assert bool(decided("a.md", text)) == is_live
