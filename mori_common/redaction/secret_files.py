"""Files and commands whose every value may be a secret, whatever it is called."""

from __future__ import annotations

import re

from mori_common.redaction.secret_names import word_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

WITHHELD = "[REDACTED:secrets]"
_NAMES = word_set("""
    .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials .vault-token .s3cfg
    .boto .dockercfg .dev.vars .flaskenv .secrets .terraformrc kubeconfig credentials.json
    .credentials.json credentials.toml credentials.tfrc.json application_default_credentials.json
    secrets.json secrets.yml secrets.yaml secrets.toml local.settings.json rclone.conf
""")
_BEGINNINGS = (".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_ENDINGS = (
    *(".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kubeconfig"),
    *(".tfvars", ".tfstate", ".tfstate.backup", "/environ", "/etc/shadow", ".mori/client.json"),
    *(
        ".aws/credentials",
        ".kube/config",
        ".docker/config.json",
        "gh/hosts.yml",
        ".gem/credentials",
    ),
    *(".cargo/credentials", ".codex/auth.json", ".mori/secret-key", ".mori/settings.json"),
)
_FOLDERS = (".aws/sso/cache/", ".config/gcloud/", ".azure/", "/run/secrets/", ".gnupg/")
_ACCOUNT_KEYS = (
    "service-account",
    "service_account",
    "serviceaccount",
    "client_secret",
    "adminsdk",
)
_HARMLESS = (
    "example",
    "sample",
    "template",
    ".dist",
    ".tpl",
    ".defaults",
    ".schema",
    ".pub",
    ".md",
)
_CODE = ("process.env", "meta.env", "rails.env", "deno.env", "bun.env", "this.env", "self.env")

# Programs that use or move such a file, and print nothing of it; and flags that do the same.
_QUIET = word_set("""
    source . cp mv rm ln ls touch chmod chown test [ [[ if stat wc mkdir
""")
_QUIET_GIT = ("add", "rm", "mv", "status", "check-ignore", "ls-files", "restore", "update-index")
_USING_FLAGS = ("--env-file", "--envfile", "--env-path", "--exclude", "-var-file", "--kubeconfig")
_WRAPPERS = word_set("""
    sudo command time sh bash zsh ssh docker podman kubectl oc heroku fly railway npm pnpm yarn uv
    poetry bundle dotenv direnv doppler go vercel netlify
""")
_PRINTS_THE_ENVIRONMENT = ("(os.environ)", "os.environ.items(", "log(process.env", "fy(process.env")
_PRINTS_SECRETS = (
    *("-p process.env", "get-childitem env:", "gci env:", "dir env:", "ls env:", "echo $env:"),
    "docker-compose config",
    *("compose config", "docker inspect", "get secret", "heroku config", "railway variables"),
    *("direnv export", "doppler secrets", "vault kv get", "vault read", "op read", "op item get"),
    *("get-secret-value", "--with-decryption", "export-credentials", "aws configure get"),
    *("print-access-token", "get-access-token", "secrets versions access", "keyvault secret show"),
    *("gh auth token", "sops -d", "sops --decrypt", "sops decrypt", "credentials:show"),
    *("find-generic-password", "git credential fill", "config view --raw", "show-environment"),
)
_USUAL_VARIABLES = ("PATH", "HOME", "PWD", "SHELL", "USER", "STATUS", "DIR", "ROOT", "VERSION")
_STEPS = str.maketrans({**dict.fromkeys(";|&()`", "\n"), **dict.fromkeys("\"'<>,", " ")})
_SEARCHES = ("grep", "rg ", "search", "git ", "head ", "tail ")
_HEADERS = ("diff --git ", "==> ", "File: ")


def holds_secrets(path: str) -> bool:
    """`.env.local` and `~/.aws/credentials` do. `.env.example` and `id_rsa.pub` do not."""
    path = path.lower().replace("\\", "/").rstrip("*")
    name = path.rpartition("/")[2].rpartition(":")[2]
    is_named = name in _NAMES or name.startswith(_BEGINNINGS) or path.endswith(_ENDINGS)
    is_an_account = name.endswith(".json") and any(word in name for word in _ACCOUNT_KEYS)
    is_kept_there = "/" in path and any(folder in path for folder in _FOLDERS)
    if not (is_named or is_an_account or is_kept_there):
        return False
    return name != ".key" and not name.endswith(_CODE) and not any(w in name for w in _HARMLESS)


def without_secret_contents(call: Mapping[str, Any]) -> dict[str, str]:
    """What must replace a tool call's `input` and `text`, if they may show such a file."""
    given, text = str(call.get("input") or "")[:20_000], str(call.get("text") or "")
    files = secret_files_in(call)
    if files or (call.get("shell") and _prints_secrets(given)) or _is_an_environment(text):
        writes = call.get("edited") or (files and _may_write(given, call))
        shown = {"input": " ".join([WITHHELD, *files])} if writes else {}
        return {**shown, "text": WITHHELD if text else ""}
    may_quote_files = any(word in f"{call.get('tool')} {given}".lower() for word in _SEARCHES)
    return {"text": _without_their_lines(text)} if may_quote_files else {}


def secret_files_in(call: Mapping[str, Any]) -> list[str]:
    """Those that a tool call reads or writes."""
    given, files = str(call.get("input") or "")[:20_000], call.get("files")
    if call.get("shell"):
        named = [word for step in _steps_of(given) for word in _operands_of(step)]
    else:  # Any argument that is a path and no more, whatever the tool calls it.
        arguments = [] if call.get("edited") else given.split('"')[1::2]
        named = [
            *(files if isinstance(files, list) else ()),
            *(a for a in arguments if " " not in a),
        ]
    return [*dict.fromkeys(name for name in named if isinstance(name, str) and holds_secrets(name))]


def _steps_of(command: str) -> list[list[str]]:
    """Roughly, and quickly. Quotes are ignored, so that `sh -c "cat .env"` is seen too."""
    for start in ("git commit", "gh pr ", "gh issue "):  # A message follows, and is only words.
        command = command.partition(start)[0]
    steps = (step.split() for step in command.translate(_STEPS).split("\n"))
    return [words for words in steps if words]


def _operands_of(step: list[str]) -> list[str]:
    if step[0] in _QUIET or (step[0] == "git" and any(word in _QUIET_GIT for word in step[1:4])):
        return []
    words = [part for word in step for part in word.split("=")]
    flags = (*_USING_FLAGS, *("-i", "-e") * (step[0] in ("ssh", "scp", "dotenv")))
    # `cat .e*` prints it too.
    words = [".env" if step[0] == "cat" and w in (".*", ".e*", ".en*") else w for w in words]
    return [word for before, word in zip(["", *words], words) if before not in flags]


def _prints_secrets(command: str) -> bool:
    steps = _steps_of(command)
    said = " ".join(["", *(word for step in steps for word in step)]).lower()
    return (
        any(code in command for code in _PRINTS_THE_ENVIRONMENT)
        or any(f" {words}" in said for words in _PRINTS_SECRETS)
        or any(_prints_variables(step, command) for step in steps)
    )


def _prints_variables(step: list[str], command: str) -> bool:
    words = [word.rpartition("/")[2] for word in step if "=" not in word and word[0] != "-"]
    if step[0] in ("echo", "printf"):
        names = re.findall(r"\$\{?([A-Z][A-Z\d_]{2,})\b(?!:\+)", " ".join(step))
        return any(not n.endswith(_USUAL_VARIABLES) and f"{n}=" not in command for n in names)
    if step[0] in ("set", "export", "declare", "typeset"):
        return not any("=" in word for word in step) and ({*step[1:]} <= {"-x"} or "-p" in step)
    is_direct = bool(words) and (words[0] in ("env", "printenv") or words[0] in _WRAPPERS)
    is_last = is_direct and words[-1 - words[-1].isdecimal() :][:1] == ["env"]
    return is_direct and ("printenv" in words or (is_last and "venv" not in words))


def _is_an_environment(text: str) -> bool:
    return "PATH=/" in text and "HOME=/" in text and ("\nPATH=" in text or "\nHOME=" in text)


def _may_write(given: str, call: Mapping[str, Any]) -> bool:
    if not call.get("shell"):
        return "=" in given or len(given) > 400
    redirected = given.replace("2>", "").replace(">/dev/null", "")
    return any(sign in redirected for sign in ("=", ">", "<<", "tee ", " -i", "-Content ", "write"))


def _without_their_lines(text: str) -> str:
    """For a search or a diff, whose output names the file of each line, or of those that follow."""
    kept, is_under_a_header, is_under_a_name = list[str](), False, False
    for line in text.split("\n"):
        name, colon, rest = line.partition(":")
        if line.startswith(_HEADERS):
            is_under_a_header = any(map(holds_secrets, line.split()[1:]))
        elif is_under_a_header or (is_under_a_name and re.match(r"\s*(?:Line )?\d+[:-]", line)):
            line = WITHHELD
        elif (
            "=" in line and (around := re.match(r"(\S+?)-\d+-", line)) and holds_secrets(around[1])
        ):
            line = f"{around[1]}:{WITHHELD}"
        elif is_under_a_name := " " not in name and holds_secrets(name):
            line = f"{name}{colon}{WITHHELD * bool(rest)}"
        if line != WITHHELD or kept[-1:] != [WITHHELD]:
            kept.append(line)
    return "\n".join(kept)
