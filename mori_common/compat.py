"""What the standard library gained after 3.9, which is the Python that comes with macOS."""

from __future__ import annotations

import sys
from datetime import datetime
from enum import Enum
from typing import Any

if sys.version_info >= (3, 11):
    from enum import StrEnum as StrEnum
else:

    class StrEnum(str, Enum):
        __str__ = str.__str__
        __format__ = str.__format__


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    if sys.version_info >= (3, 11):
        import tomllib

        return tomllib.loads(text)
    import tomlkit

    try:
        return tomlkit.parse(text).unwrap()
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(str(error)) from error


def parse_iso(moment: str) -> datetime:
    return datetime.fromisoformat(moment.replace("Z", "+00:00"))
