"""Which files may be ingested, and in what form. The server applies the same rules again."""

import json
from collections.abc import Iterable, Sequence, Set

from mori_common.encodings import Decoded, decode_file, decoded
from mori_common.errors import ClientError
from mori_common.inline_images import without_images
from mori_common.redaction import redact, redact_values
from mori_common.redaction.private_tags import without_private_values
from mori_common.redaction.repeats import marks_of_private, without_repeats, without_repeats_in
from mori_common.redaction.secret_paths import holds_secrets
from mori_common.text import clean, strings_in, with_plain_spaces
from mori_common.types import Json

MAX_FILE_BYTES = 50 * 1024 * 1024
AGENT_MEMORY = ".claude/memory/"  # Stands for the folder in which Claude Code keeps its notes.
MAX_PROPOSALS = 10  # From the ordinary documents of one ingestion, unless it asks otherwise.
MAX_COST = 5  # Dollars, unless it asks otherwise.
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


def is_json(path: str) -> bool:
    return path.lower().endswith((".json", ".jsonl"))


def check_file(path: str, size: int) -> None:
    if holds_secrets(path):
        raise Skipped("it may hold credentials")
    if size > MAX_FILE_BYTES:
        raise Skipped(f"too large: the limit is {MAX_FILE_BYTES // 2**20} MiB")


def safe_content(path: str, data: bytes, patterns: Sequence[str]) -> bytes:
    return read_safely(path, data, patterns)[0]


def read_safely(
    path: str, data: bytes, patterns: Sequence[str], encoding: str = ""
) -> tuple[bytes, str]:
    """Text as clean, redacted UTF-8, and a note if its encoding had to be assumed.

    What has a `media_type` is redacted once it has been read.
    """
    check_file(path, len(data))
    if media_type(data):
        return data, ""
    read = decoded(without_images(data) if is_json(path) else data, encoding)
    if read.is_assumed and path.lower().endswith(".jsonl"):  # A live one may end in mid-character.
        read = Decoded("\n".join(map(decode_file, data.split(b"\n"))))
    note = f"not UTF-8, so read as {read.encoding}; if that is wrong, use --encoding"
    return _redacted_text(path, read.text, patterns), note * read.is_assumed


def _redacted_text(path: str, text: str, patterns: Sequence[str]) -> bytes:
    if text[:8_000].count("\0") > 2:
        raise Skipped("binary")
    if not (text := with_plain_spaces(clean(text)).strip()):
        raise Skipped(NO_TEXT)
    # JSON is redacted a string at a time, so that it is still JSON afterwards.
    if "nbformat" in (whole := json_object(text)):
        written = json.loads(text, strict=False, object_hook=_without_outputs)
        return _redacted(written, patterns).encode()
    if "messages" in whole and whole.keys() & {"sessionId", "info"}:
        return _redacted(whole, patterns, _private_in([whole], text)).encode()
    lines = text.split("\n")
    if path.lower().endswith(".jsonl") or (lines[1:] and all(line[:2] == '{"' for line in lines)):
        marks = _private_in(map(json_object, lines), text)
        return "\n".join(_redact_record(line, patterns, marks) for line in lines).encode()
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


def _private_in(records: Iterable[Json], text: str) -> set[str]:
    """Marks of what a transcript holds in `<private>`, by which to find the agent's repeats."""
    strings = strings_in(list(records)) if "<private" in text.lower() else ()
    return {mark for each in strings for mark in marks_of_private(each, only_closed=True)}


def _redacted(value: object, patterns: Sequence[str], marks: Set[str] = frozenset()) -> str:
    try:
        public = without_repeats_in(without_private_values(value), marks)
        return json.dumps(redact_values(public, patterns))
    except RecursionError as error:
        raise Skipped("its JSON is nested too deeply") from error


def _redact_record(line: str, patterns: Sequence[str], marks: Set[str]) -> str:
    try:
        return _redacted(json.loads(line, strict=False), patterns, marks)
    except (ValueError, RecursionError, Skipped):
        return redact(without_repeats(line, marks), patterns)
