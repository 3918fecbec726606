import pytest
from django.db import connection

from memories import audit
from memories.models import AuditEntry
from mori_core.actors import Actor


def tamper(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)


@pytest.fixture
def head(alice, reviewer):
    alice.canon("cents")
    reviewer.approve_all()
    verdict = audit.verify()
    assert verdict.problems == []
    return verdict.head


def test_it_covers_people_keys_proposals_and_memories(head):
    assert set(AuditEntry.objects.values_list("op", flat=True)) == {
        *("user.create", "user.change", "key.create"),
        *("proposal.create", "proposal.approve", "memory.create"),
    }


@pytest.mark.parametrize(
    ("sql", "problem"),
    [
        ("UPDATE memories_auditentry SET actor = 'x' WHERE id = 2", "Entry 2 has been edited"),
        ("UPDATE memories_auditentry SET detail = 'x' WHERE id = 2", "text of entry 2"),
        ("DELETE FROM memories_auditentry WHERE id = 3", "3 to 3 have been removed"),
        ("DELETE FROM memories_auditentry WHERE id > 4", "removed from the end"),
    ],
)
def test_verify_finds_an_edited_or_removed_row(head, sql, problem):
    tamper(sql)
    assert problem in " ".join(audit.verify().problems)


def test_only_a_saved_head_shows_that_the_whole_chain_was_rewritten(head):
    assert audit.verify(head).problems == []
    tamper("DELETE FROM memories_auditentry")
    tamper("DELETE FROM memories_audithead")
    for _ in range(20):
        audit.record(Actor.console(), "key.create", "forged")
    assert audit.verify().problems == []
    assert "not part of this log" in audit.verify(head).problems[0]


def test_the_export_keeps_a_formula_as_text(admin):
    audit.record(Actor.console(), "key.create", "=cmd()")
    response = admin.browser().get("/admin/memories/auditentry/export")
    assert b",'=cmd()" in response.content
