"""Memories and proposals in the admin."""

from django.contrib.admin import site
from django.contrib.admin.templatetags.admin_urls import admin_urlname
from django.contrib.messages import get_messages
from django.urls import reverse

from governance.models import Proposal
from memories.models import AuditEntry, Memory

MEMORIES, PROPOSALS = "/admin/memories/memory/", "/admin/governance/proposal/"


def listed(person, path, **query):
    return sorted(row.name for row in person.browser().get(path, query).context["cl"].result_list)


def act(person, path, action, rows, **more):
    form = {"action": action, "_selected_action": [row.pk for row in rows], **more}
    return [str(m) for m in get_messages(person.browser().post(path, form).wsgi_request)]


def test_both_are_searched_and_filtered(alice, reviewer):
    reviewer.canon("cents", "Money is whole.")
    alice.save("clock", "CI is in UTC.")
    alice.canon("queue", "Refunds wait.", project="site")
    alice.canon("retry")
    reviewer.decide("reject", reviewer.pending()[1], reason="stale")
    assert (
        listed(alice, MEMORIES, q="whole")
        == listed(alice, MEMORIES, tier__exact="canonical")
        == ["cents"]
    )
    assert listed(alice, MEMORIES, state="deleted") == []
    assert (
        listed(reviewer, PROPOSALS, q="refunds")
        == listed(reviewer, PROPOSALS, project="site")
        == ["queue"]
    )
    assert listed(reviewer, PROPOSALS, status__exact="rejected") == ["retry"]
    assert alice.browser().get(PROPOSALS).status_code == 403


def test_actions_obey_the_same_rights_and_are_audited(alice, reviewer):
    reviewer.canon("cents")
    memories = Memory.objects.all()
    assert "Only a trusted dreamer" in act(alice, MEMORIES, "protect", memories)[0]
    assert "awaits review" in act(alice, MEMORIES, "delete", memories)[0]
    assert (
        "Tick the rows"
        in act(reviewer, PROPOSALS, "approve", Proposal.objects.all(), select_across=1)[0]
    )
    assert Memory.objects.get().is_current
    act(reviewer, PROPOSALS, "approve", Proposal.objects.all())
    for action in ("restore", "protect", "unprotect"):
        act(reviewer, MEMORIES, action, memories)
    ops = AuditEntry.objects.filter(subject="cents").order_by("pk").values_list("op", flat=True)
    assert list(ops)[1:] == [
        *("proposal.create", "memory.delete", "proposal.approve"),
        *("memory.restore", "memory.protect", "memory.protect"),
    ]


def test_a_row_is_read_only_and_leads_to_its_history_and_its_own_page(alice, reviewer):
    alice.canon("cents", "<b>One</b>", title="<i>Cents</i>")
    reviewer.approve_all()
    browser = reviewer.browser()
    for path, model, step in ((MEMORIES, Memory, "Version 1"), (PROPOSALS, Proposal, "Approved a")):
        row = model.objects.get()
        page = browser.get(f"{path}{row.pk}/change/").content.decode()
        assert f'href="{row.get_absolute_url()}"' in page
        assert ("&lt;b&gt;One" in page, "<i>Cents" in page) == (True, False)
        assert browser.post(f"{path}{row.pk}/change/", {"title": "Forged"}).status_code == 403
        assert step in browser.get(f"{path}{row.pk}/history/").content.decode()


def test_every_filter_that_a_list_offers_can_be_chosen(admin):
    admin.canon("cents")
    browser, chosen = admin.browser(), 0
    for model in site._registry:
        path = reverse(admin_urlname(model._meta, "changelist"))
        page = browser.get(path).context["cl"]
        for choice in (choice for spec in page.filter_specs for choice in spec.choices(page)):
            assert browser.get(path + choice["query_string"]).status_code == 200, path
            chosen += 1
    assert chosen > 50


def test_an_action_is_refused_on_a_card_that_has_changed_or_on_no_row(alice, reviewer):
    alice.canon("cents")
    proposal, browser = Proposal.objects.get(), reviewer.browser()
    seen = f"revision-{proposal.pk}"
    assert f'name="{seen}" value="1"' in browser.get(PROPOSALS).content.decode()
    Proposal.objects.update(revision=2)
    assert "has changed" in act(reviewer, PROPOSALS, "approve", [proposal], **{seen: 1})[0]
    for row in ("x", "", "9" * 25):
        form = {"action": "approve", "_selected_action": row}
        assert browser.post(PROPOSALS, form).status_code == 400
