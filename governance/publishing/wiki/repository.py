import os
import subprocess
from datetime import datetime
from pathlib import Path

INDEX = "_index.md"
_WRITTEN = "refs/mori/written"  # Our last commit. Whatever differs from it is someone's edit.


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / ".git").exists():
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._git("init", "--quiet", "--initial-branch=main")
            self._git("config", "receive.denyCurrentBranch", "updateInstead")
        if not self._git("for-each-ref", _WRITTEN):
            self.commit("Begin the wiki")

    def _git(self, *arguments: str, **variables: str) -> str:
        # Nobody's own configuration or hooks: this runs unattended, as the server.
        inert = ["-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"]
        identity = ["-c", "user.name=Mori", "-c", "user.email=mori@localhost"]
        environment = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(
            ["git", *inert, *identity, "-c", "maintenance.auto=false", *arguments],
            cwd=self.folder,
            env={**environment, "GIT_CONFIG_GLOBAL": os.devnull, **variables},
            capture_output=True,
            check=True,
            timeout=120,
        ).stdout.decode("utf-8", "replace")

    def write(self, name: str, text: str | None) -> None:
        path = self.folder / f"{name}.md"
        path.unlink(missing_ok=True)  # It might be a link to somewhere else.
        if text is not None:
            path.write_text(text, "utf-8", newline="\n")

    def commit(self, message: str, author: str = "Mori", at: datetime | None = None) -> None:
        pages = sorted(path.stem for path in self.folder.glob("[!_]*.md"))
        links = "".join(f"- [{page}]({page}.md)\n" for page in pages)
        self.write(INDEX.removesuffix(".md"), f"# Approved memory\n\n{links}")
        self._git("add", "--all")
        when = {"GIT_AUTHOR_DATE": f"@{int(at.timestamp())} +0000"} if at else {}
        name = author if any(map(str.isalnum, author)) else "Someone"
        self._git("commit", "--quiet", "--allow-empty", "-m", message, GIT_AUTHOR_NAME=name, **when)
        self._git("update-ref", _WRITTEN, "HEAD")

    def edited_pages(self) -> list[Path]:
        """Whether or not they were committed."""
        changed = self._git("diff", "--name-only", "--no-renames", "-z", _WRITTEN, "--")
        names = (changed + self._git("ls-files", "--others", "-z")).split("\0")
        pages = {name for name in names if name.lower().endswith(".md") and "/" not in name}
        return [self.folder / name for name in sorted(pages - {INDEX})]

    def text_before_edit(self, page: Path) -> str:
        known = self._git("ls-tree", "--name-only", "-z", _WRITTEN).split("\0")
        return self._git("show", f"{_WRITTEN}:{page.name}") if page.name in known else ""

    def take_back_edits(self, notes: list[str]) -> None:
        """They stay in the history, and the files say what is approved again."""
        self._git("add", "--all")
        self._git("commit", "--quiet", "--allow-empty", "-m", "Edit the wiki")
        self._git("read-tree", "--reset", "-u", _WRITTEN)
        self.commit("\n".join(["Send the edits to review", "", *notes]))
