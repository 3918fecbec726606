"""Keeps a session in its project, and under its opt-out, wherever its shell goes."""

from __future__ import annotations

import os

from mori_client.capture_policy import CapturePolicy
from mori_client.hooks.session_state import running_sessions
from mori_client.workspace import Workspace, is_inside
from mori_client.worktrees import remember_worktrees
from mori_common.home import temporary_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json

_HOMES = 10


def locate(session: Json, folder: str) -> tuple[Workspace, CapturePolicy]:
    """A session's workspace and policy. `session["homes"]` has its roots so far, latest last."""
    here, homes = Workspace(folder, forgiving=True), session.get("homes", {})
    workspace = here
    if homes and here.root not in homes:
        root = next((r for r in reversed(homes) if is_inside(here.folder, r)), list(homes)[-1])
        if not _is_a_move(here, home := Workspace(root, forgiving=True)):
            workspace, home.folder = home, here.folder
    root = workspace.root if workspace is here else root
    if root not in homes and workspace.checkout:
        remember_worktrees(workspace.checkout)
    first = homes.get(root) or [workspace.own_identity, workspace.project]
    if first[0] != workspace.own_identity:  # Its remote has changed under it, or it is gone.
        workspace.project = first[1]
    kept = [(other, names) for other, names in homes.items() if other != root][-_HOMES:]
    session["homes"] = {**dict(kept), root: [first[0], workspace.project]}
    return workspace, _policy(session, workspace, here)


def workspace_of_the_shell() -> Workspace:
    """This folder's workspace; or a running session's, if its shell has changed to this folder."""
    here = Workspace(os.getcwd())
    for session in running_sessions():
        if session.get("cwd") == here.folder and here.root not in session.get("homes", [here.root]):
            return locate(session, here.folder)[0]
    return here


def _policy(session: Json, workspace: Workspace, here: Workspace) -> CapturePolicy:
    """An opt-out follows a session to other folders, since it may repeat there what it saw."""
    policy, refusing = workspace.policy(), session.get("opted_out_in")
    if policy.is_opted_out:
        workspace.remember_opt_out()
    if here is not workspace:
        policy.tighten(here.policy())
    _carry_rules(session, policy, has_moved=session.get("cwd", here.folder) != here.folder)
    if refusing and not policy.is_opted_out:
        gone = CapturePolicy([{"enabled": False}])
        there = Workspace(refusing, forgiving=True)
        policy.tighten(there.policy() if os.path.isdir(refusing) else gone)
    elif policy.is_opted_out and not refusing:
        session["opted_out_in"] = here.folder if here.policy().is_opted_out else workspace.root
    if not policy.is_opted_out:
        session.pop("opted_out_in", None)
    began_in = session.setdefault("began_in", workspace.root)
    if began_in != workspace.root and session.get("asked") and _awaits_consent(began_in):
        policy.allowed_here = policy.enabled = policy.awaits_consent = False
    return policy


def _awaits_consent(root: str) -> bool:
    """Not for a plain folder, which is often only where the team's checkouts are kept."""
    there = Workspace(root, forgiving=True)
    return bool(there.checkout) and there.policy().awaits_consent


def _carry_rules(session: Json, policy: CapturePolicy, *, has_moved: bool) -> None:
    """Keeps the capture rules of folders that the session has left: it may repeat what it saw."""
    before, carried = session.get("rules", {}), session.get("carried", {})
    if has_moved and before:
        carried = {
            name: sorted({*carried.get(name, []), *before[name]} - set(getattr(policy, name)))
            for name in ("redact", "ignore_paths")
        } | {"assistant_text": carried.get("assistant_text", True) and before["assistant_text"]}
        session["carried"] = carried
    names = ("redact", "ignore_paths", "assistant_text")
    session["rules"] = {name: getattr(policy, name) for name in names}
    if carried:
        policy.tighten(CapturePolicy([carried]))


def _is_a_move(here: Workspace, home: Workspace) -> bool:
    """Whether `here` is a real project: not a scratch folder, a submodule or a throwaway clone."""
    if here.checkout is None:
        return False
    if home.checkout and here.checkout.common_dir == home.checkout.common_dir:
        return True  # Another worktree.
    if is_inside(here.root, home.root):
        return home.checkout is None
    scratch = temporary_folder()
    is_throwaway = is_inside(here.root, scratch) and not is_inside(home.root, scratch)
    return bool(here.checkout.remote_url) and not is_throwaway
