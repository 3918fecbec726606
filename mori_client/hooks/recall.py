"""The canon about a file, told once a session when an agent first touches it. No network."""

from __future__ import annotations

from mori_client.common.home import read_state
from mori_client.common.identity import path_matches
from mori_client.common.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.common.shapes import Json
    from mori_client.workspace import Workspace

MAX_MEMORIES = 3
MAX_CHARACTERS_EACH = 500


def recall_for(files: list[str], workspace: Workspace, session: Json) -> str:
    """What to tell the agent, if anything. Notes in `session` what has been told."""
    told = session.get("recalled", [])
    lines = []
    for memory in read_state("cache", workspace.cache_name("recall")).get("memories", []):
        if memory["id"] in told:
            continue
        cited = [anchor.partition("#")[0] for anchor in memory["anchors"]] + memory["paths"]
        touched = [file for file in files for path in cited if path and path_matches(file, path)]
        if touched:
            text = one_line(f"{memory['title']}: {memory['body']}", MAX_CHARACTERS_EACH)
            lines.append(f"- {one_line(touched[0], 120)}: {text} ({memory['name']})")
            session["recalled"] = told = [*told, memory["id"]]
        if len(lines) == MAX_MEMORIES:
            break
    return "\n".join(["Approved team memory about this file:", *lines]) if lines else ""
