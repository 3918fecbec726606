"""What a dream needs to know of a checkout, beyond what its session shows."""

from __future__ import annotations

import os

from mori_client.capture_policy import CapturePolicy
from mori_client.checkout import find_checkout, run_git
from mori_common.home import read_text

INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".cursorrules"),
    ".github/copilot-instructions.md",
)
_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")


def instructions_in(root: str, policy: CapturePolicy) -> str:
    """The text of the instruction files. Symlinks that lead out of the checkout are skipped."""
    paths = (os.path.realpath(os.path.join(root, name)) for name in INSTRUCTION_FILES)
    inside = (path for path in dict.fromkeys(paths) if path.startswith(root + os.sep))
    names = [os.path.relpath(path, root).replace(os.sep, "/") for path in inside]
    texts = (read_text(os.path.join(root, n)) for n in names if _is_readable(n, policy))
    return "\n".join(filter(None, texts))


def _is_readable(name: str, policy: CapturePolicy) -> bool:
    is_prose = name in INSTRUCTION_FILES or name.lower().endswith(".md")
    return is_prose and not policy.ignores(name)


def unmerged_branches(root: str, *, timeout: float) -> list[str] | None:
    """The names of unmerged branches, newest first, or None if git cannot say.

    A branch whose upstream is gone counts as merged, since a squash leaves no other trace.
    """
    if (checkout := find_checkout(root)) is None:
        return None
    options = ("--format=%(refname:lstrip=2) %(upstream:track)", "--sort=-committerdate")
    for trunk in _TRUNKS:
        arguments = (*options, f"--no-merged={trunk}", "refs/heads")
        if (listing := run_git(root, "for-each-ref", *arguments, timeout=timeout)) is not None:
            rows = [line.partition(" ") for line in listing.splitlines()]
            names = [name for name, _, upstream in rows if upstream != "[gone]"]
            # The current one may hold work that has not even been committed.
            current = [] if checkout.on_default_branch else [checkout.branch]
            return list(dict.fromkeys([*current, *names]))
    return None
