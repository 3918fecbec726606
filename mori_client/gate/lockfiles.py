"""The packages in a lockfile, by their real names: aliases, workspaces and nested copies too."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mori_common.compat import parse_toml
from mori_common.encodings import decode_file
from mori_common.errors import ClientError
from mori_common.playbooks.ecosystems import ECOSYSTEMS

MAX_BYTES = 50 * 1024 * 1024
Packages = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Lockfile:
    path: str
    ecosystem: str
    packages: dict[str, set[str]]


def _split(descriptor: str) -> tuple[str, str]:
    """Splits `@scope/name@rest` at the `@` that ends the name."""
    name, at, rest = descriptor[1:].partition("@")
    if not at:
        raise ValueError(f"{descriptor[:80]!r} names no version")
    return descriptor[0] + name, rest


def _npm(text: str) -> Packages:
    lock = json.loads(text)
    if lock["lockfileVersion"] not in (1, 2, 3):
        raise ValueError(f"its format, {lock['lockfileVersion']!r}, is unknown")
    if lock["lockfileVersion"] == 1:
        yield from _npm_tree(lock.get("dependencies", {}))
        return
    entries = lock["packages"]
    for path, entry in entries.items():
        if "node_modules/" not in path:
            continue  # The project itself, or a workspace, which its link stands for.
        entry = entries.get(entry["resolved"], {}) if entry.get("link") else entry
        yield entry.get("name") or path.rpartition("node_modules/")[2], entry.get("version", "")


def _npm_tree(dependencies: dict[str, Any]) -> Packages:
    for name, entry in dependencies.items():
        version = entry["version"]
        yield _split(version[4:]) if version.startswith("npm:") else (name, version)
        yield from _npm_tree(entry.get("dependencies", {}))


def _yarn(text: str) -> Packages:
    """Yarn 1 and Berry both leave an entry's name unindented, and indent its fields by two."""
    is_berry = bool(re.search(r"(?m)^\"?__metadata\"?:", text))
    if text.strip() and not is_berry and "yarn lockfile v1" not in text[:500]:
        raise ValueError("it has neither of Yarn's headers")
    entries: list[tuple[str, dict[str, str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if (
            not line.strip()
            or line.lstrip().startswith("#")
            or (line.startswith("    ") and entries)
        ):
            continue
        if line[0] != " " and line.rstrip().endswith(":"):
            entries.append((line.split(",")[0].strip('": '), {}))
        elif entries and (field := re.fullmatch(r'  "?([\w-]+)"?:?(?: (.*))?', line.rstrip())):
            entries[-1][1][field[1]] = (field[2] or "").strip(" \"'")
        else:
            raise ValueError(f"line {number} is not as Yarn writes it")
    for descriptor, fields in entries:
        if descriptor != "__metadata":
            name, wanted = _split(fields["resolution"] if is_berry else descriptor)
            is_alias = not is_berry and wanted.startswith("npm:")
            yield _split(f"{wanted[4:]}@")[0] if is_alias else name, fields["version"]


def _pnpm(text: str) -> Packages:
    if re.search(r"(?m)(?:^|[:-] )[&*]\w", text):
        raise ValueError("it uses YAML anchors, which pnpm never writes")
    documents = list(YAML(typ="base", pure=True).load_all(text))
    for lock in documents or [{}]:
        generation = lock["lockfileVersion"].partition(".")[0]
        if generation not in ("5", "6", "9"):
            raise ValueError(f"its format, {lock['lockfileVersion']!r}, is unknown")
        entries = {**(lock.get("snapshots") or {}), **(lock.get("packages") or {})}
        known = {
            key.partition("(")[0]: entry for key, entry in entries.items() if "version" in entry
        }
        for key, entry in entries.items():
            key = key.partition("(")[0]
            entry = known.get(key, entry)
            if "name" in entry:  # From a tarball, a folder or git.
                yield entry["name"], entry.get("version", "")
            elif generation == "5":
                name, _, version = key.lstrip("/").rpartition("/")
                yield name, version.partition("_")[0]
            else:
                name, version = _split(key.lstrip("/"))
                yield name, entry.get("version", version)


def _uv(text: str) -> Packages:
    lock = parse_toml(text)
    if lock["version"] != 1:
        raise ValueError(f"its format, {lock['version']!r}, is unknown")
    return ((package["name"], package.get("version", "")) for package in lock.get("package", []))


def _poetry(text: str) -> Packages:
    lock = parse_toml(text)
    if not (generation := lock["metadata"].get("lock-version", "1.0")).startswith(("1.", "2.")):
        raise ValueError(f"its format, {generation!r}, is unknown")
    return ((package["name"], package["version"]) for package in lock.get("package", []))


def _go(text: str) -> Packages:
    """What it requires, after each `replace` that names another module or version."""
    required, replaced, block = [], {}, ""
    lines = [
        line.partition("//")[0].replace('"', "").replace("(", " ( ") for line in text.split("\n")
    ]
    if not any(line.split()[:1] == ["module"] for line in lines) and "".join(lines).strip():
        raise ValueError("it names no module")
    for words in filter(None, map(str.split, lines)):
        if words[-1] in "()":
            block = words[0] if words[-1] == "(" else ""
            continue
        verb, *words = [block, *words] if block else words
        if verb == "require":
            required.append((words[0], words[1]))
        elif verb == "replace" and len(new := words[words.index("=>") + 1 :]) == 2:
            replaced[tuple(words[: words.index("=>")])] = new[0], new[1]
    return (replaced.get(each) or replaced.get(each[:1]) or each for each in required)


def _cargo(text: str) -> Packages:
    return ((each["name"], each["version"]) for each in parse_toml(text).get("package", []))


def _gems(text: str) -> Packages:
    """A gem is indented by four, and what it needs by six. A platform may follow its version."""
    if text.strip() and not re.search(r"(?m)^DEPENDENCIES$", text):
        raise ValueError("it has no DEPENDENCIES section")
    if re.search(r"(?m)^(?:<{7}|>{7}) ", text):
        raise ValueError("it holds a merge conflict")
    return ((gem[1], gem[2]) for gem in re.finditer(r"(?m)^ {4}(\S+) \(([^-)]+)", text))


# A format with no parser is still recognised, so that switching to it cannot bypass the gate.
KINDS: dict[str, tuple[str, Callable[[str], Packages] | None]] = {
    "package-lock.json": ("npm", _npm),
    "npm-shrinkwrap.json": ("npm", _npm),
    "yarn.lock": ("npm", _yarn),
    "pnpm-lock.yaml": ("npm", _pnpm),
    "uv.lock": ("pypi", _uv),
    "poetry.lock": ("pypi", _poetry),
    "go.mod": ("go", _go),
    "cargo.lock": ("cargo", _cargo),
    "gemfile.lock": ("rubygems", _gems),
    **dict.fromkeys(("bun.lock", "bun.lockb", "deno.lock"), ("npm", None)),
    **dict.fromkeys(("pipfile.lock", "pdm.lock", "pylock.toml"), ("pypi", None)),
}


def ecosystem_of(path: str) -> str:
    """Empty for a file that is no lockfile."""
    return KINDS.get(posixpath.basename(path).lower(), ("", None))[0]


def read_lockfile(path: str, data: bytes) -> Lockfile:
    ecosystem, reader = KINDS[posixpath.basename(path).lower()]
    packages: dict[str, set[str]] = {}
    try:
        if reader is None:
            raise ValueError("the gate does not know this kind of lockfile")
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 2**20} MiB")
        for name, version in reader(decode_file(data).replace("\r\n", "\n").replace("\r", "\n")):
            packages.setdefault(ECOSYSTEMS[ecosystem].name(name), set()).add(version.strip())
    except KeyError as error:
        raise ClientError(f"{path} cannot be read: it lacks {error}.") from error
    except (ValueError, YAMLError) as error:
        raise ClientError(
            f"{path} cannot be read: {' '.join(str(error).split())[:200]}."
        ) from error
    except (TypeError, AttributeError, IndexError, RecursionError) as error:
        raise ClientError(f"{path} cannot be read: it is not shaped like a lockfile.") from error
    return Lockfile(path, ecosystem, packages)
