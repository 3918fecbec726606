"""Trusting publishers, and installing a pack as proposals for review."""

import re
from typing import cast

from django.db.models import Q
from packaging.version import Version

from governance.gate.packs.files import signer_of
from governance.models import InstalledPack, Proposal, Publisher
from governance.review.importing import propose_content
from governance.review.proposals import Ask, propose, withdraw
from memories import audit
from memories.canon.content import Content
from memories.models import Memory, MemoryType, Project, Tier
from memories.models.provenance import Provenance
from mori_common.types import Json
from mori_core.actors import Actor
from mori_core.errors import Conflict, Forbidden, Invalid

SOURCE = "pack"


def save_publisher(*, actor: Actor, name: str, public_key: str, trusted: bool = True) -> Publisher:
    actor.require_admin()
    public_key = public_key.strip().lower()
    if not re.fullmatch(r"[\w-]{1,50}", name, re.ASCII) or not re.fullmatch(
        r"[0-9a-f]{64}", public_key
    ):
        raise Invalid(
            "A publisher has a name of letters, digits and hyphens, and a key of 64 hex digits."
        )
    with audit.governed_write():
        if other := Publisher.objects.filter(public_key=public_key).exclude(name=name).first():
            raise Conflict(f"That key is {other}'s.")
        terms = {"public_key": public_key, "trusted": trusted}
        before = Publisher.objects.filter(name=name).values(*terms).first()
        publisher = Publisher.objects.update_or_create(name=name, defaults=terms)[0]
        detail = f"{'trusted' if trusted else 'not trusted'}: {public_key}"
        if before and (changes := audit.changes(before, terms)):
            detail += audit.CHANGES + changes
        audit.record(actor, "publisher.change", name, detail=detail)
    return publisher


def publisher_of(pack: Json) -> Publisher:
    key = signer_of(pack)
    if publisher := Publisher.objects.filter(public_key=key, trusted=True).first():
        return publisher
    raise Forbidden(
        f"The pack's signer is not a trusted publisher. If you have checked that {key} is their "
        "key: mori pack trust NAME KEY"
    )


def install_pack(*, actor: Actor, pack: Json, project: Project | None) -> tuple[str, int]:
    """Proposes what differs. Returns the name of its group at the desk, and the group's size."""
    actor.require_admin()
    with audit.governed_write(), audit.batch():
        publisher = publisher_of(pack)
        installed = InstalledPack.objects.get_or_create(
            publisher=publisher, name=pack["name"], project=project, defaults={"version": "0"}
        )[0]
        if Version(pack["version"]) < Version(installed.version):
            raise Conflict(
                f"This is {pack['version']}, older than {installed}, which was installed."
            )
        group = f"{publisher}/{pack['name']}"
        loader = Actor.console(f"pack {group} {pack['version']}")
        made = [_propose(loader, group, project, cast(Content, item)) for item in pack["items"]]
        names = [item["name"] for item in pack["items"]]
        here = Q(project=project) | Q(project=None)
        dropped = Memory.objects.current().filter(here, provenance__pack=group)
        for memory in dropped.filter(name__in=set(installed.items) - set(names)):
            removal = Ask(
                memory.project,
                {},
                memory,
                Proposal.Operation.DELETE,
                provenance={"pack": group},
                source=SOURCE,
            )
            made.append(propose(actor=loader, ask=removal))
        waiting = [proposal.pk for proposal in made if proposal and proposal.is_pending]
        older = Proposal.objects.pending().filter(
            Q(project=project) | Q(project=None, name__in=[*installed.items, *names]),
            provenance__pack=group,
        )
        for outdated in older.exclude(pk__in=waiting):
            withdraw(actor=loader, proposal=outdated, status=Proposal.Status.REPLACED)
        # Every name that it has had, so that a removal is proposed until it is decided.
        installed.version, installed.items = pack["version"], sorted({*installed.items, *names})
        installed.save()
    return group, len(waiting)


def _propose(loader: Actor, group: str, project: Project | None, item: Content) -> Proposal | None:
    home = None if item["type"] == MemoryType.SKILL else project  # A skill is machine-wide.
    provenance: Provenance = {"pack": group, "protected": True}
    content: Content = {"guards": [], **item, "tier": Tier.CANONICAL}
    ask = Ask(home, content, provenance=provenance, source=SOURCE)
    return propose_content(loader, ask)
