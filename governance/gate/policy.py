"""The server's half of the gate: approved playbooks, waivers and verdicts."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance.models import GateRun, Waiver
from memories import audit
from memories.canon.bindings import bindings_of, guarded_in
from memories.canon.content import clean_fields
from memories.canon.lookups import get_memory
from memories.models import Memory, MemoryType, Project
from memories.projects.lookups import get_project
from mori_common.playbooks.ecosystems import ECOSYSTEMS, Ecosystem
from mori_common.playbooks.parsing import PACKAGE, parse_playbook
from mori_common.redaction import scrub
from mori_core.actors import Actor
from mori_core.errors import Forbidden, Invalid, NotFound

MAX_WAIVER_DAYS = 365


def policy_of(actor: Actor, reference: str) -> dict[str, Any]:
    """An unknown project is an error: a misspelt name must not pass for having no rules."""
    project = get_project(actor, reference)
    approved = Memory.objects.canon().true_in(project).filter(type=MemoryType.PLAYBOOK)
    guarded = guarded_in(project)
    for kind, rules in (("playbook", approved), ("guard", guarded)):
        if rules.count() > rules.visible_to(actor).count():  # Or the gate would pass without it.
            raise Forbidden(f"A group of {project} has a {kind} that {actor.name} may not read.")
    playbooks = [
        {"name": p.name, "version": p.version, "approver": p.changed_by, "body": p.body}
        for p in approved.order_by("name")
    ]
    waivers = Waiver.objects.in_force().true_in(project)
    placed = project.memories.canon().exclude(anchors=[], paths=[]).order_by("pk")
    return {
        "project": project.identity,
        "playbooks": playbooks,
        "guards": bindings_of(guarded),
        "canon": list(placed.values("id", "title", "anchors", "paths")),
        "waivers": list(waivers.filter(project__in=Project.objects.readable_by(actor))),
    }


def grant_waiver(
    *,
    actor: Actor,
    project: str,
    reason: str,
    days: int,
    package: str = "",
    version: str = "",
    memory: str = "",
    path: str = "",
) -> Waiver:
    """For a package's version, or a memory's guards. One in force gets the new reason and end."""
    home = get_project(actor, project)
    actor.require_review(home.pk)
    is_of_a_package = 0 < len(package) <= 214 and 0 < len(version) <= 100 and not path
    if not reason.strip() or (package or version if memory else not is_of_a_package):
        raise Invalid(
            "A waiver needs a reason, and either a package with one version of it, or a memory."
        )
    if not 0 < days <= MAX_WAIVER_DAYS:
        raise Invalid(f"A waiver lasts from 1 to {MAX_WAIVER_DAYS} days.")
    if memory:
        waiver = _of_guards(actor, home, memory, path)
    else:
        package, version = package.strip(), re.sub(r"^v(?=\d)", "", version.strip())
        _require_matchable(actor, home, package, version)
        waiver = Waiver(project=home, package=package, version=version)
    with audit.governed_write():
        waiver, *twins = _in_force_like(waiver) or [waiver]
        was = f" (it was until {waiver.expires_at:%Y-%m-%d})" if waiver.pk else ""
        waiver.reason, waiver.granted_by = scrub(reason, 500), actor.name
        waiver.expires_at = timezone.now() + timedelta(days=days)
        waiver.save()
        _end(twins)
        detail = f"granted until {waiver.expires_at:%Y-%m-%d}{was}: {waiver.reason}"
        audit.record(actor, "gate.waive", str(waiver), project_id=home.pk, detail=detail)
    return waiver


def _of_guards(actor: Actor, project: Project, reference: str, path: str) -> Waiver:
    memory = get_memory(actor, reference, project.identity)
    if not (memory.binds and memory.is_true_in(project.pk)):
        raise Invalid(f"{memory.name} has no guard that binds {project}.")
    paths = clean_fields({"paths": [path]})["paths"]
    return Waiver(project=project, memory=memory, path="".join(paths))


def _require_matchable(actor: Actor, project: Project, package: str, version: str) -> None:
    if not PACKAGE.fullmatch(package):
        raise Invalid(f"{package[:80]!r} is not a package's name. Give its version separately.")
    known = ecosystems_ruling(actor, project, package)
    if not any(kind.is_same(version, version) for kind in known or ECOSYSTEMS.values()):
        raise Invalid(
            f"{version!r} is not one exact version of {package}. Give it as the lockfile has it,"
            " such as 19.0.0."
        )


def ecosystems_ruling(actor: Actor, project: Project, package: str) -> list[Ecosystem]:
    """The ecosystems in which the project's playbooks have a rule for this package name."""
    stored = Memory.objects.visible_to(actor).canon().true_in(project)
    playbooks = [parse_playbook(p.body) for p in stored.filter(type=MemoryType.PLAYBOOK)]
    ruled = {(rule.ecosystem, rule.package) for p in playbooks for rule in p.rules}
    ruled |= {(move.ecosystem, move.package) for p in playbooks for move in p.migrations}
    ruled = ruled.union(*(playbook.governed for playbook in playbooks))
    return [kind for name, kind in ECOSYSTEMS.items() if (name, kind.name(package)) in ruled]


def _in_force_like(waiver: Waiver) -> list[Waiver]:
    subject = {"project": waiver.project_id, "memory": waiver.memory_id, "path": waiver.path}
    return [
        other
        for other in Waiver.objects.in_force().filter(**subject).order_by("pk")
        if (other.package, other.version) == (waiver.package, waiver.version)
        or any(
            kind.name(other.package) == kind.name(waiver.package)
            and kind.is_same(other.version, waiver.version)
            for kind in ECOSYSTEMS.values()
        )
    ]


def _end(waivers: Sequence[Waiver]) -> None:
    Waiver.objects.filter(pk__in=[each.pk for each in waivers]).update(expires_at=timezone.now())


def revoke_waiver(*, actor: Actor, waiver_id: int) -> Waiver:
    with audit.governed_write():
        waiver = Waiver.objects.visible_to(actor).in_force().filter(pk=waiver_id).first()
        if waiver is None:
            raise NotFound(f"No waiver {waiver_id} is in force.")
        actor.require_review(waiver.project_id)
        _end(_in_force_like(waiver))
        waiver.refresh_from_db()
        audit.record(actor, "gate.waive", str(waiver), project_id=waiver.project_id, detail="ended")
    return waiver


def record_verdict(
    *, actor: Actor, project: str, commit: str, result: str, findings: Sequence[str] = ()
) -> GateRun:
    """Open to any key, so that CI needs only a read key. A stored verdict grants nothing."""
    return GateRun.objects.create(
        project=get_project(actor, project),
        commit=commit,
        result=result,
        findings=[scrub(finding, 1_000) for finding in findings],
        reported_by=actor.name,
    )
