"""The guard that every project has: a person, not their agent, grants, approves and excuses."""

from __future__ import annotations

from mori_common.guards.commands import spellings_of
from mori_common.language.launchers import after_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.language.shell_syntax import Command

_PROGRAMS = ("mori", "mori.py", "mori.pyz", "mori_client")
_RESERVED = {
    "grants rights": "key create, key rotate, key resume, invite, group add, pack trust,"
    " project trust, project enable, restore, import",
    "approves memory": "review",
    "lets a call past a guard": "guard pass, waiver grant",
    "can take this project's guards away": "project disable, project link, project unlink,"
    " project opt-in-only, group remove, connect, uninstall",
}
_VALUED = "--project"
_ONLY_READS = ("-h", "--help", "--list", "--dry-run")


def reserved_use(command: Command) -> str:
    """Such as "`mori key create` grants rights"; empty for any other command."""
    for program, *arguments in map(_in_a_container, spellings_of(command)):
        if program in _PROGRAMS and not any(word in _ONLY_READS for word in arguments):
            arguments = after_options(arguments, _VALUED) or [""]
            arguments[1:] = after_options(arguments[1:], _VALUED)
            for effect, names in _RESERVED.items():
                for name in map(str.split, names.split(",")):
                    if arguments[: len(name)] == name:
                        return f"`mori {' '.join(name)}` {effect}"
    return ""


def _in_a_container(words: list[str]) -> list[str]:
    """`mori key create`, of `docker compose exec web mori key create`."""
    is_run_there = words[0] in ("docker", "docker-compose", "podman", "kubectl") and "mori" in words
    return words[len(words) - 1 - words[::-1].index("mori") :] if is_run_there else words
