"""One project's git repository. Each step can be killed and run again."""

import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

INDEX = "_index.md"
_WRITTEN = "refs/mori/written"  # Our last commit. Whatever differs from it is someone's edit.
_LOCK_PATIENCE_SECONDS = 2  # Longer than a person's own git command holds one.


class Change(NamedTuple):
    pages: Mapping[str, str | None]  # By name. None removes one.
    message: str
    author: str
    at: datetime


class Repository:
    """Open it only under the wiki's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._clear_abandoned_locks()
        if not (folder / ".git" / "index").exists():
            self._git("init", "--quiet", "--initial-branch=main")
            self._git("config", "receive.denyCurrentBranch", "updateInstead")
        if not self._git("for-each-ref", _WRITTEN):
            self.commit("Begin the wiki")

    def _clear_abandoned_locks(self) -> None:
        git = self.folder / ".git"
        deadline = time.monotonic() + _LOCK_PATIENCE_SECONDS
        for lock in (*git.glob("*.lock"), *git.glob("refs/**/*.lock")):
            while lock.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            lock.unlink(missing_ok=True)

    def _git(self, *arguments: str, stream: str = "") -> str:
        # Nobody's own configuration or hooks: this runs unattended, as the server.
        inert = ["-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"]
        identity = ["-c", "user.name=Mori", "-c", "user.email=mori@localhost"]
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_DIR": ".git",  # If it is damaged, git must not settle for one further up.
        }
        return subprocess.run(
            ["git", *inert, *identity, "-c", "maintenance.auto=false", *arguments],
            cwd=self.folder,
            env=environment,
            input=stream.encode(),
            capture_output=True,
            check=True,
            timeout=120,
        ).stdout.decode("utf-8", "replace")

    def write(self, name: str, text: str | None) -> None:
        path, draft = self.folder / f"{name}.md", self.folder / ".git" / "mori-page"
        if text is None:
            path.unlink(missing_ok=True)
        else:
            draft.write_text(text, "utf-8", newline="\n")
            draft.replace(path)  # Replace it, never write to it: it might be a symlink.

    def _write_index(self) -> str:
        pages = sorted(path.stem for path in self.folder.glob("[!_]*.md"))
        text = "# Approved memory\n\n" + "".join(f"- [{page}]({page}.md)\n" for page in pages)
        self.write(INDEX.removesuffix(".md"), text)
        return text

    def commit(self, message: str) -> None:
        """Commit the whole folder as it is."""
        self._write_index()
        self._git("add", "--all")
        self._git("commit", "--quiet", "--allow-empty", "-m", message)
        self._git("update-ref", _WRITTEN, "HEAD")

    def append(self, changes: Sequence[Change]) -> None:
        """A commit for each, from one git process. Collect the edits first."""
        if len(set(self._git("rev-parse", "HEAD", _WRITTEN).split())) > 1:
            self.commit("Keep what is not a page")
        for name, text in {n: t for each in changes for n, t in each.pages.items()}.items():
            self.write(name, text)
        *earlier, last = changes
        last = last._replace(pages={**last.pages, INDEX.removesuffix(".md"): self._write_index()})
        branch = self._git("rev-parse", "--symbolic-full-name", "HEAD").strip()
        stream = "".join(_import_commands(branch, [*earlier, last]))
        self._git("fast-import", "--quiet", "--done", stream=stream)
        self._git("read-tree", "--reset", "HEAD")
        self._git("update-index", "-q", "--refresh")

    def edited_pages(self) -> list[Path]:
        """The pages that someone has edited, committed or not."""
        self._git("read-tree", "--reset", "HEAD")  # A kill may have left git's index behind.
        changed = self._git("diff", "--name-only", "--no-renames", "-z", _WRITTEN, "--")
        names = (changed + self._git("ls-files", "--others", "-z")).split("\0")
        pages = {name for name in names if name.lower().endswith(".md") and "/" not in name}
        return [self.folder / name for name in sorted(pages - {INDEX})]

    def text_before_edit(self, page: Path) -> str:
        known = self._git("ls-tree", "--name-only", "-z", _WRITTEN).split("\0")
        return self._git("show", f"{_WRITTEN}:{page.name}") if page.name in known else ""

    def take_back_edits(self, notes: list[str]) -> None:
        """Commit the edits to history, then restore the approved pages."""
        self._git("add", "--all")
        self._git("commit", "--quiet", "--allow-empty", "-m", "Edit the wiki")
        self._git("read-tree", "--reset", "-u", _WRITTEN)
        self.commit("\n".join(["Send the edits to review", "", *notes]))


def _signature(author: str) -> str:
    return re.sub(r"[<>\n]", "", author) if any(map(str.isalnum, author)) else "Someone"


def _import_commands(branch: str, changes: Sequence[Change]) -> Iterator[str]:
    """See git-fast-import(1)."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    yield f"reset {branch}\nfrom {branch}^0\n"
    for change in changes:
        yield f"commit {branch}\n"
        author = f"{_signature(change.author)} <mori@localhost> {int(change.at.timestamp())}"
        yield f"author {author} +0000\ncommitter Mori <mori@localhost> {int(time.time())} +0000\n"
        yield data(f"{change.message}\n")
        for name, text in change.pages.items():
            yield f"D {name}.md\n" if text is None else f"M 644 inline {name}.md\n{data(text)}"
    yield f"reset {_WRITTEN}\nfrom {branch}\ndone\n"
