"""Which paths are files of standing instructions to agents, and which folder each governs."""

from __future__ import annotations

import re
from dataclasses import dataclass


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
_PAGES = r"(?i)(?:^|/)(?:docs?|guides|content|pages|providers|models|integrations)/"
# Such a rule file is data, or is for some other repository.
_SPECIMENS = r"(?i)(?:^|/)(?:fixtures?|testdata|vendor|node_modules|(?:template|example)s?/[^/]+)/"
# A subagent's orders, a slash command or a skill holds only while it is called on.
_FOR_ONE_JOB = (
    r"(?i)(?:^|/)\.(?:claude|codex|cursor|gemini|qwen|github|opencode|windsurf|kiro|factory|agents?)"
    r"/(?:agents?|droids|commands?|prompts|chatmodes|skills?|output-styles|(?<!github/)workflows)/"
)


def is_for_one_job(path: str) -> bool:
    return bool(re.search(_FOR_ONE_JOB, path))


def is_rule_file(path: str) -> bool:
    return kind_of(path) is not None


def kind_of(path: str) -> tuple[Kind, str] | None:
    """The kind of rule file, and the folder that it governs. None for any other file."""
    for kind in () if is_for_one_job(path) else _KINDS:
        if match := re.fullmatch(rf"(?i)((?:[^/]+/)*?)(?:{kind.pattern})", path):
            # A manual has pages on agents too. A harness reads only the name in capitals.
            name = path.rpartition("/")[2]
            is_a_page = re.search(_PAGES, match[1]) and re.match("[acgq]", name)
            is_other = (is_a_page and not kind.scope_key) or re.search(_SPECIMENS, match[1])
            return None if is_other else (kind, match[1])
    return None
