from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from governance.curation import editing
from memories.admin import MemoryAdmin
from memories.canon import lifecycle
from memories.models import Memory
from mori_core.actors import Actor
from mori_core.errors import Conflict

admin.site.unregister(Memory)


@admin.register(Memory)
class GovernedMemoryAdmin(MemoryAdmin):
    actions = ("protect", "unprotect", "delete", "restore")

    @admin.action(description="Protect the selected memories")
    def protect(self, request: HttpRequest, memories: QuerySet[Memory], on: bool = True) -> None:
        def change(actor: Actor, memory: Memory) -> str:
            lifecycle.protect(actor=actor, memory=memory, protected=on)
            return "protected." if on else "no longer protected."

        self.apply_to_each(request, memories, change)

    @admin.action(description="Unprotect the selected memories")
    def unprotect(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self.protect(request, memories, on=False)

    @admin.action(description="Delete the selected memories, or propose to")
    def delete(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        def change(actor: Actor, memory: Memory) -> str:
            if memory.deleted_at:
                raise Conflict("It is deleted already.")
            outcome = editing.delete(actor=actor, memory=memory)
            return outcome.detail if outcome.proposal else "deleted. It can be restored."

        self.apply_to_each(request, memories, change)

    @admin.action(description="Restore the selected memories")
    def restore(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        def change(actor: Actor, memory: Memory) -> str:
            if not memory.deleted_at:
                raise Conflict("It is not deleted.")
            return f"restored as {editing.restore(actor=actor, memory=memory).name}."

        self.apply_to_each(request, memories, change)
