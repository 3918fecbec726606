"""Keeps out of a tool call whatever it shows of a file of secrets, or of the environment.

Commands are read roughly, since every hook does it. Quotes are ignored, so `sh -c "cat .env"` is
seen too.
"""

from __future__ import annotations

import re

from mori_common.redaction.secret_names import word_set
from mori_common.redaction.secret_paths import could_be_code, holds_secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

WITHHELD = "[REDACTED:secrets]"
_LONGEST = 20_000
_STEPS = str.maketrans({**dict.fromkeys(";|&`", "\n"), **dict.fromkeys("\"'<>,()", " ")})
_BEFORE_A_PROGRAM = word_set("if then else do while until ! { time nohup sudo command npx timeout")
_HEREDOC = r"(?s)<<-? *\W?(\w+)\W?\n.*?\n\s*\1\b"
_WITH_A_MESSAGE = r"""(?:git commit|gh pr|gh issue) (?:"(?:[^"\\]|\\.)*"|'[^']*'|[^;&|\n])*"""

# Programs that use or move such a file, and print nothing of it; and flags that do the same.
_QUIET = word_set("source . cp mv rm ln ls touch chmod chown test [ [[ stat wc mkdir")
_QUIET_IN_GIT = word_set("add rm mv status check-ignore ls-files restore update-index")
_USING_FLAGS = word_set("""
    --env-file --envfile --env-path --exclude -var-file --kubeconfig --cacert --cert --key
""")
_PRINTERS = word_set("cat head tail less more bat nl type sed awk base64 openssl xxd echo tee")

_WRAPPERS = word_set("""
    sh bash zsh ssh docker podman kubectl oc heroku fly railway npm pnpm yarn uv poetry bundle
    dotenv direnv doppler go vercel netlify
""")
_PRINTS_THE_ENVIRONMENT = ("(os.environ)", "os.environ.items(", "log(process.env", "fy(process.env")
# A program, and words that are all among its arguments when it prints secrets.
_PRINTS_SECRETS = {
    **dict.fromkeys(("docker", "podman"), ("compose config", "inspect")),
    **dict.fromkeys(("kubectl", "oc"), ("get secret", "get secrets", "config view --raw")),
    **dict.fromkeys(("get-childitem", "gci", "dir", "ls"), ("env:",)),
    "aws": ("get-secret-value", "--with-decryption", "export-credentials", "configure get"),
    "gcloud": ("print-access-token", "secrets access"),
    "az": ("get-access-token", "secret show"),
    "sops": ("-d", "--decrypt", "decrypt"),
    **{"docker-compose": ("config",), "heroku": ("config",), "railway": ("variables",)},
    **{"direnv": ("export",), "doppler": ("secrets",), "vault": ("kv get", "read")},
    **{"op": ("read", "item get"), "gh": ("auth token",), "git": ("credential fill",)},
    **{"rails": ("credentials:show",), "security": ("find-generic-password",)},
    **{"systemctl": ("show-environment",), "node": ("-p process.env",)},
}
_USUAL_VARIABLES = tuple(
    word_set("PATH HOME PWD SHELL USER STATUS DIR ROOT VERSION ENV PORT PID SHA BRANCH FILE PREFIX")
)
_SEARCHES = ("grep", "rg ", "ag ", "ack ", "search", "git ", "diff ", "head ", "tail ")
_HEADERS = ("diff ", "+++ ", "==> ", "File: ")


def without_secret_contents(call: Mapping[str, Any]) -> dict[str, str]:
    """What must replace a tool call's `input` and `text`, if they may show secrets."""
    given, text = str(call.get("input") or "")[:_LONGEST], str(call.get("text") or "")
    command = _command_of(call)
    steps = _steps_of(command)
    files = _files_in(call, steps)
    if files or _prints_secrets(command, steps) or _is_an_environment(text):
        writes = call.get("edited") or (
            files and (_may_write(command) if command else "=" in given)
        )
        shown = {"input": " ".join([WITHHELD, *files])} if writes else {}
        return {**shown, "text": WITHHELD if text else ""}
    said = f"{call.get('tool')} {given}".lower()
    return {"text": _without_their_lines(text)} if any(w in said for w in _SEARCHES) else {}


def secret_files_in(call: Mapping[str, Any]) -> list[str]:
    """Those that a tool call reads or writes."""
    return _files_in(call, _steps_of(_command_of(call)))


def _command_of(call: Mapping[str, Any]) -> str:
    given = str(call.get("input") or "")[:_LONGEST]
    if call.get("shell"):
        return given
    is_inside = not call.get("edited") and ('"cmd": ' in given or '"command": ' in given)
    inside = is_inside and re.search(r'"(?:cmd|command)": "((?:[^"\\]|\\.)*)', given)
    return inside[1].replace("\\n", "\n").replace("\\", " ") if inside else ""


def _steps_of(command: str) -> list[list[str]]:
    if "git commit" in command or "gh " in command:  # A message is only words.
        command = re.sub(_WITH_A_MESSAGE, "true", re.sub(_HEREDOC, "", command))
    if "xargs)" in command:  # The usual way to load such a file.
        command = re.sub(r"(?:export|env) \$\([^()]*xargs\)", "true", command)
    for silent in ("2>&1", "2>/dev/null", "2> /dev/null"):
        command = command.replace(silent, "")
    steps = (step.split() for step in command.replace("$(", "\n").translate(_STEPS).split("\n"))
    return [words for words in map(_from_its_program, steps) if words]


def _from_its_program(step: list[str]) -> list[str]:
    for place, word in enumerate(step):
        is_a_setting = "=" in word and word.partition("=")[0].isupper()
        if not (word in _BEFORE_A_PROGRAM or is_a_setting or word[0].isdecimal()):
            return [word.removeprefix("/usr").removeprefix("/bin/"), *step[place + 1 :]]
    return []


def _files_in(call: Mapping[str, Any], steps: list[list[str]]) -> list[str]:
    named = [word for step in steps for word in _files_of(step)]
    if not call.get("shell"):
        files = call.get("files")
        named += (
            [name for name in files if isinstance(name, str)] if isinstance(files, list) else []
        )
        # Any other argument that is a path and no more, whatever the tool calls it.
        arguments = [] if call.get("edited") else str(call.get("input"))[:_LONGEST].split('"')[1::2]
        paths = (each for each in arguments if " " not in each or each[0] in "/~")
        named += [path for path in paths if not could_be_code(path)]
    return [*dict.fromkeys(filter(holds_secrets, named))]


def _files_of(step: list[str]) -> list[str]:
    program = step[0]
    if program in _QUIET or (program == "git" and _QUIET_IN_GIT.intersection(step[1:4])):
        return []
    words = [part for word in step for part in word.split("=")]
    flags = _USING_FLAGS | {"-i", "-e"} if program in ("ssh", "scp", "dotenv") else _USING_FLAGS
    last = step[-1] if program in ("grep", "rg") and len(step) > 2 and step[-2][0] != "-" else ""
    return [
        ".env" if program == "cat" and word in (".*", ".e*", ".en*") else word
        for before, word in zip(["", *words], words)
        if before not in flags and (program in _PRINTERS or word == last or not could_be_code(word))
    ]


def _prints_secrets(command: str, steps: list[list[str]]) -> bool:
    return any(code in command for code in _PRINTS_THE_ENVIRONMENT) or any(
        _prints_variables(step, command) or _asks_for_secrets(step) for step in steps
    )


def _asks_for_secrets(step: list[str]) -> bool:
    forms = _PRINTS_SECRETS.get(step[0].lower().removeprefix("bin/"), ())
    return any({word.lower() for word in step}.issuperset(form.split()) for form in forms)


def _prints_variables(step: list[str], command: str) -> bool:
    program = step[0]
    if program in ("echo", "printf"):
        names = re.findall(r"\$\{?(?:env:)?([A-Z][A-Z\d_]{2,})\b(?!:\+)", " ".join(step))
        return any(not n.endswith(_USUAL_VARIABLES) and f"{n}=" not in command for n in names)
    if program in ("set", "export", "declare", "typeset"):
        return step[1:] in ([], ["-p"]) or (program == "declare" and step[1:2] in (["-p"], ["-x"]))
    if program not in ("env", "printenv") and program not in _WRAPPERS:
        return False
    pairs = zip(["", *step], step)
    words = [
        word for before, word in pairs if before != "-u" and "=" not in word and word[0] != "-"
    ]
    return "printenv" in words or (words[-1] == "env" and "venv" not in words)


def _is_an_environment(text: str) -> bool:
    return "PATH=/" in text and "HOME=/" in text and ("\nPATH=" in text or "\nHOME=" in text)


def _may_write(command: str) -> bool:
    redirected = command.replace("2>", "").replace(">/dev/null", "")
    signs = (">", "<<", "tee ", "sed -i", "perl -", "-Content ", ".write", " set ")
    return any(sign in redirected for sign in signs)


def _without_their_lines(text: str) -> str:
    """For a search or a diff, whose output names the file of each line, or of those that follow."""
    kept, is_under_a_header, is_under_a_name = list[str](), False, False
    for line in text.split("\n"):
        if line.startswith(_HEADERS):
            is_under_a_header = any(map(holds_secrets, line.split()[1:]))
        elif is_under_a_header or (is_under_a_name and re.match(r"\s*(?:Line )?\d+[:-]", line)):
            line = WITHHELD
        elif name := _file_named_by(line):
            is_under_a_name = line.rstrip(":") == name
            line = line if is_under_a_name else f"{name}:{WITHHELD}"
        else:
            is_under_a_name = False
        if line != WITHHELD or kept[-1:] != [WITHHELD]:
            kept.append(line)
    return "\n".join(kept)


def _file_named_by(line: str) -> str:
    """The file of secrets that a line of a search's output is from, as it begins with."""
    if line.startswith('{"type":'):  # ripgrep's JSON.
        return next(filter(holds_secrets, line.split('"')[1:24:2]), "")
    first, _, rest = line[:300].partition(":")
    names = [first, f"{first}:{rest.partition(':')[0]}"] if line[:1] != " " else []
    if "=" in first:  # A line of context: `.env-3-NAME=value`, or `.env-NAME=value`.
        names = [re.split(r"-(?:\d+-|(?=[A-Z]\w*=))", first)[0].partition("=")[0]]
    paths = (name for name in names if "=" not in name and (" " not in name or "/" in name))
    return next((name for name in paths if holds_secrets(name)), "")
