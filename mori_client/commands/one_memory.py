"""`mori memory`: read one, change it, or see its versions."""

from urllib.parse import quote

from mori_client.commands.common import project_of
from mori_client.commands.editor import edits_to
from mori_client.hooks.capture.session_project import workspace_of_the_shell
from mori_client.transport import Server
from mori_common.command_line import Commands, Options, add_command, add_group, ago, show
from mori_common.guards.wording import all_in_words
from mori_common.redaction import redact
from mori_common.text import clean, spell_out
from mori_common.types import Json

_FLAGS = {"title": "title", "body": "body", "why": "description"}
_FACTS = {"paths": "Only in", "anchors": "Cites", "tags": "Tags"}


def register(commands: Commands) -> None:
    actions = add_group(commands, "memory", "Show or edit one memory")
    for name, run in (("show", show_memory), ("edit", edit), ("history", history)):
        parser = add_command(actions, name, run, project=True, data=True)
        parser.add_argument("name", metavar="NAME", help="its name, or a handle such as m:17")
        for flag in _FLAGS if run is edit else ():
            parser.add_argument(f"--{flag}", metavar="TEXT", help="set this, and open no editor")


def _fetch(options: Options, part: str = "") -> Json:
    path = f"/api/memories/{quote(clean(options.name), safe='')}{part}"
    answer: Json = Server.configured().get(path, project=project_of(options))
    return answer


def in_words(memory: Json) -> list[str]:
    """The lines that display a memory or a proposal."""
    lines = [memory["title"], "", memory["body"], ""]
    lines += [f"Why: {memory['description']}"] * bool(memory["description"])
    lines += [
        f"{label}: {', '.join(memory[name])}" for name, label in _FACTS.items() if memory[name]
    ]
    lines += [f"Guard: {said}" for said in all_in_words(memory.get("guards", []))]
    quotes = (
        f"Evidence: “{each['quote']}” {each.get('source', '')}" for each in memory["evidence"]
    )
    return [*lines, *quotes]


def show_memory(options: Options) -> None:
    """Print a memory, with its reason and evidence."""
    memory = _fetch(options)
    marks = [memory["tier"], *(name for name in ("pinned", "protected") if memory[name])]
    marks += [f"superseded by {memory['superseded_by']}"] * bool(memory["superseded_by"])
    marks += ["flagged as stale"] * (memory["freshness_status"] == "stale")
    place = f"{memory['name']}, version {memory['version']}, in {memory['project'] or 'global'}"
    show(options, memory, spell_out("\n".join([*in_words(memory), f"{place}: {', '.join(marks)}"])))


def edit(options: Options) -> None:
    """Change a memory in $EDITOR. What is beyond your key's authority goes to review."""
    memory = _fetch(options)
    given = {field: getattr(options, flag) for flag, field in _FLAGS.items()}
    if changes := {field: text for field, text in given.items() if text is not None}:
        return _save(options, memory, changes)
    with edits_to(memory) as changes:
        return _save(options, memory, changes)


def _save(options: Options, memory: Json, changes: dict[str, str]) -> None:
    if not changes:
        return show(options, {"status": "unchanged"}, "Nothing was changed.")
    patterns = workspace_of_the_shell().policy().redact
    body: Json = {field: redact(clean(text), patterns) for field, text in changes.items()}
    body |= {"project": memory["project"]} if memory["project"] else {"scope": "global"}
    body |= {"name": memory["name"], "expected_version": memory["version"]}
    answer = Server.configured().post("/api/memories", body)
    return show(options, answer, answer["detail"])


def history(options: Options) -> None:
    """List a memory's versions, newest first."""
    answer = _fetch(options, "/history")
    lines = [
        f"{each['version']}. {ago(each['at'])}, {each['by']}: {each['change']}"
        for each in answer["versions"]
    ]
    show(options, answer, spell_out("\n".join(lines)))
