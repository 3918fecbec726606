"""The files in which a team instructs its agents, each with the scope that its harness gives it."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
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
from memories.canon.content import clean_fields
from mori_common.front_matter import as_list, split_front_matter
from mori_common.text import BRIEF_CLOSE, BRIEF_OPEN, imported_names
from mori_common.types import Json
from mori_common.upload_rules import media_type
from mori_core.errors import Invalid


@dataclass(frozen=True)
class Kind:
    pattern: str  # A regex for its path, below the folder that it governs.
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
_PAGES = r"(?i)(?:^|/)(?:docs?|\.\w+/agents|guides|content|pages|providers|models|integrations)/"
# Such a rule file is data, or is for some other repository.
_SPECIMENS = r"(?i)(?:^|/)(?:fixtures?|testdata|vendor|node_modules|(?:template|example)s?/[^/]+)/"
_EVERYWHERE = {"**", "**/*", "*", "**/*.*"}
# What `mori sync` wrote is canon already.
_SYNCED = rf"(?s)<!-- {re.escape(BRIEF_OPEN)}.*?(?:{re.escape(BRIEF_CLOSE)} -->|\Z)"
_COMMENT = re.compile(r"(?m)^<!--(?:(?!-->|<!--)[\s\S])*-->[ \t]*$")
_SAYS_NOTHING = re.compile(r"(?m)^(?:[-*] )?@\S+$|^#+ .*$|[\W_]")  # Imports, headings and rulers.


def parse(path: str, text: str) -> Parsed | None:
    if "/" in path and not is_rule_file(path):  # Only a bare name is told by its front matter.
        return None
    facts, body = split_front_matter(_COMMENT.sub("", re.sub(_SYNCED, "", text)).strip())
    known = _kind_of(path, facts)
    return _parse(*known, facts, body) if known else None


def parse_imported(paths: list[str], path: str, content: bytes) -> Parsed:
    """A file that a rule file with those paths imports."""
    body = split_front_matter(_COMMENT.sub("", content.decode()).strip())[1]
    return _parse(Kind("", "paths"), "", {"paths": paths}, body)


def imports(files: Mapping[str, bytes]) -> dict[str, tuple[str, list[str]]]:
    """The files that rule files import, each with its importer and that importer's paths."""
    texts = {
        p: data.decode() for p, data in files.items() if _is_markdown(p) and not media_type(data)
    }
    importers = (
        (p, parse(p, text)) for p, text in texts.items() if "@" in text and is_rule_file(p)
    )
    waiting = sorted(((p, rules.paths) for p, rules in importers if rules), key=lambda e: len(e[1]))
    found: dict[str, tuple[str, list[str]]] = {}
    for importer, paths in waiting:  # It grows, by what they import.
        for name in imported_names(texts[importer]):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
            is_a_readme = posixpath.basename(path).lower() == "readme.md"
            if path in texts and not (path in found or is_a_readme or is_rule_file(path)):
                found[path] = importer, paths
                waiting.append((path, paths))
    return found


def _is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".mdc"))


def _parse(kind: Kind, folder: str, facts: Json, body: str) -> Parsed:
    found = chapters(with_marked_headings("", body))
    try:
        if not facts and re.match(r"---\n\w+:", body):
            raise Invalid("its front matter has no closing `---`")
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
        return Parsed(
            "rules", prose.parts_of(found, "context"), paths, "it sets no rule of its own"
        )
    return Parsed("rules", parts, paths=paths)


def is_rule_file(path: str) -> bool:
    return _kind_of(path, {}) is not None


def _kind_of(path: str, facts: Json) -> tuple[Kind, str] | None:
    """The kind of rule file, and the folder that it governs. None for any other file."""
    for kind in _KINDS:
        if match := re.fullmatch(rf"(?i)((?:[^/]+/)*?)(?:{kind.pattern})", path):
            # A manual has pages on agents too. A harness reads only the name in capitals.
            name = path.rpartition("/")[2]
            is_a_page = re.search(_PAGES, match[1]) and re.match("[acgq]", name)
            is_other = (is_a_page and not kind.scope_key) or re.search(_SPECIMENS, match[1])
            return None if is_other else (kind, match[1])
    return (Kind("", "paths"), "") if "/" not in path and "paths" in facts else None


def _scope(kind: Kind, folder: str, facts: Json) -> list[str]:
    # Files are copied between harnesses, and keep the key that they had.
    keys = (kind.scope_key, "paths", "globs", "applyto") if kind.scope_key else ()
    given = next((facts[key] for key in keys if facts.get(key) not in (None, "", "null")), None)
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
        raise Invalid("its front matter's scope is not a list of globs")
    globs = [glob.removeprefix("./").lstrip("/") for glob in as_list(given) if glob[0] != "!"]
    if as_list(given) and not globs:
        raise Invalid("its globs say only where it does not apply")
    if not globs or _EVERYWHERE.intersection(globs):
        return [folder] if folder else []
    inside = [glob if glob.startswith(folder) else folder + glob for glob in globs]
    return clean_fields({"paths": inside})["paths"]


def _rules(found: list[Chapter], *, is_one_topic: bool) -> Iterator[tuple[str, str]]:
    """Each rule's heading and text. Subsections stay with their section if they all fit."""
    written = [each for each in found if each.heading or each.text]
    if is_one_topic and written and 0 < len(joined(written)) <= LONGEST_PART:
        yield written[0].heading, joined(written)
        return
    has_a_title = sum(each.level == 1 for each in written) == 1
    place = 0
    while place < len(written):
        members = family(written, place)
        if not joined(members) and len(members[0].heading.split()) > 2:
            members = [Chapter(members[0].level, "", members[0].heading)]  # It is the rule.
        elif len(joined(members)) > LONGEST_PART or (has_a_title and members[0].level == 1):
            members = members[:1]
        yield members[0].heading, joined(members)
        place += len(members)
