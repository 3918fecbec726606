"""AGENTS.md, CLAUDE.md and Cursor's rules. A nested file applies only in its folder."""

import re

from ingest.documents.parsers.parts import Parsed, Part, chapters, pieces
from mori_client.common.front_matter import as_list, split_front_matter
from mori_client.common.text import BRIEF_CLOSE, BRIEF_OPEN

_RULES_FILE = re.compile(
    r"(?i)((?:[^/]+/)*?)(?:(?:\.claude/)?(?:agents|claude|gemini)\.md|\.cursorrules"
    r"|\.cursor/rules/.*\.mdc?)"
)
# What `mori sync` wrote is canon already.
_SYNCED = rf"(?s)<!-- {re.escape(BRIEF_OPEN)}.*?(?:{re.escape(BRIEF_CLOSE)} -->|\Z)"


def parse(path: str, text: str) -> Parsed | None:
    if not (match := _RULES_FILE.fullmatch(path)):
        return None
    facts, body = split_front_matter(re.sub(_SYNCED, "", text))
    folder, default = match[1] or "", str(facts.get("description") or "")[:200]
    globs = [folder + glob.lstrip("/") for glob in as_list(facts.get("globs")) if ".." not in glob]
    parts = [
        Part(piece, "rules", chapter.heading or default)
        for chapter in chapters(body)
        for piece in pieces(chapter.text)
    ]
    return Parsed("rules", parts, paths=globs[:50] or ([folder] if folder else []))
