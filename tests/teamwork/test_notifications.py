"""Digests and alerts, sent to a real SMTP server and a webhook on loopback."""

from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from dreaming.sessions import scheduling
from handoffs.models import Handoff
from memories.models import AuditEntry, Project
from teamwork.models import Channel
from teamwork.notifications.delivery import service_for
from teamwork.notifications.sending import send_what_is_due
from teamwork.notifications.topics import TOPICS
from tests.support.models import Provider
from tests.support.server import SHOP, event
from tests.support.services import free_port

PAGE, SECRET = "/settings/notifications", "github.com/acme/payroll"


@pytest.fixture
def inbox(settings, cleanup):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    settings.MORI_SMTP_HOST, settings.MORI_SMTP_PORT = "127.0.0.1", free_port()
    settings.MORI_SMTP_SECURITY = "none"
    server = Controller(Inbox(), "127.0.0.1", settings.MORI_SMTP_PORT, ready_timeout=30)
    server.start()
    cleanup.callback(server.stop)
    return server.handler


@pytest.fixture
def later(monkeypatch):
    def sweep_after(**span):
        moment = timezone.now() + timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: moment)
        send_what_is_due()

    return sweep_after


def subscribe(person, topics=TOPICS):
    given = {"action": "subscribe", "address": f"{person.user}@example.com", "topics": list(topics)}
    assert person.browser().post(PAGE, given).status_code == 302


def test_a_digest_is_off_until_asked_for_and_then_comes_once_a_day(
    alice, reviewer, inbox, later, settings
):
    settings.MORI_DIGEST_HOUR = timezone.now().hour
    alice.canon("cents", title="Prices in cents, olé")
    send_what_is_due()
    assert inbox == []
    subscribe(reviewer)
    subscribe(alice)
    for number in range(20):
        later(hours=1)
        alice.canon(f"more-{number}", f"Topic{number}")
    [digest] = inbox
    assert (digest["To"], digest["Subject"]) == ("rita@example.com", "Mori: To review: 1 proposal")
    assert "“Prices in cents, olé”" in digest.get_content()
    assert "http://testserver/review" in digest.get_content()
    later(hours=5)
    assert inbox[1]["Subject"] == "Mori: To review: 21 proposals"


def test_nobody_hears_of_what_they_may_not_see(alice, reviewer, admin, inbox, cleanup):
    alice.canon("cents", title="Prices <!channel>")
    alice.canon("pay", project=SECRET, title="Salaries")
    Project.objects.filter(identity=SECRET).update(access="restricted")
    hook = cleanup.enter_context(Provider())
    chat = {"action": "add", "label": "#team", "url": f"{hook.url}/t0ps3cret", "topics": ["digest"]}
    assert reviewer.browser().post(PAGE, chat).status_code == 403
    page = admin.browser().post(PAGE, chat, follow=True).text
    subscribe(reviewer)
    subscribe(admin)
    send_what_is_due()
    mail = {message["To"][:3]: message.get_content() for message in inbox}
    assert ("Salaries" in mail["ada"], "payroll" in mail["rit"]) == (True, False)
    [posted] = map(str, hook.requests)
    assert ("shop: 1" in posted, "payroll" in posted, "Prices" in posted) == (True, False, False)
    assert "t0ps3cret" not in page + str([*Channel.objects.values(), *AuditEntry.objects.values()])


def test_many_troubles_make_one_message_and_are_not_repeated(
    alice, admin, provider, inbox, later, settings
):
    subscribe(admin)
    subscribe(alice)
    provider.replies = [(500, {}, {})]
    for number in range(3):
        alice.tool("handoff_write", goal=f"Task {number}", project=SHOP)
    for number in range(3):
        alice.capture(event("Always pin the base image.", session=f"s{number}"))
    Handoff.objects.filter(source=None).update(stranded="not-delivered")
    scheduling.dream_now(alice.actor)
    scheduling.dream_now(alice.actor)
    settings.MORI_DAILY_TOKENS = 10
    scheduling.dream_now(alice.actor)
    send_what_is_due()
    for _ in range(10):
        Handoff.objects.update(changed_at=timezone.now())
        later(minutes=30)
    subjects = {message["To"][:3]: message["Subject"] for message in inbox}
    assert len(inbox) == 2
    for words in ("Dreams are failing for 3 sessions", "3 handoffs stranded"):
        assert words in subjects["ada"]
        assert words in subjects["ali"]
    assert ("budget" in subjects["ada"], "budget" in subjects["ali"]) == (True, False)


def test_a_failure_is_shown_and_the_news_is_sent_later(alice, reviewer, inbox, later, settings):
    alice.canon("cents")
    subscribe(reviewer)
    port, settings.MORI_SMTP_PORT = settings.MORI_SMTP_PORT, free_port()
    send_what_is_due()
    assert "The mail server failed" in reviewer.browser().get(PAGE).text
    settings.MORI_SMTP_PORT = port
    later(minutes=1)
    assert inbox == []
    later(minutes=15)
    assert len(inbox) == 1


def test_a_person_tests_and_stops_only_their_own(alice, bob, inbox):
    subscribe(alice)
    test = {"action": "test", "channel": Channel.objects.get().pk}
    statuses = [person.browser().post(PAGE, test).status_code for person in (bob, alice, alice)]
    assert (statuses, len(inbox)) == ([404, 302, 429], 1)
    alice.browser().post(PAGE, {**test, "action": "end"})
    assert not Channel.objects.exists()


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("https://hooks.slack.com/services/T000000/B000000/abcdefghijklmnop", 302),
        ("workflows://example.com:443/abcdef0123456789/signature", 302),
        ("workflows://example.com:443/abcdef0123456789/signature?Template=notes.json", 400),
        ("syslog://", 400),
        ("not a url", 400),
    ],
)
def test_only_a_service_that_posts_a_message_can_be_added(admin, url, status):
    chat = {"action": "add", "label": "#team", "url": url, "topics": ["digest"]}
    assert admin.browser().post(PAGE, chat).status_code == status


@pytest.mark.no_database
def test_a_webhook_keeps_its_query(cleanup):
    hook, paths = cleanup.enter_context(Provider()), []
    hook.answer = lambda path, body, request: paths.append(request.path) or (200, {}, {})
    assert service_for(f"{hook.url}/in?token=a%2Fb&team=7").notify(body="Hello")
    assert paths == ["/in?token=a%2Fb&team=7"]
