import re
from datetime import UTC, datetime, timedelta

from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from mori_common.text import ago as ago_in_words
from mori_core.errors import Invalid

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse_moment(text: str) -> datetime:
    """An ISO 8601 date or time; UTC unless it says otherwise."""
    try:
        # A "+" in a query string arrives as a space.
        mended = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:\d\d)$", r"\1+\2", text) if " " in text else text
        moment = datetime.fromisoformat(mended)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise Invalid(f"{text[:40]!r} is not a time such as 2026-01-31T09:00:00Z.") from error


def parse_span(text: str) -> timedelta | None:
    """Such as 30m, 6h, 7d or 2w."""
    span = re.fullmatch(r"([0-9]{1,4})([mhdw])", text.strip().lower())
    return timedelta(**{_UNITS[span[2]]: int(span[1])}) if span else None


def parse_since(text: str) -> datetime:
    if (span := parse_span(text)) is not None:
        return timezone.now() - span
    try:
        return parse_moment(text.strip())
    except Invalid as error:
        raise Invalid(f"since is 30m, 6h, 7d or an ISO date; not {text[:40]!r}.") from error


def ago(moment: datetime | None) -> SafeString | str:
    if moment is None:
        return "never"
    exact, words = f"{moment:%Y-%m-%d %H:%M} UTC", ago_in_words(moment.timestamp())
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)
