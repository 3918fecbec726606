"""A playbook's TOML. An unknown key is an error, since a misspelt rule would bind nobody."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mori_common.compat import parse_toml
from mori_common.encodings import decode_file
from mori_common.errors import ClientError
from mori_common.playbooks.ecosystems import ECOSYSTEMS
from mori_common.text import clean

MAX_CHARACTERS = 65_000
PACKAGE = re.compile(r"(?:@[\w.~-]+/|[\w-]+\.[\w.-]+/(?:[\w.~-]+/)*)?[\w.~-]*[\w~-]", re.ASCII)


@dataclass(frozen=True)
class Rule:
    ecosystem: str
    package: str
    versions: str
    requires: dict[str, str]
    reason: str

    def __str__(self) -> str:
        needs = " and ".join(f"{name} {wanted}" for name, wanted in self.requires.items())
        return f"{self.package} {self.versions} {f'needs {needs}' if needs else 'is banned'}"


@dataclass(frozen=True)
class Migration:
    ecosystem: str
    package: str
    start: str
    end: str
    reason: str

    def __str__(self) -> str:
        return f"{self.package} may move from {self.start} to {self.end}"


@dataclass(frozen=True)
class Playbook:
    name: str
    memory: str  # The name of the memory that explains it.
    rules: list[Rule]
    migrations: list[Migration]
    governed: set[tuple[str, str]] = field(default_factory=set)  # Ecosystem and package.
    approver: str = ""

    def __str__(self) -> str:
        entries: list[Rule | Migration] = [*self.rules, *self.migrations]
        lines = [f"- {entry}. {entry.reason}".rstrip() for entry in entries]
        if names := ", ".join(sorted(package for _, package in self.governed)):
            lines.append(f"- Any other major upgrade of {names} is refused.")
        explained = f" Explained in {self.memory}." if self.memory else ""
        heading = f"Enforced in CI. Ask first: `mori gate --plan PACKAGE@VERSION`.{explained}"
        return "\n".join([heading, *lines])


def parse_playbook(text: str, approver: str = "") -> Playbook:
    try:
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"it is over {MAX_CHARACTERS:,} characters")
        return _playbook(parse_toml(clean(text)), approver)
    except (ValueError, RecursionError) as error:
        raise ClientError(f"The playbook is not valid: {error}.") from error


def _table(given: Any, where: str, required: dict[str, type], **defaults: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise ValueError(f"{where} must be a table")
    kinds = {**required, **{name: type(value) for name, value in defaults.items()}}
    table = {**defaults, **{key.lower(): value for key, value in given.items()}}
    if unknown := table.keys() - kinds.keys():
        raise ValueError(f"{where} takes {', '.join(kinds)}; not {min(unknown)}")
    for name, kind in kinds.items():
        if not isinstance(table.get(name), kind) or (name in required and not table[name].strip()):
            words: dict[type, str] = {str: "text", list: "a list", dict: "a table"}
            raise ValueError(f"{where} needs {name}, as {words[kind]}")
    table["ecosystem"] = table["ecosystem"].lower()
    if table["ecosystem"] not in ECOSYSTEMS:
        raise ValueError(f"the ecosystem of {where} must be one of {', '.join(ECOSYSTEMS)}")
    return table


def _package(ecosystem: str, name: str) -> str:
    if not PACKAGE.fullmatch(name.strip()):
        raise ValueError(f"{name!r} cannot be a package's name")
    return ECOSYSTEMS[ecosystem].name(name.strip())


def _range(ecosystem: str, wanted: object) -> str:
    if not isinstance(wanted, str):
        raise ValueError(f"the range {wanted} must be in quotes")
    ECOSYSTEMS[ecosystem].allows(wanted, "1.0.0")
    return wanted


def _playbook(document: dict[str, Any], approver: str) -> Playbook:
    lists: dict[str, Any] = {"rule": [], "migration": [], "governed": []}
    top = _table(document, "it", {"name": str}, ecosystem="npm", memory="", **lists)
    common = {"ecosystem": top["ecosystem"], "reason": ""}
    rules, migrations = [], []
    for number, given in enumerate(top["rule"], 1):
        row = _table(
            given, f"rule {number}", {"package": str, "versions": str}, requires={}, **common
        )
        kind, package = row["ecosystem"], _package(row["ecosystem"], row["package"])
        requires = {_package(kind, n): _range(kind, v) for n, v in row["requires"].items()}
        rules.append(Rule(kind, package, _range(kind, row["versions"]), requires, row["reason"]))
    for number, given in enumerate(top["migration"], 1):
        row = _table(
            given, f"migration {number}", {"package": str, "from": str, "to": str}, **common
        )
        kind, package = row["ecosystem"], _package(row["ecosystem"], row["package"])
        ends = _range(kind, row["from"]), _range(kind, row["to"])
        migrations.append(Migration(kind, package, *ends, row["reason"]))
    governed = {(migration.ecosystem, migration.package) for migration in migrations}
    governed |= {(top["ecosystem"], _package(top["ecosystem"], str(p))) for p in top["governed"]}
    if not rules and not governed:
        raise ValueError("it has no rule, migration or governed package")
    return Playbook(top["name"], top["memory"], rules, migrations, governed, approver)


def read_playbook(path: Path) -> Playbook:
    try:
        return parse_playbook(decode_file(path.read_bytes()))
    except ClientError as error:
        raise ClientError(f"{path}: {error}") from error


def playbook_memory(path: Path) -> dict[str, str]:
    """A playbook's file, as the fields of a memory."""
    playbook = read_playbook(path)
    explained = f"Explained in [[{playbook.memory}]]." if playbook.memory else ""
    return {
        "name": playbook.name,
        "title": f"Playbook {playbook.name}",
        "description": explained or "The gate enforces it.",
        "body": clean(decode_file(path.read_bytes())).strip(),
        "type": "playbook",
    }
