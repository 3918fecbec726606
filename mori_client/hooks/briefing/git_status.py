"""The git facts that help the server choose a handoff: changed files and merged branches."""

from __future__ import annotations

import os
import re
import time

from mori_client.checkout import Checkout, run_git
from mori_client.workspace import Workspace
from mori_common.events import LIST_LIMIT
from mori_common.home import fingerprint, read_state, read_text, write_state
from mori_common.language.keywords import TRUNKS
from mori_common.redaction import scrub
from mori_common.types import Json

_SECONDS = 0.35
_BRANCHES, _SQUASH_CHECKS = 40, 5  # The most recent branches to look at, and to diff.
_FORMAT = "--format=%(refname:lstrip=2) %(objectname) %(upstream:track)"


class Survey:
    """Each merge is reported once, so that later work on a branch of that name is not closed."""

    def __init__(self, workspace: Workspace | None) -> None:
        self.facts: Json = {}
        self._deadline = time.monotonic() + _SECONDS
        if not (workspace and workspace.checkout and (policy := workspace.policy()).enabled):
            return
        self._checkout: Checkout = workspace.checkout
        self._file = f"merged-{fingerprint(f'{workspace.project} {workspace.place_identity}')}.json"
        status = self._git("status", "--porcelain", "--no-renames", "--untracked-files=no", "-z")
        changed = [line[3:] for line in (status or "").split("\0") if line]
        reported, over = read_state("branches", self._file), self._finished_branches()
        if status != "":  # The current branch has uncommitted work, or git could not say.
            over.pop(self._checkout.branch, None)
        for stashed in re.findall(r"\t(?:WIP on|On) (\S+):", self._reflog("refs/stash")):
            over.pop(stashed, None)
        self._reported = {
            name: tip for name, tip in reported.items() if tip or name not in self._tips
        } | over
        merged = [name for name, tip in over.items() if reported.get(name) != tip]
        kept = [path for path in changed if not policy.ignores(path)]
        self.facts = {
            "changed": [scrub(path, 400, policy.redact) for path in kept[:LIST_LIMIT]],
            "merged": [scrub(name, 200, policy.redact) for name in merged[:LIST_LIMIT]],
        }

    def note_as_reported(self) -> None:
        if self.facts and self._reported != read_state("branches", self._file):
            write_state(dict(list(self._reported.items())[-500:]), "branches", self._file)

    def _git(self, *arguments: str) -> str | None:
        left = self._deadline - time.monotonic()
        return run_git(self._checkout.root, *arguments, timeout=left) if left > 0 else None

    def _finished_branches(self) -> dict[str, str]:
        """Merged branches with their last commit, and deleted ones with "" in its place."""
        listing = self._git("for-each-ref", _FORMAT, "--sort=-committerdate", "refs/heads")
        rows = [line.split(" ", 2) for line in (listing or "").splitlines()]
        self._tips = {name: tip for name, tip, _ in rows}
        over = dict.fromkeys(self._deleted(), "") if rows else {}
        worked_on = [
            row for row in rows[:_BRANCHES] if row[0] not in TRUNKS and self._has_commits(row[0])
        ]
        over |= {name: tip for name, tip, upstream in worked_on if upstream == "[gone]"}
        waiting = [name for name, _, _ in worked_on if name not in over]
        trunks = self._trunks() if waiting else []
        for trunk in trunks:
            ancestors = self._git("for-each-ref", _FORMAT, f"--merged={trunk}", "refs/heads")
            names = {line.partition(" ")[0] for line in (ancestors or "").splitlines()}
            over |= {name: self._tips[name] for name in waiting if name in names}
        for name in [name for name in waiting if name not in over][:_SQUASH_CHECKS]:
            if any(self._was_squashed(name, trunk) for trunk in trunks):
                over[name] = self._tips[name]
        return over

    def _trunks(self) -> list[str]:
        names = (
            "remotes/origin/HEAD",
            *(f"{p}/{t}" for p in ("remotes/origin", "heads") for t in TRUNKS),
        )
        tips = self._git("for-each-ref", "--format=%(objectname)", *(f"refs/{n}" for n in names))
        return list(dict.fromkeys((tips or "").split()))[:3]

    def _has_commits(self, branch: str) -> bool:
        """A branch with no commits of its own would otherwise look merged."""
        log = self._reflog("refs/heads", branch)
        return bool(re.search(r"\t(?:commit|cherry-pick|revert)", log))

    def _was_squashed(self, branch: str, trunk: str) -> bool:
        """The trunk has each file that the branch changed, just as the branch has it."""
        diff, tip = ("diff", "--name-only", "--no-renames"), f"refs/heads/{branch}"
        if not (own := self._git(*diff, f"{trunk}...{tip}")):
            return False
        apart = self._git(*diff, trunk, tip)
        return apart is not None and set(own.splitlines()).isdisjoint(apart.splitlines())

    def _deleted(self) -> list[str]:
        log = self._reflog("HEAD")
        left = dict.fromkeys(re.findall(r"\tcheckout: moving from (\S+) to ", log)[::-1])
        logs = "".join(self._reflog("refs/heads", name) for name in list(self._tips)[:_BRANCHES])
        renamed = re.findall(r"\tBranch: renamed refs/heads/(\S+) to ", log + logs)
        gone = (name for name in left if name not in self._tips and name not in renamed)
        return [name for name in gone if not re.fullmatch("[0-9a-f]{40,64}", name)][:_BRANCHES]

    def _reflog(self, *name: str) -> str:
        if self._checkout.has_a_reftable:
            entries = self._git("reflog", "show", "-2000", "--format=%x09%gs", "/".join(name), "--")
            return "\n".join((entries or "").splitlines()[::-1])
        folder = self._checkout.git_dir if name == ("HEAD",) else self._checkout.common_dir
        return read_text(os.path.join(folder, "logs", *name))
