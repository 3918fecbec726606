"""The files in which a team instructs its agents, each with the scope that its harness gives it."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping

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
from mori_common.path_scopes import included
from mori_common.rule_files import Kind, is_for_one_job, is_rule_file, kind_of
from mori_common.text import BRIEF_CLOSE, BRIEF_OPEN, imported_names
from mori_common.types import Json
from mori_common.upload_rules import media_type
from mori_core.errors import Invalid

_EVERYWHERE = {"**", "**/*", "*", "**/*.*"}
# What `mori sync` wrote is canon already.
_SYNCED = rf"(?s)<!-- {re.escape(BRIEF_OPEN)}.*?(?:{re.escape(BRIEF_CLOSE)} -->|\Z)"
_COMMENT = re.compile(r"(?m)^<!--(?:(?!-->|<!--)[\s\S])*-->[ \t]*$")
_SAYS_NOTHING = re.compile(r"(?m)^(?:[-*] )?@\S+$|^#+ .*$|[\W_]")  # Imports, headings and rulers.


def parse(path: str, text: str) -> Parsed | None:
    if _is_markdown(path) and _is_for_one_job(path, text):
        parts = prose.parts_of(chapters(split_front_matter(text)[1]), "context")
        return Parsed("text", parts, note="it proposes nothing: it is for one agent or command")
    if "/" in path and not is_rule_file(path):  # Only a bare name is told by its front matter.
        return None
    facts, body = split_front_matter(_COMMENT.sub("", re.sub(_SYNCED, "", text)).strip())
    known = _kind_of(path, facts)
    return _parse(*known, facts, body) if known else None


def _is_for_one_job(path: str, text: str) -> bool:
    """Wherever it is kept, a subagent's or a command's file says which tools or model it has."""
    facts = {} if is_rule_file(path) else split_front_matter(text)[0]
    has_tools = facts.keys() & {"tools", "allowed-tools", "model", "argument-hint"}
    return is_for_one_job(path) or bool(has_tools and "description" in facts)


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


def _kind_of(path: str, facts: Json) -> tuple[Kind, str] | None:
    is_marked = "/" not in path and "paths" in facts
    return kind_of(path) or ((Kind("", "paths"), "") if is_marked else None)


def _is_for_manual_use(kind: Kind, facts: Json) -> bool:
    """Whether its harness applies it only when a person attaches it. For one with no globs."""
    if "manual" in (str(facts.get(key)).lower() for key in ("trigger", "inclusion", "type")):
        return True
    is_left_off = kind.scope_key == "globs" and bool(facts.keys() & {"alwaysapply", "globs"})
    return (is_left_off or kind.scope_key == "applyto") and not facts.get("description")


def _scope(kind: Kind, folder: str, facts: Json) -> list[str]:
    # Files are copied between harnesses, and keep the key that they had.
    keys = (kind.scope_key, "paths", "globs", "applyto") if kind.scope_key else ()
    given = next((facts[key] for key in keys if facts.get(key) not in (None, "", "null")), None)
    is_always = (
        str(facts.get("alwaysapply")).lower() == "true"
        or facts.get("trigger") == "always_on"
        or (kind.scope_key == "filematchpattern" and facts.get("inclusion") in (None, "always"))
    )
    if given == [] and "cline" in kind.pattern:
        raise Invalid("an empty list of paths switches it off")
    has_globs = given and "manual" not in (facts.get("trigger"), facts.get("inclusion"))
    if kind.scope_key and not (is_always or has_globs) and _is_for_manual_use(kind, facts):
        raise Invalid("it applies only when someone attaches it by hand")
    if is_always or not given:
        return [folder] if folder else []
    if not all(isinstance(each, str) for each in (given if isinstance(given, list) else [given])):
        raise Invalid("its front matter's scope is not a list of globs")
    return _globs_in(folder, as_list(given))


def _globs_in(folder: str, written: list[str]) -> list[str]:
    def rooted(glob: str) -> str:
        bare = glob.removeprefix("./").lstrip("/")
        return bare if bare.startswith(folder) else folder + bare

    exceptions = [f"!{rooted(glob[1:])}" for glob in written if glob[0] == "!" and glob[1:]]
    globs = list(map(rooted, included(written)))
    if not globs or _EVERYWHERE.intersection(glob.removeprefix(folder) for glob in globs):
        globs = [folder] if folder else ["**"] * bool(exceptions)
    return clean_fields({"paths": globs + exceptions})["paths"]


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
