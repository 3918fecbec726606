"""Routes about the server as a whole."""

from datetime import datetime

from django.db.models import Max, Prefetch
from rest_framework.request import Request
from rest_framework.response import Response

from dreaming.own_agent.offers import AgentUse
from dreaming.status import dream_status
from governance.access import joining, team_remotes
from governance.access.keys import lapse_warning, sha256
from handoffs.actions import current_handoffs
from handoffs.offering import undelivered
from ingest.models import Session
from memories import audit
from memories.models import AuditEntry, AuditHead, Project
from memories.search.embeddings import embedder
from mori_common import VERSION
from mori_common.identity import respelled
from mori_core.api import Route, documented
from mori_core.serializers import InProject, shape


class WhoAmI(Route):
    @documented(shape("Caller", key=str, role=str, user=str, version=str, store=str))
    def get(self, request: Request) -> Response:
        """The key that you are using. `store` stays the same wherever this store is moved."""
        actor, first_entry = self.actor, AuditEntry.objects.order_by("pk").values_list("hash")
        caller = {"key": actor.name, "role": actor.role, "user": actor.user_name}
        store = sha256(repr(first_entry.first()))[:16]
        return Response({**caller, "version": VERSION, "store": store})


class ProjectList(Route):
    row = shape(
        "Project", name=str, identity=str, access=str, aliases=[str], is_group=bool, groups=[str]
    )

    @documented(shape("Projects", projects=[row]))
    def get(self, request: Request) -> Response:
        """The projects that you may see. An alias is an old name, or that of one merged in."""
        groups = Prefetch("groups", Project.objects.readable_by(self.actor))
        projects = Project.objects.visible_to(self.actor).prefetch_related("aliases", groups)
        rows = [
            {
                "name": project.name,
                "identity": project.identity,
                "access": project.access,
                "is_group": project.is_group,
                "groups": [group.name for group in project.groups.all()],
                "aliases": [n for old in project.aliases.all() for n in (old.name, old.identity)],
            }
            for project in projects
        ]
        return Response({"projects": rows})


class CapturedProjects(Route):
    @documented(shape("Captured", is_shared=bool, remotes=[str], projects=[str]))
    def get(self, request: Request) -> Response:
        """What a client may capture without asking its user. The client names no repository."""
        open_to_them = Project.objects.filter(self.actor.sees(""), needs_consent=False)
        names = open_to_them.values_list("identity", "name", "merged_into__needs_consent")
        projects = {respelled(n) for *both, is_personal in names if not is_personal for n in both}
        shared = {"is_shared": team_remotes.has_several_people(), "remotes": team_remotes.remotes()}
        return Response({**shared, "projects": sorted(projects)})


class JoinProject(Route):
    @documented(shape("Asked", detail=str), body=InProject)
    def post(self, request: Request) -> Response:
        """Ask to become a member of a closed project."""
        reference = InProject.read(self.body)["project"]
        return Response({"detail": joining.ask_to_join(actor=self.actor, reference=reference)})


class Status(Route):
    @documented(
        shape(
            "Status",
            last_event_at=(datetime, None),
            dream=shape(
                "DreamStatus",
                distiller=str,
                backlog=int,
                set_aside=int,
                last_run_at=(datetime, None),
                last_error=str,
                agents=[AgentUse],
            ),
            search=str,
            key_warning=str,
            undelivered_handoffs=[shape("Undelivered", id=str, project=str, status=str)],
        )
    )
    def get(self, request: Request) -> Response:
        """Whether capture, dreams, search and handoffs are working for you."""
        own = Session.objects.filter(self.actor.sees(), owner=self.actor.user_id, event_count__gt=0)
        lost = undelivered(current_handoffs(self.actor).meant_for(self.actor.user_id))[:20]
        return Response(
            {
                "last_event_at": own.aggregate(latest=Max("received_at"))["latest"],
                "dream": dream_status(self.actor),
                "search": embedder.status(),
                "key_warning": lapse_warning(self.actor.user_id),
                "undelivered_handoffs": [
                    {"id": h.code, "project": h.project.name, "status": h.status} for h in lost
                ],
            }
        )


class Smoke(Route):
    @documented(shape("Smoke", status=str, checks=dict[str, str]))
    def get(self, request: Request) -> Response:
        """Whether the store can be read and written, and dreams work. It leaves no trace."""
        with audit.governed_write() as head:
            AuditHead.objects.filter(pk=head.pk).update(number=head.number)
        failing = bool(dream_status(self.actor).last_error)
        checks = dict.fromkeys(("auth", "db_read", "db_write"), "ok")
        checks["dream_watermark"] = "failed" if failing else "ok"
        return Response({"status": "degraded" if failing else "ok", "checks": checks})
