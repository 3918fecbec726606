"""Facts about a git checkout. Hooks read its files, since starting `git` costs too much."""

from __future__ import annotations

import os

from mori_common.home import NO_WINDOW, read_text


class Checkout:
    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        # A linked worktree keeps its own HEAD, and shares the rest with the main checkout.
        shared = read_text(os.path.join(git_dir, "commondir")).strip()
        self.common_dir = os.path.normpath(os.path.join(git_dir, shared))

    @property
    def main_root(self) -> str:
        """Where a linked worktree's main checkout is, if it has one."""
        folder, name = os.path.split(self.common_dir)
        return folder if name == ".git" else ""

    @property
    def branch(self) -> str:
        head = read_text(os.path.join(self.git_dir, "HEAD")).strip()
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:12]

    @property
    def on_default_branch(self) -> bool:
        head = read_text(os.path.join(self.common_dir, "refs", "remotes", "origin", "HEAD"))
        default = head.strip().partition("refs/remotes/origin/")[2]
        return self.branch in ((default,) if default else ("main", "master", "trunk"))

    @property
    def remote_url(self) -> str:
        """The URL of `origin`, else of `upstream`, else of the first remote."""
        urls = self.remote_urls
        return urls.get("origin") or urls.get("upstream") or next(iter(urls.values()), "")

    @property
    def remote_urls(self) -> dict[str, str]:
        urls: dict[str, str] = {}
        remote = ""
        for raw in read_text(os.path.join(self.common_dir, "config")).splitlines():
            line = raw.strip()
            if line.startswith("["):
                is_remote = line.lower().startswith('[remote "')
                remote = line.split('"')[1] if is_remote else ""
            elif remote and line.partition("=")[0].strip().lower() == "url":
                value = line.partition("=")[2].partition(" #")[0].partition(" ;")[0]
                urls.setdefault(remote, value.strip().strip('"').replace("\\\\", "\\"))
        return urls


def folders_upward(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) and parent != folders[-1]:
        folders.append(parent)
    return folders


def find_checkout(folder: str) -> Checkout | None:
    for root in folders_upward(folder):
        dot_git = os.path.join(root, ".git")
        if os.path.lexists(os.path.join(dot_git, "HEAD")):  # Codex's sandbox leaves empty ones.
            return Checkout(root, dot_git)
        if (pointer := read_text(dot_git)).startswith("gitdir:"):
            return Checkout(root, os.path.join(root, pointer.removeprefix("gitdir:").strip()))
    return None


def run_git(root: str, *arguments: str, timeout: float) -> str | None:
    """Git's output, or None on failure or timeout. Exit status 1 (no match) is no failure."""
    import subprocess

    # A repository's own config can name a program for fsmonitor: never run it.
    command = ["git", "-C", root, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=timeout,
            check=False,
            creationflags=NO_WINDOW,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace") if done.returncode in (0, 1) else None
