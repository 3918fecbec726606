"""A memory's title and body, in the user's own editor."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mori_common.encodings import decode_file
from mori_common.errors import ClientError
from mori_common.home import home_path, make_private_folder
from mori_common.text import clean
from mori_common.types import Json


@contextmanager
def edits_to(memory: Json) -> Iterator[dict[str, str]]:
    """Opens the editor and yields the changed fields. On failure, keeps and names the draft."""
    make_private_folder(home_path("drafts"))
    handle, name = tempfile.mkstemp(".md", f"{memory['name'][:60]}-", home_path("drafts"))
    os.close(handle)
    path, shown = Path(name), {field: memory[field] for field in ("title", "body")}
    path.write_text(f"# {shown['title']}\n\n{shown['body']}\n", "utf-8")
    try:
        _run_editor(name)
        text = clean(decode_file(path.read_bytes())).strip()
        first, _, rest = text.partition("\n")
        typed = {"title": first[2:], "body": rest} if first.startswith("# ") else {"body": text}
        if not text:
            raise ClientError("The file is empty, so nothing was changed.")
        yield {name: v.strip() for name, v in typed.items() if v.strip() != shown[name].strip()}
    except ClientError as error:
        raise ClientError(f"{error} What you typed is in {path}") from error
    path.unlink()


def _run_editor(path: str) -> None:
    usual = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    try:
        status = subprocess.call([*shlex.split(editor, posix=os.name != "nt"), path])
    except (OSError, ValueError) as error:
        raise ClientError(f"The editor {editor!r} cannot be run. Set EDITOR.") from error
    if status:
        raise ClientError(f"The editor ended with status {status}, so nothing was changed.")
