import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from mori_common.text import SPAN_UNITS
from mori_common.text import ago as ago_in_words
from mori_core.errors import Invalid

_OFFSET = re.compile(r"[-+]?[01][0-9]:?[0-5][0-9]")


def parse_moment(text: str, zone: tzinfo = UTC) -> datetime:
    """An ISO 8601 date or time; in `zone` unless it says otherwise."""
    try:
        # A "+" in a query string arrives as a space.
        mended = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:\d\d)$", r"\1+\2", text) if " " in text else text
        moment = datetime.fromisoformat(mended)
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise Invalid(f"{text[:40]!r} is not a time such as 2026-01-31T09:00:00Z.") from error


def plausible(moment: datetime) -> datetime:
    """Between 1970 and tomorrow, so that no zone or span takes it out of range."""
    return max(min(moment, timezone.now() + timedelta(days=1)), datetime.fromtimestamp(0, UTC))


def parse_span(text: str) -> timedelta | None:
    """Such as 30m, 6h, 7d or 2w."""
    span = re.fullmatch(r"([0-9]{1,4})([mhdw])", text.strip().lower())
    return timedelta(**{SPAN_UNITS[span[2]]: int(span[1])}) if span else None


def parse_since(text: str, zone: tzinfo = UTC, name: str = "since") -> datetime:
    if (span := parse_span(text)) is not None:
        return timezone.now() - span
    try:
        return parse_moment(text.strip(), zone)
    except Invalid as error:
        raise Invalid(f"{name} is 30m, 6h, 7d or an ISO date; not {text[:40]!r}.") from error


def parse_until(text: str, zone: tzinfo = UTC) -> datetime | None:
    """The first moment that is too late. A date counts in full."""
    is_a_date = re.fullmatch(r"[0-8][0-9]{3}-[0-9]{2}-[0-9]{2}", text.strip())
    return parse_since(text, zone, "until") + timedelta(days=bool(is_a_date)) if text else None


def parse_zone(text: str) -> tzinfo:
    """An offset such as +08:00, or a name such as Asia/Taipei. Empty is UTC."""
    if _OFFSET.fullmatch(text):  # A query string may have lost its "+".
        return timezone.get_fixed_timezone(
            offset_in(f"T00:00{text if text[0] in '+-' else f'+{text}'}")
        )
    try:
        return ZoneInfo(text) if text else UTC
    except (KeyError, ValueError, OSError) as error:
        raise Invalid(f"tz is +08:00, or a name such as Asia/Taipei; not {text[:40]!r}.") from error


def offset_in(moment: str) -> int:
    """The minutes by which an ISO time says that it is ahead of UTC."""
    found = re.search(r"T[0-9:.]+([-+])([01][0-9]):?([0-5][0-9])$", moment)
    return int(f"{found[1]}1") * (int(found[2]) * 60 + int(found[3])) if found else 0


def ago(moment: datetime | None) -> SafeString | str:
    if moment is None:
        return "never"
    exact, words = f"{moment:%Y-%m-%d %H:%M} UTC", ago_in_words(moment.timestamp())
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)
