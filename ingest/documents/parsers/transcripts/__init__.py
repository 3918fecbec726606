"""The harnesses' own records of a session. Each has a reader."""

import re
from collections import Counter
from dataclasses import replace

from ingest.documents.parsers.parts import Parsed, Part, records
from ingest.documents.parsers.transcripts.claude_code import ClaudeCode
from ingest.documents.parsers.transcripts.cline import Cline
from ingest.documents.parsers.transcripts.codex import Codex
from ingest.documents.parsers.transcripts.copilot import Copilot
from ingest.documents.parsers.transcripts.gemini import GeminiCli, QwenCode
from ingest.documents.parsers.transcripts.opencode import OpenCode
from ingest.documents.parsers.transcripts.reading import NOTE, Reader, Record
from mori_common.upload_rules import Skipped, is_json, json_object

_READERS: tuple[type[Reader], ...] = (
    ClaudeCode,
    Codex,
    Copilot,
    GeminiCli,
    QwenCode,
    OpenCode,
    Cline,
)
_OPENCODE_NOTICE = re.compile(r"\AExporting session.*\n")
_SIGNS = re.compile(r'(?i)"session_?id":'), re.compile(r'"(?:role|type)": ?"(?:user|assistant)"')


def parse(path: str, text: str) -> Parsed | None:
    if not (is_json(path) or text.startswith("{")):
        return None
    text = _OPENCODE_NOTICE.sub("", text, count=1)
    found: list[Record] = [whole] if (whole := json_object(text)) else list(records(text))
    reader = next(
        (kind() for record in found for kind in _READERS if kind.recognises(record)), None
    )
    if reader is None:
        if all(sign.search(text[:20_000]) for sign in _SIGNS):
            # It may be private.
            raise Skipped("a transcript that is damaged, or not a known harness's")
        return None
    parts = _without_copies(list(reader.read(found)))
    place = {"harness": reader.harness, "cwd": reader.folder, "branch": reader.branch}
    parts[:1] = [replace(part, place=place) for part in parts[:1]]
    return Parsed("transcript", parts, session_id=reader.session_id)


def _without_copies(found: list[Part]) -> list[Part]:
    """Drop `NOTE` parts that duplicate a turn. One that is the only record becomes a turn."""
    turns = Counter((part.voice, part.text) for part in found if part.form != NOTE)
    parts = []
    for part in found:
        if part.form != NOTE:
            parts.append(part)
        elif turns[part.voice, part.text]:
            turns[part.voice, part.text] -= 1
        else:
            parts.append(replace(part, form="turn"))
    return parts
