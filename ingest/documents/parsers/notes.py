"""A topic file from Claude Code's own memory of a project."""

import re

from ingest.documents.parsers import prose
from ingest.documents.parsers.parts import AGENT_NOTE, Parsed, Part, chapters
from mori_common.front_matter import split_front_matter
from mori_common.language.voices import Voice
from mori_common.upload_rules import AGENT_MEMORY, Skipped

LONGEST_NOTE = 4_000
_TYPES = ("feedback", "project", "reference", "user")


def parse(path: str, text: str) -> Parsed | None:
    """Recognises a note by its folder, or by the front matter that Claude Code gives it."""
    if not (path.startswith(AGENT_MEMORY) or (text.startswith("---") and "type:" in text[:2_000])):
        return None
    facts, kind = split_front_matter(text)[0], re.search(r"(?m)^\s*type: *['\"]?(\w+)", text)
    is_shaped = {"name", "description"} <= facts.keys() and kind and kind[1] in _TYPES
    if not (is_shaped or path.startswith(AGENT_MEMORY)):
        return None
    if kind and kind[1] == "user":
        raise Skipped("an agent's note about its user, not about the project")
    if path.rpartition("/")[2].lower() == "memory.md":
        return Parsed(AGENT_NOTE, prose.parts_of(chapters(text), "context"), note="only an index")
    topic, body = read_note(text)
    parts = [Part(body[:LONGEST_NOTE], AGENT_NOTE, topic, voice=Voice.DOCUMENT.value)]
    return Parsed(AGENT_NOTE, parts if body else [])


def read_note(text: str) -> tuple[str, str]:
    """What it is about, and what it says."""
    facts, body = split_front_matter(text)
    heading = re.match(r"# +(.*)\n+", body)
    topic = str(facts.get("description") or (heading[1] if heading else ""))
    return topic[:300], body[heading.end() if heading else 0 :].strip()
