"""Programs that only run another: `sudo`, `timeout 60`, `uv run`, `python -m`, `bash -c`."""

from __future__ import annotations

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "pwsh", "powershell")
_UV = "--with --python -p --extra --group --project --directory --package --from --env-file"
_NODE = "-p --package -F --filter -C --dir -w --workspace --prefix --cwd"
# Each with its options that take a value.
_LAUNCHERS = {
    **dict.fromkeys(
        ("nohup", "setsid", "command", "builtin", "busybox", "corepack", "caffeinate", "rtk"), ""
    ),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec"), ""),
    **dict.fromkeys(("uv run", "uvx", "pipx run"), _UV),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "bun x", "yarn exec", "yarn dlx"), _NODE),
    **dict.fromkeys(("pnpm exec", "pnpm dlx"), _NODE),
    **dict.fromkeys(("sudo", "doas"), "-u -g -C -D -h -p -R -T -U --user --group"),
    **dict.fromkeys(("timeout", "gtimeout"), "-k -s --kill-after --signal"),
    **dict.fromkeys(("env", "cross-env"), "-u -C --unset --chdir"),
    **dict.fromkeys(("nice", "ionice", "watch"), "-n -c --interval"),
    **dict.fromkeys(_SHELLS, "-o -O"),
    "exec": "-a",
    "time": "-f -o",
    "stdbuf": "-i -o -e",
    "xvfb-run": "-n -s",
    "dotenv": "-e -f",
    "xargs": "-I -n -P -L -d -a -s -E",
    "python": "-W -X",
    "node": "-r --require --import",
}
_AFTER_A_MARK = {"find": ("-exec", "-execdir"), "mise": ("--",), "doppler": ("--",), "op": ("--",)}
_RUNS_NO_PROGRAM = {"command": ("-v", "-V"), "python": ("-c",), "node": ("-e", "-p", "--eval")}
_MOST_LAYERS = 10


def program_name(word: str) -> str:
    """`npm` for `/usr/bin/npm`, `npm.cmd` and `npm@10`; `python` for `python3.12`."""
    name = word.replace("\\", "/").rpartition("/")[2]
    name = name.removesuffix(".exe").removesuffix(".cmd").partition("@")[0] or name
    unnumbered = name.rstrip("0123456789.")
    return unnumbered if unnumbered in ("python", "pip") else name


def layers_of(words: list[str]) -> list[list[str]]:
    """A command's words, then those of the command that it launches, and so on."""
    layers: list[list[str]] = []
    while len(layers) < _MOST_LAYERS and (words := _without_assignments(words)):
        layers.append(words)
        words = _launched(program_name(words[0]), words[1:])
    return layers


def inline_script(program: str, arguments: list[str]) -> str:
    """The shell text that `bash -lc` or `eval` is given."""
    if program == "eval":
        return " ".join(arguments)
    if program_name(program) in _SHELLS:
        operands = after_options(arguments, _LAUNCHERS["sh"])
        options = arguments[: len(arguments) - len(operands)]
        if operands and any(o == "-Command" or (o[:2] != "--" and "c" in o) for o in options):
            return operands[0]
    return ""


def reads_a_script(words: list[str]) -> bool:
    """Whether it is a shell that runs its standard input."""
    return program_name(words[0]) in _SHELLS and not after_options(words[1:], _LAUNCHERS["sh"])


def after_options(arguments: list[str], valued: str = _NODE) -> list[str]:
    """From the first argument that is neither an option nor the value of one of `valued`."""
    place, names = 0, valued.split()
    while place < len(arguments) and arguments[place].startswith("-"):
        option = arguments[place]
        last = f"-{option[-1]}" if option[1:].isalpha() and len(option) < 7 else option  # `-euo`.
        place += 2 if last in names else 1
    return arguments[place:]


def _without_assignments(words: list[str]) -> list[str]:
    for place, word in enumerate(words):
        name, is_assigned, _ = word.partition("=")
        if not (is_assigned and name.removesuffix("+").isidentifier()):
            return words[place:]
    return []


def _launched(program: str, arguments: list[str]) -> list[str]:
    if program in _AFTER_A_MARK:
        marks = (place for place, word in enumerate(arguments) if word in _AFTER_A_MARK[program])
        return arguments[next(marks, len(arguments)) + 1 :]
    if program not in _LAUNCHERS:
        verb, *arguments = after_options(arguments, f"{_NODE} {_UV}") or [""]
        program = f"{program} {verb}"
    if program not in _LAUNCHERS or inline_script(program, arguments):
        return []
    rest = after_options(arguments, _LAUNCHERS[program])
    if {*arguments[: len(arguments) - len(rest)]} & {*_RUNS_NO_PROGRAM.get(program, ())}:
        return []
    return rest[1:] if program.endswith("timeout") else rest
