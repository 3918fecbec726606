"""The instruction files that a harness loads by itself, so that no memory repeats them.

Where it is unsure that a file is loaded it leaves the file out: twice is better than never.
"""

from __future__ import annotations

import os
import re

from mori_client.checkout import folders_upward
from mori_common.home import read_text
from mori_common.language.already_said import MAX_SENTENCES, sentence_marks
from mori_common.text import clean, imported_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from mori_client.workspace import Workspace
    from mori_common.harnesses.base import Harness

_CONFINED = r"(?sm)\A---\s(?:(?!^---).)*?^(?:paths|globs|applyTo):"
_ALWAYS = r"(?sm)\A---\s(?:(?!^---).)*?^alwaysApply: *true"
_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"
_MOST_FILES = 40


def loaded_sentences(
    harness: Harness, workspace: Workspace, files: Sequence[str] = ()
) -> list[str]:
    """The `sentence_marks` of the loaded files. Some harnesses load more for the given `files`."""
    upward = folders_upward(workspace.folder)
    folders = upward[: upward.index(workspace.root) + 1] if workspace.root in upward else []
    folders = folders[::-1] if harness.instructions_upward else folders[:1]
    files = files if harness.loads_for_files else ()
    for name in files:
        beside = folders_upward(os.path.dirname(os.path.join(workspace.root, name)))
        folders += [folder for folder in beside if folder.startswith(workspace.root + os.sep)]
    choices = (_existing([*dict.fromkeys(folders)], names) for names in harness.instruction_files)
    paths = next(filter(None, choices), [])
    texts: list[str] = []
    for path in paths:  # The list grows as imports are found.
        text = clean(read_text(path))
        # A path-scoped file is only ever compared with the memories of those paths.
        if len(texts) < _MOST_FILES and (files or _is_always_loaded(path, text)):
            texts.append(re.sub(_COMMENT, "", text))
            if harness.follows_imports:
                paths += [p for p in _imports(path, texts[-1], workspace.folder) if p not in paths]
    return sentence_marks("\n\n".join(texts)[: harness.instructions_limit])[:MAX_SENTENCES]


def _is_always_loaded(path: str, text: str) -> bool:
    return bool(re.match(_ALWAYS, text)) if path.endswith(".mdc") else not re.match(_CONFINED, text)


def _existing(folders: list[str], names: tuple[str, ...]) -> list[str]:
    """A name that ends in `/` is a folder of Markdown files."""
    found = []
    for path in (os.path.join(folder, name) for folder in folders for name in names):
        below = (os.path.join(top, name) for top, _, inside in os.walk(path) for name in inside)
        found += sorted(p for p in below if p.endswith((".md", ".mdc"))) or [path]
    return [path for path in found if os.path.isfile(path)]


def _imports(path: str, text: str, folder: str) -> list[str]:
    """The imports inside the session's folder. Claude Code asks before it follows any other."""
    named = imported_names(text)[:_MOST_FILES]
    paths = (os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in named)
    return [each for each in paths if each.startswith(folder + os.sep) and os.path.isfile(each)]
