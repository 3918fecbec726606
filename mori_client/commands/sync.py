"""`mori sync`: pinned canon in an instruction file, for agents that have no hooks."""

import os
import stat
from pathlib import Path

from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command
from mori_common.encodings import decoded
from mori_common.errors import ClientError
from mori_common.home import write_atomically
from mori_common.path_scopes import in_words
from mori_common.text import BRIEF_CLOSE, BRIEF_OPEN, count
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
    parser.add_argument(
        "--include-closed", action="store_true", help="also the pins of closed projects and groups"
    )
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
    if closed := [pin for pin in pins if not (pin["is_open"] or options.include_closed)]:
        pins = [pin for pin in pins if pin not in closed]
        print(
            f"Left out: {count(len(closed), 'pin')} of a closed project or group, since anyone may"
            " read this file. If only its members do, add --include-closed."
        )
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
        print(f"Wrote {memories} to {options.file}.")
    return 0


def _block(pins: list[Json]) -> str:
    items = []
    for pin in pins:
        text = pin["text"] + (f" ({in_words(pin['paths'])})" if pin["paths"] else "")
        inert = text.replace("[mori:", "[mori ").replace("<!--", "<\\!--")
        items.append("- " + "\n".join(f"  {line}".rstrip() for line in inert.split("\n")).lstrip())
    return "\n".join([_BEGIN, *(["## Team memory", "", *items] if items else []), _END])


def _with_block(data: bytes, block: str, name: str) -> bytes:
    """The file with its block added or replaced, in the file's own encoding and line endings."""
    read = decoded(data)
    text, encoding = read.text, read.encoding
    order_mark = data.removesuffix(text.encode(encoding, "replace"))
    if "\0" in text or len(order_mark) > 4 or (order_mark and read.is_assumed):
        raise ClientError(f"{name} is not a text file that can be written back. Nothing changed.")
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
    return order_mark + changed.encode(encoding, "xmlcharrefreplace")
