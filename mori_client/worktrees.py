"""Remembers whose each linked worktree was, for its sessions' sake once it has been removed."""

from __future__ import annotations

import os

from mori_client.checkout import folders_upward
from mori_common.home import fingerprint, list_folder, read_state, read_text, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.checkout import Checkout


def _file(root: str) -> tuple[str, str]:
    return "cache", f"worktree-{fingerprint(root)}.json"


def remember_worktrees(checkout: Checkout) -> None:
    listed = os.path.join(checkout.common_dir, "worktrees")
    for name in list_folder(listed) if checkout.main_root else ():
        pointer = read_text(os.path.join(listed, name, "gitdir")).strip()
        root = os.path.dirname(os.path.normpath(os.path.join(listed, name, pointer)))
        if read_state(*_file(root)).get("main") != checkout.main_root:
            write_state({"main": checkout.main_root}, *_file(root))


def main_checkout_of(folder: str) -> str:
    """Empty if this machine never saw that folder in a worktree."""
    known = (read_state(*_file(root)).get("main") for root in folders_upward(folder))
    return str(next(filter(None, known), ""))
