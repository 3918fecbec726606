"""Memories, as search sees them."""

from collections.abc import Iterable

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from memories.models import Memory, Tier
from memories.models.memory import MemoryQuerySet
from memories.search import audiences, index
from memories.search.audiences import Audiences
from memories.search.ranking import Match
from memories.search.sources import Filters, Hit, Source
from mori_core.actors import Actor


def index_memory(memory: Memory) -> None:
    if not memory.is_current:
        index.remove("memory", [memory.pk])
        return
    # Repetition is the weight: a word in the title or a cited path counts for more.
    cited = [*memory.anchors, *memory.paths, *memory.tags]
    parts = [memory.name, *[memory.title, *cited] * 2, memory.description, memory.body]
    lasting = memory.tier != Tier.EPHEMERAL
    audience = memory.tier if lasting else audiences.owner(memory.owner_id)
    texts = [" ".join(parts)]
    index.replace("memory", memory.pk, memory.project_id, texts, embed=lasting, audience=audience)


def filter_memories(memories: MemoryQuerySet, filters: Filters) -> MemoryQuerySet:
    """Session summaries repeat what was said, unreviewed, so they appear only when asked for."""
    memories = memories.filter(Q(tier=filters.tier) if filters.tier else ~Q(tier=Tier.EPHEMERAL))
    if filters.type:
        memories = memories.filter(type=filters.type)
    if filters.tag:
        memories = memories.tagged(filters.tag)
    if filters.client:
        clients = memories.alias(clients=Cast("provenance__clients", TextField()))
        memories = clients.filter(clients__contains=f'"{filters.client}"')
    if filters.person:
        named = Q(owner__username__iexact=filters.person)
        memories = memories.filter(named | Q(provenance__person__iexact=filters.person))
    if filters.until:
        memories = memories.filter(updated_at__lt=filters.until)
    return memories.filter(updated_at__gte=filters.since) if filters.since else memories


class MemorySource(Source):
    kind = "memory"

    def audiences(self, actor: Actor, scopes: list[int], filters: Filters) -> Audiences:
        if filters.tier == Tier.EPHEMERAL:
            return audiences.of_private_work(actor, scopes)
        return Audiences([filters.tier] if filters.tier else [Tier.CANONICAL, Tier.WORKING])

    def hits(self, actor: Actor, matches: list[Match], filters: Filters) -> list[Hit]:
        memories = Memory.objects.visible_to(actor).filter(pk__in=[m.object_id for m in matches])
        columns = ("pk", "name", "title", "project__identity", "updated_at", "tier", "type")
        rows = filter_memories(memories, filters).values_list(*columns)
        return [
            Hit(
                self.kind,
                pk,
                name,
                title,
                project or "",
                f"/memories/{pk}",
                at,
                tier=tier,
                type=type_,
            )
            for pk, name, title, project, at, tier, type_ in rows
        ]

    def add_texts(self, hits: list[Hit], matches: dict[int, Match]) -> None:
        memories = Memory.objects.filter(pk__in=[hit.object_id for hit in hits])
        texts = {pk: f"{b}\n{d}" for pk, b, d in memories.values_list("pk", "body", "description")}
        for hit in hits:
            hit.text = texts.get(hit.object_id, "")

    def object_ids(self) -> Iterable[int]:
        return Memory.objects.current().values_list("pk", flat=True)

    def reindex(self, object_id: int) -> None:
        if memory := Memory.objects.select_for_update().filter(pk=object_id).first():
            index_memory(memory)
        else:
            index.remove(self.kind, [object_id])

    def indexed_as(self, row: object) -> int | None:
        return row.pk if isinstance(row, Memory) else None

    def meaning_of(self, object_id: int) -> str:
        memory = Memory.objects.filter(pk=object_id).first()
        return meaning(memory.title, memory.body) if memory else ""


def meaning(title: str, body: str) -> str:
    return body if title.rstrip("….").lower() in body.lower() else f"{title}. {body}"
