"""The copies of the store that Mori makes by itself, before an upgrade or a restore."""

import gzip
import json
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from django.conf import settings

from memories.cleanup.secret_fragments import SecretFragments
from mori_common.text import strings_in

KEPT_DAYS = 30
_AUTOMATIC = ("before-upgrade-", "before-restore-", "damaged-")


def folder() -> Path:
    return Path(settings.MORI_HOME, "backups")


def _automatic() -> list[Path]:
    return sorted(path for path in folder().glob("*") if path.name.startswith(_AUTOMATIC))


def remove_old() -> int:
    old = [path for path in _automatic() if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400]
    for path in old:
        path.unlink(missing_ok=True)
    return len(old)


def holding(texts: Sequence[str], session_id: str = "") -> list[Path]:
    """Those that hold a piece of one of the texts, or that session; and any that is unreadable."""
    secrets = list(map(SecretFragments, texts))

    def holds(path: Path) -> bool:
        try:
            return any(
                value == session_id or any(_is_in(value, secret) for secret in secrets)
                for value in _strings_of(path)
                if value
            )
        except (OSError, ValueError, EOFError, zlib.error):
            return True

    return list(filter(holds, _automatic()))


def _is_in(value: str, secret: SecretFragments) -> bool:
    return secret.may_be_in(value) and secret.replace(value, "") != value


def _strings_of(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            yield from strings_in(json.loads(line))
