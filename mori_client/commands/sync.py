"""`mori sync`: pinned canon in an instruction file, for agents that have no hooks."""

import json
import os
import stat
from pathlib import Path

from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command
from mori_common.errors import ClientError
from mori_common.home import write_atomically
from mori_common.text import BRIEF_CLOSE, BRIEF_OPEN, count, decode
from mori_common.types import Json

# The same marks as a brief's, so that neither capture nor ingestion takes the block back in.
_BEGIN = f"<!-- {BRIEF_OPEN} Written by `mori sync`. Edit these in Mori, not here. -->"
_END = f"<!-- {BRIEF_CLOSE} -->"
_MAX_BYTES = 5_000_000


def register(commands: Commands) -> None:
    parser = add_command(commands, "sync", sync, project=True)
    parser.add_argument(
        "file", nargs="?", default="AGENTS.md", metavar="FILE", help="default: AGENTS.md"
    )
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if it would")
    parser.set_defaults(failure_status=2)


def sync(options: Options) -> int:
    """Write the pinned memories into a marked block of a file, for agents that have no hooks.
    The rest of the file is kept as it is. Exits 2 if it cannot tell what the block should be."""
    path = Path(os.path.realpath(options.file))  # CLAUDE.md is often a link to AGENTS.md.
    if not path.parent.is_dir():
        raise ClientError(f"There is no folder {path.parent}.")
    if path.exists() and path.stat().st_size > _MAX_BYTES:
        raise ClientError(
            f"{options.file} is over {_MAX_BYTES:,} bytes, so it is no instruction file."
        )
    project = options.project or Workspace(str(path.parent)).project
    pins = Server.configured().get("/api/pins", project=project)["memories"]
    before = path.read_bytes() if path.exists() else b""
    after, memories = (
        _with_block(before, _block(pins), options.file),
        count(len(pins), "pinned memory", "pinned memories"),
    )
    if after == before:
        print(f"{options.file} is up to date, with {memories}.")
    elif options.check:
        print(f"{options.file} is out of date. Run `mori sync {options.file}`.")
        return 1
    else:
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o644
        write_atomically(str(path), after, mode=mode, durable=True)
        print(f"Wrote {memories} to {options.file}. Whoever can read the file can read them.")
    return 0


def _block(pins: list[Json]) -> str:
    items = []
    for pin in pins:
        text = pin["text"] + (f" (only in {', '.join(pin['paths'])})" if pin["paths"] else "")
        inert = text.replace("[mori:", "[mori ").replace("<!--", "<\\!--")
        items.append("- " + "\n".join(f"  {line}".rstrip() for line in inert.split("\n")).lstrip())
    return "\n".join([_BEGIN, *(["## Team memory", "", *items] if items else []), _END])


def _with_block(data: bytes, block: str, name: str) -> bytes:
    """The file with its block added or replaced, in the file's own encoding and line endings."""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")
    if "\0" in text:
        raise ClientError(f"{name} is not a text file. Nothing changed.")
    if encoding == "utf-8" and decode(data) != data.decode(encoding, "replace"):
        block = block.encode("cp1252", "xmlcharrefreplace").decode(encoding, "surrogateescape")
    newline = "\r\n" if "\r\n" in text else "\n"
    block, lines = block.replace("\n", newline), text.split("\n")
    begins, ends = (
        [n for n, line in enumerate(lines) if line.lstrip().startswith(f"<!-- {mark}")]
        for mark in (BRIEF_OPEN, BRIEF_CLOSE)
    )
    if not begins and not ends:
        gap = "" if not text or text.endswith(newline * 2) else newline * (2 - text.endswith("\n"))
        changed = text + gap + block + newline
    elif len(begins) == len(ends) == 1 and begins < ends:
        after_mark = lines[ends[0]].partition("-->")[2]
        changed = "\n".join([*lines[: begins[0]], block + after_mark, *lines[ends[0] + 1 :]])
    else:
        raise ClientError(
            f"{name} must have one {BRIEF_OPEN} line and then one {BRIEF_CLOSE} line, or neither."
            " Nothing changed."
        )
    return data if changed == text else changed.encode(encoding, "surrogateescape")
