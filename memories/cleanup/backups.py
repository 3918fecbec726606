"""The copies of the store that Mori makes by itself, before an upgrade or a restore."""

import gzip
import json
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from memories.cleanup.secret_fragments import SHORTEST, SecretFragments
from mori_common.text import strings_in

KEPT_DAYS = 30
_AUTOMATIC = ("before-upgrade-", "before-restore-")
_DAMAGED = "damaged-"  # A store that was set aside. It may be the only copy of its last days.


def folder() -> Path:
    return Path(settings.MORI_HOME, "backups")


def _named(beginnings: str | tuple[str, ...]) -> list[Path]:
    return sorted(path for path in folder().glob("*") if path.name.startswith(beginnings))


def remove_old() -> int:
    cutoff = time.time() - KEPT_DAYS * 86_400
    old = [path for path in _named(_AUTOMATIC) if path.stat().st_mtime < cutoff]
    for path in old:
        path.unlink(missing_ok=True)
    return len(old)


def holding(texts: Sequence[str], session_id: str = "") -> list[Path]:
    """Those that hold a piece of one of the texts, or that session."""
    secrets = list(map(SecretFragments, texts))
    whole = [text.encode() for text in (*texts, session_id) if len(text) >= SHORTEST]

    def is_wanted(value: str) -> bool:
        return value == session_id or any(_is_in(value, secret) for secret in secrets)

    archives = [path for path in _named(_AUTOMATIC) if any(map(is_wanted, _strings_of(path)))]
    return archives + [p for p in _named(_DAMAGED) if any(map(p.read_bytes().__contains__, whole))]


def _is_in(value: str, secret: SecretFragments) -> bool:
    return secret.may_be_in(value) and secret.replace(value, "") != value


def _strings_of(path: Path) -> Iterator[str]:
    """As far as it can be read."""
    with (
        suppress(OSError, ValueError, EOFError, zlib.error),
        gzip.open(path, "rt", encoding="utf-8") as file,
    ):
        for line in file:
            yield from filter(None, strings_in(json.loads(line)))
