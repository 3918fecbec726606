"""Which files may be ingested, and in what form. The server applies the same rules again."""

import json
import posixpath
from collections.abc import Sequence

from mori_common.errors import ClientError
from mori_common.redaction import redact, redact_values
from mori_common.redaction.private_tags import without_private_values
from mori_common.text import clean, decode, with_plain_spaces
from mori_common.types import Json

MAX_FILE_BYTES = 50 * 1024 * 1024
AGENT_MEMORY = ".claude/memory/"  # Stands for the folder in which Claude Code keeps its notes.
MAX_PROPOSALS = 10  # From the ordinary documents of one ingestion, unless it asks otherwise.
NO_TEXT = "no text"
REMOVED = "removed"  # The note, and the format, of a file that has gone.
_SIGNATURES = {
    b"%PDF-": "application/pdf",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
}
PDF = _SIGNATURES[b"%PDF-"]
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_NOT_WRITTEN = {"outputs", "attachments"}  # In a notebook's cell.
_CREDENTIAL_NAMES = (".env", "id_rsa", "id_ed25519", "id_ecdsa", ".netrc", ".npmrc", ".pypirc")
_CREDENTIAL_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx")


class Skipped(ClientError):
    """This file cannot be ingested. The others still are."""


class AlreadyKnown(Skipped):
    """The server already has this content, which is not a failure."""


def media_type(data: bytes) -> str:
    """Empty for anything but a PDF, a Word document or an image."""
    if data.startswith(b"PK\x03\x04") and b"word/document" in data:
        return DOCX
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
    """Text as clean, redacted UTF-8. What has a `media_type` is redacted once it has been read."""
    check_file(path, len(data))
    if media_type(data):
        return data
    text = decode(data)
    if text[:8_000].count("\0") > 2:
        raise Skipped("binary")
    if not (text := with_plain_spaces(clean(text)).strip()):
        raise Skipped(NO_TEXT)
    # JSON is redacted a string at a time, so that it is still JSON afterwards.
    if "nbformat" in (whole := json_object(text)):
        written = json.loads(text, strict=False, object_hook=_without_outputs)
        return _redacted(written, patterns).encode()
    if "messages" in whole and whole.keys() & {"sessionId", "info"}:
        return _redacted(whole, patterns).encode()
    lines = text.split("\n")
    if path.lower().endswith(".jsonl") or (lines[1:] and all(line[:2] == '{"' for line in lines)):
        return "\n".join(_redact_record(line, patterns) for line in lines).encode()
    return redact(text, patterns).encode()


def json_object(text: str) -> Json:
    """The text parsed as one JSON object; empty if it is anything else."""
    try:
        return dict(json.loads(text, strict=False)) if text.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def _without_outputs(cell: Json) -> Json:
    """A notebook's cell, with its lines joined, since a secret may span several."""
    if cell.keys() & {"cell_type", "nbformat"}:
        cell.setdefault("metadata", {})
        cell |= {name: type(cell[name])() for name in cell.keys() & _NOT_WRITTEN}
        for name in ("source", "input"):
            if isinstance(cell.get(name), list):
                cell[name] = "".join(map(str, cell[name]))
    return cell


def _redacted(value: object, patterns: Sequence[str]) -> str:
    try:
        return json.dumps(redact_values(without_private_values(value), patterns))
    except RecursionError as error:
        raise Skipped("its JSON is nested too deeply") from error


def _redact_record(line: str, patterns: Sequence[str]) -> str:
    try:
        return _redacted(json.loads(line, strict=False), patterns)
    except (ValueError, RecursionError, Skipped):
        return redact(line, patterns)
