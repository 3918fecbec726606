"""Which files may be ingested, and in what form. The server applies the same rules again."""

import json
import posixpath
from collections.abc import Sequence

from mori_client.common.errors import ClientError
from mori_client.common.private import without_private_values
from mori_client.common.redaction import redact, redact_values
from mori_client.common.text import clean, decode

MAX_FILE_BYTES = 50 * 1024 * 1024
_SIGNATURES = {
    b"%PDF-": "application/pdf",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
}
_CREDENTIAL_NAMES = (".env", "id_rsa", "id_ed25519", "id_ecdsa", ".netrc", ".npmrc", ".pypirc")
_CREDENTIAL_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx")


class Skipped(ClientError):
    """This file cannot be ingested. The others still are."""


class AlreadyKnown(Skipped):
    """The server has what it holds, which is no failure."""


def media_type(data: bytes) -> str:
    """Empty for anything but a PDF or an image."""
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "image/webp"
    return next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), "")


def check_file(path: str, size: int) -> None:
    name = posixpath.basename(path).lower()
    if name.startswith(_CREDENTIAL_NAMES) or name.endswith(_CREDENTIAL_ENDINGS):
        raise Skipped("it may hold credentials")
    if size > MAX_FILE_BYTES:
        raise Skipped(f"too large: the limit is {MAX_FILE_BYTES // 2**20} MiB")


def safe_content(path: str, data: bytes, patterns: Sequence[str]) -> bytes:
    """Text as clean, redacted UTF-8. A PDF or an image is redacted once it has been read."""
    check_file(path, len(data))
    if media_type(data):
        return data
    text = decode(data)
    if text[:8_000].count("\0") > 2:
        raise Skipped("binary")
    if not (text := clean(text).strip()):
        raise Skipped("no text")
    if path.lower().endswith(".jsonl"):
        return "\n".join(_redact_record(line, patterns) for line in text.split("\n")).encode()
    return redact(text, patterns).encode()


def _redact_record(line: str, patterns: Sequence[str]) -> str:
    try:
        record = without_private_values(json.loads(line, strict=False))
        return json.dumps(redact_values(record, patterns))
    except (ValueError, RecursionError):
        return redact(line, patterns)
