"""Checks lockfiles against playbooks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mori_client.gate.lockfiles import Lockfile, ecosystem_of
from mori_common.errors import ClientError
from mori_common.playbooks.ecosystems import ECOSYSTEMS
from mori_common.playbooks.parsing import Playbook, Rule
from mori_common.types import Json


@dataclass(frozen=True)
class Breach:
    package: str
    version: str
    lockfile: str
    playbook: str
    rule: str
    found: str
    reason: str
    approver: str
    waiver: str = ""


def judge(
    playbooks: Sequence[Playbook], locks: Sequence[Lockfile], base: Sequence[Lockfile] | None
) -> list[Breach]:
    """The breaches. With a base: only new ones, plus unapproved major upgrades since it."""
    breaches = []
    for lock in locks:
        before = _counterpart(lock, base or [])
        if before == lock:
            continue
        for playbook in playbooks:
            try:
                found = list(_broken_rules(playbook, lock))
                if base is not None:
                    same_file = any(old.path == lock.path for old in base)
                    known = list(_broken_rules(playbook, _versioned(before))) if same_file else []
                    found = [breach for breach in found if breach not in known]
                    found += _unlisted_upgrades(playbook, playbooks, lock, _versioned(before))
            except ValueError as error:
                raise ClientError(f"{lock.path} locks a governed package, but {error}.") from error
            breaches += found
    return breaches


def _counterpart(lock: Lockfile, base: Sequence[Lockfile]) -> Lockfile:
    """The base's copy of a lockfile. For a new or moved one, its ecosystem's lockfiles merged."""
    if same := next((old for old in base if old.path == lock.path), None):
        return same
    packages: dict[str, set[str]] = {}
    for old in (old for old in base if old.ecosystem == lock.ecosystem):
        for name, versions in old.packages.items():
            packages.setdefault(name, set()).update(versions)
    return Lockfile("", lock.ecosystem, packages)


def _versioned(lock: Lockfile) -> Lockfile:
    """Drops git and folder dependencies, which have no version: in the base they are no error."""

    def is_version(text: str) -> bool:
        try:
            ECOSYSTEMS[lock.ecosystem].version(text)
        except ValueError:
            return False
        return True

    return replace(lock, packages={n: set(filter(is_version, v)) for n, v in lock.packages.items()})


def _broken_rules(playbook: Playbook, lock: Lockfile) -> Iterator[Breach]:
    for rule in (rule for rule in playbook.rules if rule.ecosystem == lock.ecosystem):
        for version in sorted(lock.packages.get(rule.package, ())):
            if ECOSYSTEMS[lock.ecosystem].allows(rule.versions, version):
                place = rule.package, version, lock.path, playbook.name, str(rule)
                for found in _unmet(rule, lock) if rule.requires else [""]:
                    yield Breach(*place, found, rule.reason, playbook.approver)


def _unmet(rule: Rule, lock: Lockfile) -> Iterator[str]:
    for name, wanted in rule.requires.items():
        if not lock.packages.get(name):
            yield f"{name} is missing"
        for version in sorted(lock.packages.get(name, ())):
            if not ECOSYSTEMS[lock.ecosystem].allows(wanted, version):
                yield f"{name} is at {version}"


def _unlisted_upgrades(
    playbook: Playbook, playbooks: Sequence[Playbook], lock: Lockfile, before: Lockfile
) -> Iterator[Breach]:
    rules = ECOSYSTEMS[lock.ecosystem]
    for package in sorted(name for kind, name in playbook.governed if kind == lock.ecosystem):
        had, has = before.packages.get(package, set()), lock.packages.get(package, set())
        routes = [
            m
            for p in playbooks
            for m in p.migrations
            if (m.ecosystem, m.package) == (lock.ecosystem, package)
        ]
        for version in sorted(has - had):
            lower = [old for old in had if rules.version(old) < rules.version(version)]
            if not lower or rules.major(version) in map(rules.major, had):
                continue
            start = max(lower, key=rules.version)
            if not any(
                rules.allows(m.start, start) and rules.allows(m.end, version) for m in routes
            ):
                rule = f"a major upgrade of {package} needs an approved migration"
                reason = "; ".join(map(str, routes)) or "None is approved."
                place = package, version, lock.path, playbook.name
                yield Breach(*place, rule, f"it was at {start}", reason, playbook.approver)


def planned(locks: Sequence[Lockfile], plans: Sequence[str]) -> list[Lockfile]:
    """The lockfiles with each PACKAGE@VERSION applied: in those that have it, or else in all."""
    changed = [replace(lock, packages=dict(lock.packages)) for lock in locks]
    for plan in plans:
        package, _, version = plan.rpartition("@")
        holders = [k for k in changed if ECOSYSTEMS[k.ecosystem].name(package) in k.packages]
        for lock in holders or changed:
            try:
                ECOSYSTEMS[lock.ecosystem].version(version if package else "")
            except ValueError as error:
                raise ClientError(
                    f"A plan is PACKAGE@VERSION, such as react@19.0.0; not {plan}."
                ) from error
            lock.packages[ECOSYSTEMS[lock.ecosystem].name(package)] = {version}
    return changed


def with_waivers(breaches: Sequence[Breach], waivers: Sequence[Json]) -> list[Breach]:
    def waiver_for(breach: Breach) -> str:
        kind = ECOSYSTEMS[ecosystem_of(breach.lockfile)]
        for waiver in waivers:
            version = waiver["version"]
            is_its_version = version == breach.version or kind.is_same(version, breach.version)
            if kind.name(waiver["package"]) == breach.package and is_its_version:
                return waiver_in_words(waiver)
        return ""

    return [replace(breach, waiver=waiver_for(breach)) for breach in breaches]


def waiver_in_words(waiver: Json) -> str:
    return f"by {waiver['granted_by']} until {waiver['expires_at'][:10]}: {waiver['reason']}"
