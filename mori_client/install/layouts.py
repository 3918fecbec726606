"""The shapes in which harnesses keep their hooks. An adapter names one as its `hooks_style`."""

import json
import re
from collections.abc import Iterator
from typing import Union

from mori_client.install.bundle import asset, launcher
from mori_client.install.config_files import Document
from mori_common import VERSION
from mori_common.command_line import hook_line
from mori_common.harnesses.base import Harness
from mori_common.types import Json

Location = tuple[Union[str, int], ...]
_OUR_COMMAND = re.compile(r"""client[/\\]mori\.py['"]? hook """)


def own_files(harness: Harness) -> dict[str, str]:
    """The content of each hooks file that is Mori's alone, by name. Empty if the file is shared."""
    style, name, files = harness.hooks_style, harness.hooks_file, {}
    if style == "plugin":
        parts = ("plugin-prelude.js", f"{harness.plugin or harness.name}-plugin.js")
        source = "".join(asset(part).read_text("utf-8") for part in parts)
        command = json.dumps(launcher("hook", harness.name))
        return {name: source.replace("MORI_HOOK_COMMAND", command)}
    runs = {event: {"type": "command", **handler_for(harness, event)} for event in harness.events}
    for run in runs.values():
        del run["timeout"]
    if style == "copilot":
        files = {name: {"version": 1, "hooks": {event: [run] for event, run in runs.items()}}}
    elif style == "kiro":
        hooks = [{"name": f"mori-{e}", "trigger": e, "action": run} for e, run in runs.items()]
        files = {name: {"version": "v1", "hooks": hooks}}
    elif style == "open-plugin":
        files = {
            name: {"hooks": {e: [harness.hook_group(e, run)] for e, run in runs.items()}},
            name.replace("hooks/hooks", "plugin"): {"name": "mori", "version": VERSION},
        }
    return {path: json.dumps(content, indent=2) + "\n" for path, content in files.items()}


def handler_for(harness: Harness, event: str) -> Json:
    command = hook_line(launcher("hook", harness.name, event))
    extra: dict[str, Json] = {
        "kimi": {"event": event},
        "vibe": {"name": f"mori-{event}", "type": event},
        **dict.fromkeys(("groups", "top", "bare", "zcode"), {"type": "command"}),  # noqa: RUF024
    }
    return {
        **extra.get(harness.hooks_style, {}),
        "command": command,
        "timeout": harness.hook_timeout,
        **own_matcher(harness, event),
    }


def own_matcher(harness: Harness, event: str) -> Json:
    """For the styles in which a handler names its tools itself, and has no group."""
    matcher = harness.matcher(event)
    if matcher and harness.hooks_style == "vibe":
        return {"match": f"re:{matcher}"}
    is_ungrouped = harness.hooks_style in ("copilot", "cursor", "flat", "kimi")
    return {"matcher": matcher} if matcher and is_ungrouped else {}


def replace_handler(
    harness: Harness, document: Document, location: Location, handler: Json
) -> bool:
    """In place, since Codex trusts by position. False if its group is for other tools."""
    matcher = harness.matcher(event_of(handler))
    is_grouped = matcher and location[-2] == "hooks" and len(location) > 2
    if is_grouped and document.get((*location[:-2], "matcher")) != matcher:
        return False
    document.set(location, handler)
    return True


def add_handler(harness: Harness, document: Document, event: str, handler: Json) -> None:
    style = harness.hooks_style
    if style in ("kimi", "vibe"):
        document.append(("hooks",), handler)
    elif style == "antigravity":
        document.append(("mori", event), antigravity_entry(harness, event, handler))
    elif style in ("cursor", "flat"):
        if style == "cursor":
            document.set(("version",), document.get(("version",)) or 1)
        document.append(("hooks", event), handler)
    elif style == "zcode":
        if document.get(("hooks", "enabled")) is None:
            document.set(("hooks", "enabled"), True)
        document.append(("hooks", "events", event), harness.hook_group(event, handler))
    else:
        document.append(_groups_of(event, style, document), harness.hook_group(event, handler))


def _groups_of(event: str, style: str, document: Document) -> Location:
    if style != "bare":
        return (event,) if style == "top" else ("hooks", event)
    # The `hooks` key is optional and names may be snake_case. Mixing styles would break the file.
    table = () if document.get(("hooks",)) is None else ("hooks",)
    in_snake_case = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
    return (*table, event if document.get((*table, in_snake_case)) is None else in_snake_case)


def antigravity_entry(harness: Harness, event: str, handler: Json) -> Json:
    """Antigravity takes matcher groups for tool events, and bare handlers for the others."""
    return {"matcher": "*", **harness.hook_group(event, handler)} if "Tool" in event else handler


def our_handlers(node: object, location: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Mori's handlers in reverse order, so that removing one does not shift the others."""
    if isinstance(node, dict) and _OUR_COMMAND.search(str(node.get("command"))):
        yield location, node
    elif isinstance(node, (dict, list)):
        children = node.items() if isinstance(node, dict) else enumerate(node)
        for step, child in reversed(list(children)):
            yield from our_handlers(child, (*location, step))


def event_of(handler: Json) -> str:
    return str(handler["command"]).rpartition(" hook ")[2].partition(" ")[2].partition(" ")[0]


def remove_handler(document: Document, location: Location) -> None:
    in_group = len(location) > 3 and location[-2] == "hooks"
    alone = in_group and len(document.get(location[:-1])) == 1
    remove_and_prune(document, location[:-2] if alone else location)
    if location[:2] == ("hooks", "events") and document.get(("hooks",)) == {"enabled": True}:
        document.remove(("hooks",))


def remove_and_prune(document: Document, location: Location) -> None:
    """Remove an entry, and each container that this leaves empty."""
    document.remove(location)
    if len(location) > 1 and not document.get(location[:-1]):
        remove_and_prune(document, location[:-1])
