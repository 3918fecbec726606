"""The server's half of the gate: approved playbooks, waivers and verdicts."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance.models import GateRun, Waiver
from memories import audit
from memories.models import Memory, MemoryType
from memories.projects import get_project
from mori.core.actors import Actor
from mori.core.errors import Forbidden, Invalid, NotFound
from mori_client.common.redaction import scrub

MAX_WAIVER_DAYS = 365


def policy_of(actor: Actor, reference: str) -> dict[str, Any]:
    """An unknown project is an error: a misspelt name must not pass for having no rules."""
    project = get_project(actor, reference)
    approved = Memory.objects.canon().true_in(project).filter(type=MemoryType.PLAYBOOK)
    if approved.count() > approved.visible_to(actor).count():  # Or the gate would pass without it.
        raise Forbidden(f"A group of {project} has a playbook that {actor.name} may not read.")
    playbooks = [
        {"name": p.name, "version": p.version, "approver": p.changed_by, "body": p.body}
        for p in approved.order_by("name")
    ]
    waivers = list(map(describe_waiver, Waiver.objects.in_force().filter(project=project)))
    return {"project": project.identity, "playbooks": playbooks, "waivers": waivers}


def describe_waiver(waiver: Waiver) -> dict[str, Any]:
    names = ("id", "package", "version", "reason", "granted_by", "expires_at")
    return {name: getattr(waiver, name) for name in names}


def grant_waiver(
    *, actor: Actor, project: str, package: str, version: str, reason: str, days: int
) -> Waiver:
    home = get_project(actor, project)
    actor.require_review(home.pk)
    if not (0 < len(package) <= 214 and 0 < len(version) <= 100 and reason.strip()):
        raise Invalid("A waiver needs a package, one version of it, and a reason.")
    if not 0 < days <= MAX_WAIVER_DAYS:
        raise Invalid(f"A waiver lasts from 1 to {MAX_WAIVER_DAYS} days.")
    with audit.governed_write():
        waiver = Waiver.objects.create(
            project=home,
            package=package,
            version=version,
            reason=scrub(reason, 500),
            granted_by=actor.name,
            expires_at=timezone.now() + timedelta(days=days),
        )
        detail = f"granted until {waiver.expires_at:%Y-%m-%d}: {waiver.reason}"
        audit.record(actor, "gate.waive", str(waiver), project_id=home.pk, detail=detail)
    return waiver


def revoke_waiver(*, actor: Actor, waiver_id: int) -> Waiver:
    with audit.governed_write():
        waiver = Waiver.objects.visible_to(actor).in_force().filter(pk=waiver_id).first()
        if waiver is None:
            raise NotFound(f"No waiver {waiver_id} is in force.")
        actor.require_review(waiver.project_id)
        waiver.expires_at = timezone.now()
        waiver.save()
        audit.record(actor, "gate.waive", str(waiver), project_id=waiver.project_id, detail="ended")
    return waiver


def record_verdict(
    *, actor: Actor, project: str, commit: str, result: str, findings: Sequence[str] = ()
) -> GateRun:
    """Any key may, so that CI needs no more than a read key. A verdict grants nothing."""
    return GateRun.objects.create(
        project=get_project(actor, project),
        commit=commit,
        result=result,
        findings=[scrub(finding, 1_000) for finding in findings],
        reported_by=actor.name,
    )
