"""The files in which a team instructs its agents, each with the scope that its harness gives it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ingest.documents.parsers import prose
from ingest.documents.parsers.markup import with_marked_headings
from ingest.documents.parsers.parts import (
    LONGEST_PART,
    Chapter,
    Parsed,
    Part,
    chapters,
    family,
    joined,
    packed,
)
from memories.content import clean_fields
from mori.core.errors import Invalid
from mori_client.common.front_matter import as_list, split_front_matter
from mori_client.common.shapes import Json
from mori_client.common.text import BRIEF_CLOSE, BRIEF_OPEN


@dataclass(frozen=True)
class Kind:
    pattern: str  # Of its path, below the folder that it governs.
    scope_key: str = ""  # The front matter that lists its globs. Such a file is on one topic.


_KINDS = (
    Kind(r"\.(?:claude|qwen)/rules/.+\.md", "paths"),
    Kind(r"\.(?:clinerules|cline/rules)/(?!workflows/|hooks/|skills/).+\.(?:md|txt)", "paths"),
    Kind(r"\.cursor/rules/.+\.mdc?", "globs"),
    Kind(r"\.(?:windsurf|devin|continue|agents?|augment|trae|amazonq)/rules/.+\.md", "globs"),
    Kind(r"\.(?:roo|kilocode)/rules(?:-[\w-]+)?/.+\.(?:md|txt)", "globs"),
    Kind(r"\.kiro/steering/.+\.md", "filematchpattern"),
    Kind(r"\.github/instructions/.+\.instructions\.md", "applyto"),
    Kind(r"\.(?:cursor|cline|windsurf|roo)rules|\.rules|\.goosehints|\.junie/guidelines\.md"),
    Kind(r"(?:\.github/)?copilot-instructions\.md"),
    Kind(r"(?:\.(?:claude|gemini|qwen)/)?(?:agents?|claude|gemini|qwen)(?:\.override)?\.md"),
    # A browser sends a file's name without its folders.
    Kind(r"(?<!/)[^/]+\.mdc", "globs"),
    Kind(r"(?<!/)[^/]+\.instructions\.md", "applyto"),
)
_EVERYWHERE = {"**", "**/*", "*", "**/*.*"}
# What `mori sync` wrote is canon already.
_SYNCED = rf"(?s)<!-- {re.escape(BRIEF_OPEN)}.*?(?:{re.escape(BRIEF_CLOSE)} -->|\Z)"
_COMMENT = re.compile(r"(?m)^<!--(?:(?!-->|<!--)[\s\S])*-->[ \t]*$")
_SAYS_NOTHING = re.compile(r"(?m)^(?:[-*] )?@\S+$|^#+ .*$|[\W_]")  # Imports, headings and rulers.


def parse(path: str, text: str) -> Parsed | None:
    facts, body = split_front_matter(re.sub(_SYNCED, "", text))
    if not (known := _kind_of(path, facts)):
        return None
    kind, folder = known
    found = chapters(with_marked_headings("", _COMMENT.sub("", body)))
    try:
        paths = _scope(kind, folder, facts)
    except Invalid as cause:
        note = f"it proposes nothing: {str(cause).rstrip('.')}"
        return Parsed("rules", prose.parts_of(found, "context"), note=note)
    purpose = facts["description"][:300] if isinstance(facts.get("description"), str) else ""
    identity = json.dumps(paths) if paths else ""  # The same words elsewhere are another rule.
    parts = [
        Part(piece, "rules", heading, purpose, identity=identity)
        for heading, rule in _rules(found, is_one_topic=bool(kind.scope_key))
        for piece in packed(rule)
        if _SAYS_NOTHING.sub("", piece)
    ]
    if not parts:
        return Parsed("rules", prose.parts_of(found, "context"), note="it sets no rule of its own")
    return Parsed("rules", parts, paths=paths)


def is_rule_file(path: str) -> bool:
    return _kind_of(path, {}) is not None


def _kind_of(path: str, facts: Json) -> tuple[Kind, str] | None:
    """With the folder that it governs."""
    for kind in _KINDS:
        if match := re.fullmatch(rf"(?i)((?:[^/]+/)*?)(?:{kind.pattern})", path):
            # A manual has pages on agents too. A harness reads only the name in capitals.
            name = path.rpartition("/")[2]
            is_a_page = re.search(r"(?i)(?:^|/)docs?/", match[1]) and re.match("[acgq]", name)
            return None if is_a_page and not kind.scope_key else (kind, match[1])
    return (Kind("", "paths"), "") if "/" not in path and "paths" in facts else None


def _scope(kind: Kind, folder: str, facts: Json) -> list[str]:
    given = facts.get(kind.scope_key)
    is_always = (
        str(facts.get("alwaysapply")).lower() == "true"
        or facts.get("trigger") == "always_on"
        or (kind.scope_key == "filematchpattern" and facts.get("inclusion") != "fileMatch")
    )
    if given == [] and "cline" in kind.pattern:
        raise Invalid("an empty list of paths switches it off")
    if is_always or not given:
        return [folder] if folder else []
    if not all(isinstance(each, str) for each in (given if isinstance(given, list) else [given])):
        raise Invalid(f"its front matter's `{kind.scope_key}` is not a list of globs")
    globs = [glob.removeprefix("./").lstrip("/") for glob in as_list(given) if glob[0] != "!"]
    if not globs or _EVERYWHERE.intersection(globs):
        return [folder] if folder else []
    inside = [glob if glob.startswith(folder) else folder + glob for glob in globs]
    return clean_fields({"paths": inside})["paths"]


def _rules(found: list[Chapter], *, is_one_topic: bool) -> Iterator[tuple[str, str]]:
    """Each with its heading. Subsections stay with their section, as long as they all fit."""
    written = [each for each in found if each.heading or each.text]
    if is_one_topic and written and len(joined(written)) <= LONGEST_PART:
        yield written[0].heading, joined(written)
        return
    has_a_title = sum(each.level == 1 for each in written) == 1
    place = 0
    while place < len(written):
        members = family(written, place)
        if len(joined(members)) > LONGEST_PART or (has_a_title and members[0].level == 1):
            members = members[:1]
        yield members[0].heading, joined(members)
        place += len(members)
