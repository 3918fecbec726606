"""Sends each channel its news in one message. Each topic has a minimum interval."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from mori_core.errors import Refusal, TooMany
from teamwork.models import Channel
from teamwork.notifications.delivery import deliver
from teamwork.notifications.topics import PERSONAL_TOPICS, TOPICS, Audience, News

QUIET = timedelta(minutes=15)  # After any attempt. It doubles with each failure, up to 16 hours.


def send_what_is_due() -> None:
    due = Channel.objects.filter(next_at__lte=timezone.now()).exclude(person__is_active=False)
    for channel in due.select_related("person"):
        news = _news_for(channel)
        # Claimed before it is sent, so two workers send one message.
        unclaimed = Channel.objects.filter(pk=channel.pk, next_at=channel.next_at)
        if news and unclaimed.update(next_at=timezone.now() + QUIET):
            _tell(channel, news)


def _news_for(channel: Channel) -> dict[str, News]:
    audience, found = Audience.of(channel), {}
    chosen = {name: topic for name, topic in TOPICS.items() if name in channel.topics}
    for name, topic in (chosen | PERSONAL_TOPICS if channel.person else chosen).items():
        key, at = channel.told.get(name, ("", None))
        is_rested = not at or timezone.now() - datetime.fromisoformat(at) >= topic.gap
        news = topic.find(audience) if is_rested else None
        if news and news.key > key:
            found[name] = news
    return found


def _tell(channel: Channel, news: dict[str, News]) -> None:
    row, now = Channel.objects.filter(pk=channel.pk), timezone.now()
    parts = [
        "\n".join([each.headline, *(f"- {line}" for line in each.lines), _link(channel, each.path)])
        for each in news.values()
    ]
    footer = f"To change what is sent here: {_link(channel, reverse('notifications'))}"
    try:
        subject = f"Mori: {'. '.join(each.headline for each in news.values())}"
        deliver(channel, subject, "\n\n".join([*parts, footer]))
    except Refusal as failure:
        wait = QUIET * 2 ** min(channel.failures, 6)
        row.update(failures=channel.failures + 1, error=str(failure)[:300], next_at=now + wait)
    else:
        told = {name: (each.key, now.isoformat()) for name, each in news.items()}
        row.update(told=channel.told | told, sent_at=now, failures=0, error="")


def _link(channel: Channel, path: str) -> str:
    return f"{settings.MORI_INSTANCE_URL or channel.server_url}{path}"


def send_test(channel: Channel) -> None:
    row, now = Channel.objects.filter(pk=channel.pk), timezone.now()
    rested = Q(tested_at=None) | Q(tested_at__lt=now - timedelta(seconds=20))
    if not row.filter(rested).update(tested_at=now):
        raise TooMany("A test has just been sent. Try again in 20 seconds.")
    deliver(channel, "Mori: a test", f"Notifications from {_link(channel, '/')} will arrive here.")
    if channel.failures:
        row.update(failures=0, error="", next_at=now)
