"""Facts about a git checkout. Hooks read its files, since starting `git` costs too much.

Where the files would give only a guess, git is asked, and its answer kept until they change.
"""

from __future__ import annotations

import os

from mori_common.home import NO_WINDOW, fingerprint, read_state, read_text, write_state

_IN_A_REFTABLE = "ref: refs/heads/.invalid"  # All that HEAD ever says there.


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
        if head == _IN_A_REFTABLE:
            return self._from_tables("branch", "--show-current") or self._from_tables(
                "rev-parse", "--short=12", "HEAD"
            )
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:12]

    @property
    def on_default_branch(self) -> bool:
        head = read_text(os.path.join(self.common_dir, "refs", "remotes", "origin", "HEAD"))
        if not head and self.has_a_reftable:
            head = self._from_tables("symbolic-ref", "-q", "refs/remotes/origin/HEAD")
        default = head.strip().partition("refs/remotes/origin/")[2]
        return self.branch in ((default,) if default else ("main", "master", "trunk"))

    @property
    def has_a_reftable(self) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))

    @property
    def is_cut_off(self) -> bool:
        """As a worktree is in a container that cannot see the main checkout."""
        return not os.path.isdir(self.git_dir)

    def tracks(self, folder: str) -> bool:
        """Whether any file in that folder is in the index."""
        asked = "--literal-pathspecs", "ls-files", "--", folder
        return bool(self._ask(asked, [os.path.join(self.git_dir, "index")], most=1))

    def _from_tables(self, *arguments: str) -> str:
        lists = (
            os.path.join(top, "reftable", "tables.list") for top in (self.git_dir, self.common_dir)
        )
        return self._ask(arguments, [*lists])

    def _ask(self, arguments: tuple[str, ...], files: list[str], most: int = 10_000) -> str:
        """The first `most` characters of git's answer, which holds until a file changes."""
        facts = [os.stat(path) for path in files if os.path.exists(path)]
        stamp = [[each.st_mtime_ns, each.st_ino] for each in facts]
        name = f"git-{fingerprint(f'{self.root} {arguments}')}.json"
        cached = read_state("cache", name)
        is_stale = cached.get("stamp") != stamp
        if is_stale and (answer := run_git(self.root, *arguments, timeout=1)) is not None:
            cached = {"stamp": stamp, "answer": answer.strip()[:most]}
            write_state(cached, "cache", name)
        return str(cached.get("answer", ""))

    @property
    def remote_url(self) -> str:
        """The URL of `origin`, else of `upstream`, else of the first remote."""
        urls = self.remote_urls
        return urls.get("origin") or urls.get("upstream") or next(iter(urls.values()), "")

    @property
    def remote_urls(self) -> dict[str, str]:
        urls: dict[str, str] = {}
        remote = ""
        config = read_text(path := os.path.join(self.common_dir, "config"))
        for raw in config.splitlines():
            line = raw.strip()
            if line.startswith("["):
                is_remote = line.lower().startswith('[remote "')
                remote = line.split('"')[1] if is_remote else ""
            elif remote and line.partition("=")[0].strip().lower() == "url":
                value = line.partition("=")[2].partition(" #")[0].partition(" ;")[0]
                urls.setdefault(remote, value.strip().strip('"').replace("\\\\", "\\"))
        if not urls and "[include" in config.lower():
            asked = "config", "--local", "--includes", "--get-regexp", r"^remote\..*\.url$"
            for key, _, url in (
                row.partition(" ") for row in self._ask(asked, [path]).splitlines()
            ):
                urls.setdefault(key.removeprefix("remote.").removesuffix(".url"), url)
        return urls


def folders_upward(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) and parent != folders[-1]:
        folders.append(parent)
    return folders


def find_checkout(folder: str) -> Checkout | None:
    """A repository of dotfiles holds the home, but only the folders that it tracks are its own."""
    checkout = checkout_above(folder)
    if checkout is None or checkout.root == folder:
        return checkout
    home = os.path.realpath(os.path.expanduser("~"))
    is_of_dotfiles = checkout.root in folders_upward(home)
    inside = folder if os.path.isdir(folder) else os.path.dirname(folder)
    return None if is_of_dotfiles and not checkout.tracks(inside) else checkout


def checkout_above(folder: str) -> Checkout | None:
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
