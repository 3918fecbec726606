"""Reading, saving and curating memories."""

from typing import cast

from rest_framework.request import Request
from rest_framework.response import Response

from governance.access.idempotency import once
from governance.curation import editing, flags
from governance.curation.serializers import (
    Deletion,
    Feedback,
    FlagDecision,
    FlagRow,
    MemoryDetail,
    MemoryInput,
    Noted,
    Pinning,
    Protection,
    Rollback,
    Succession,
)
from governance.models import Flag
from governance.review.proposals import Outcome
from governance.review.saving import save_memory
from governance.review.serializers import Saved, describe
from memories.canon import lifecycle
from memories.canon.content import Content
from memories.canon.listing import MAX_MATCHES, browse
from memories.canon.lookups import get_memory, versions_of
from memories.models import Memory, Use
from memories.serializers import MemoryQuery, MemorySummary, Version
from memories.usage import counting
from mori_core.api import Route, documented
from mori_core.paging import one_page
from mori_core.serializers import InProject, shape


class MemoryList(Route):
    @documented(
        shape("Memories", memories=[MemorySummary], count=int, more=bool),
        query=MemoryQuery,
        operation_id="memories_list",
    )
    def get(self, request: Request) -> Response:
        """List memories, newest first; with `query`, best first."""
        given = MemoryQuery.read(request.query_params)
        filters, start = MemoryQuery.as_filters(given), given["offset"]
        found = browse(self.actor, given["query"], given["project"], filters)
        memories, more = one_page(found, given["limit"], start)
        more |= bool(given["query"]) and start + len(memories) == MAX_MATCHES
        return Response({"memories": memories, "count": len(memories), "more": more})

    @documented(dict.fromkeys((200, 201, 202), Saved), body=MemoryInput)
    def post(self, request: Request) -> Response:
        """Create or update a memory. What is beyond the key's authority becomes a proposal."""
        self.actor.require_write()
        given = MemoryInput.read(self.body)
        content = cast(
            Content, {key: given[key] for key in Content.__annotations__ if key in given}
        )

        def save() -> Response:
            outcome = save_memory(
                actor=self.actor,
                content=content,
                project=given["project"],
                scope=given.get("scope", ""),
                evidence=given.get("evidence"),
                provenance={"clients": given.get("origin_clients", [])},
                expected_version=given.get("expected_version"),
            )
            return describe(outcome)

        return once(self.actor, request, save)


class MemoryRoute(Route):
    def memory(self, request: Request, name: str, *, deleted: bool = False) -> Memory:
        given = self.body if "project" in self.body else request.query_params
        return get_memory(self.actor, name, InProject.read(given)["project"], deleted=deleted)


class OneMemory(MemoryRoute):
    @documented(MemoryDetail, query=InProject)
    def get(self, request: Request, name: str) -> Response:
        """Read a memory. A name that fits several is a 409 that lists their projects."""
        memory = self.memory(request, name)
        counting.note_use([memory.pk], Use.OPENED, memory.project_id)
        return Response(memory)

    @documented(dict.fromkeys((200, 202), Saved), query=Deletion)
    def delete(self, request: Request, name: str) -> Response:
        """Delete a memory so that it can be restored, or propose to. `hard` erases it."""
        self.actor.require_write()
        memory = self.memory(request, name)
        if Deletion.read(request.query_params)["hard"]:
            lifecycle.erase(actor=self.actor, memory=memory)
            return describe(
                Outcome("erased", "It is gone, with its versions.", memory), "hard_deleted"
            )
        return describe(editing.delete(actor=self.actor, memory=memory), "soft_deleted")


class History(MemoryRoute):
    @documented(shape("History", name=str, versions=[Version]), query=InProject)
    def get(self, request: Request, name: str) -> Response:
        """A memory's latest 200 versions, newest first."""
        memory = self.memory(request, name)
        versions = versions_of(self.actor, memory)[:200]
        return Response({"name": memory.name, "versions": versions})


class RollBack(MemoryRoute):
    @documented(dict.fromkeys((200, 202), Saved), body=Rollback)
    def post(self, request: Request, name: str) -> Response:
        """Bring an earlier version back as a new one, or propose to."""
        version, memory = Rollback.read(self.body)["version"], self.memory(request, name)
        return describe(editing.roll_back(actor=self.actor, memory=memory, version=version))


class Restore(MemoryRoute):
    @documented(Saved, body=InProject)
    def post(self, request: Request, name: str) -> Response:
        """Restore a deleted memory, under a new name if its own has been taken."""
        self.actor.require_write()
        memory = editing.restore(actor=self.actor, memory=self.memory(request, name, deleted=True))
        return describe(Outcome("restored", f"Restored as {memory.name}.", memory))


class Protect(MemoryRoute):
    @documented(Saved, body=Protection)
    def post(self, request: Request, name: str) -> Response:
        """Make every change to a memory need review, or lift that."""
        protected = Protection.read(self.body)["protected"]
        memory = lifecycle.protect(
            actor=self.actor, memory=self.memory(request, name), protected=protected
        )
        status = "protected" if protected else "unprotected"
        return describe(Outcome(status, f"{memory.name} is {status}.", memory))


class Pin(MemoryRoute):
    @documented(Saved, body=Pinning)
    def post(self, request: Request, name: str) -> Response:
        """Put a memory in every brief, or lift that. Past the budget for pins, it is a 409."""
        pinned = Pinning.read(self.body)["pinned"]
        memory = lifecycle.pin(actor=self.actor, memory=self.memory(request, name), pinned=pinned)
        status = "pinned" if pinned else "unpinned"
        return describe(Outcome(status, f"{memory.name} is {status}.", memory))


class Supersede(MemoryRoute):
    @documented(Saved, body=Succession)
    def post(self, request: Request, name: str) -> Response:
        """Retire a memory in favour of the one named `by`."""
        by, memory = Succession.read(self.body)["by"], self.memory(request, name)
        successor = get_memory(self.actor, by, memory.project.identity if memory.project else "")
        memory = lifecycle.supersede(actor=self.actor, memory=memory, successor=successor)
        return describe(Outcome("superseded", f"{successor.name} takes its place.", memory))


class Unsupersede(MemoryRoute):
    @documented(Saved, body=Noted)
    def post(self, request: Request, name: str) -> Response:
        """Make a superseded memory current again."""
        note, before = Noted.read(self.body)["note"], self.memory(request, name)
        memory = lifecycle.unsupersede(actor=self.actor, memory=before, note=note)
        status = "unsuperseded" if before.superseded_by_id else "noop"
        return describe(Outcome(status, f"{memory.name} is current.", memory))


class GiveFeedback(MemoryRoute):
    @documented(Saved, body=Feedback)
    def post(self, request: Request, name: str) -> Response:
        """Report a memory as helpful, stale or wrong. The last two send it to review."""
        given, memory = Feedback.read(self.body), self.memory(request, name)
        flags.give_feedback(
            actor=self.actor, memory=memory, signal=given["signal"], reason=given["reason"]
        )
        return describe(Outcome("noted", f"Noted as {given['signal']}.", memory))


class DecideFlag(Route):
    @documented(shape("FlagDecided", status=str, queue_id=int, detail=str), body=FlagDecision)
    def post(self, request: Request, queue_id: int) -> Response:
        """Retire a flagged memory (`apply`), or keep it (`dismiss`)."""
        flag = flags.decide_flag(actor=self.actor, flag_id=queue_id, **FlagDecision.read(self.body))
        detail = f"{flag.memory.name} is {'kept' if flag.dismissed else 'retired'}."
        return Response({"status": "decided", "queue_id": queue_id, "detail": detail})


class FlagList(Route):
    @documented(shape("Flags", count=int, more=bool, items=[FlagRow]))
    def get(self, request: Request) -> Response:
        """Stale, orphaned and contradicted memories."""
        self.actor.require_reviewer()
        flags = Flag.objects.to_review_by(self.actor).select_related("memory__project")
        items, more = one_page(flags.order_by("pk"), 500)
        return Response({"count": len(items), "more": more, "items": items})
