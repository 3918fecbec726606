"""How much meaning should count beside words. Each LoCoMo turn stands in for a memory."""

from benchmarks.common import in_process
from benchmarks.locomo import conversations, rank_of, scores

with in_process():
    from memories import audit
    from memories.canon.writes import write_memory
    from memories.projects.lookups import ensure_project
    from memories.search import query, vectors
    from memories.search.sources import Filters
    from mori_core.actors import Actor

    actor, everything = Actor.console(), list(conversations())
    with audit.governed_write():
        for name, turns, _ in everything:
            for turn in turns:
                fields = {
                    "name": turn["turn"].replace(":", "-"),
                    "project": ensure_project(actor, name),
                }
                fields |= {"title": turn["text"][:60], "body": turn["text"], "tier": "canonical"}
                write_memory(actor=actor, memory=None, fields=fields)
    vectors.fill_embeddings()
    chosen = query.MEANING_WEIGHT
    for query.MEANING_WEIGHT in sorted({0, 0.25, 0.5, 1, 2, 100, chosen}):
        ranks = [
            rank_of(
                [
                    hit.id
                    for hit in query.search(
                        actor, question, project=name, filters=Filters("memory")
                    )
                ],
                {f"D{session}-{turn}" for session, turn in evidence},
            )
            for name, _, questions in everything
            for question, evidence in questions
        ]
        mark = ", in use" * (chosen == query.MEANING_WEIGHT)
        print(f"Meaning's weight {query.MEANING_WEIGHT}{mark}: {scores(ranks)}")
