"""Dates as a person at this machine means them."""

from __future__ import annotations

import os
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from mori_common.compat import parse_iso
from mori_common.errors import ClientError
from mori_common.text import SPAN_UNITS


def moment_of(text: str, flag: str = "--since", *, ends_the_day: bool = False) -> datetime:
    """A span such as 7d is that long ago. A date or a time with no zone is in this machine's."""
    try:
        if span := re.fullmatch(r"([0-9]{1,5})([mhdw])", text.strip().lower()):
            moment = datetime.now().astimezone() - timedelta(**{SPAN_UNITS[span[2]]: int(span[1])})
            return max(moment, parse_iso("1970-01-03T00:00:00+00:00"))
        is_a_date = len(text.strip()) == len("2026-01-31")
        return (parse_iso(text.strip()) + timedelta(days=is_a_date and ends_the_day)).astimezone()
    except (ValueError, OverflowError, OSError) as error:
        raise ClientError(f"{flag} is 6h, 30d, 4w or a date; not {text!r}.") from error


def day_of(moment: str) -> str:
    return f"{parse_iso(moment).astimezone():%Y-%m-%d}"


def zone_name() -> str:
    """A name if there is one, since today's offset is wrong across a change of the clocks."""
    name = (os.environ.get("TZ") or os.path.realpath("/etc/localtime")).rpartition("zoneinfo/")[2]
    try:
        return ZoneInfo(name.lstrip(":")).key
    except (KeyError, ValueError, OSError):
        return f"{datetime.now().astimezone():%z}"[:5]
