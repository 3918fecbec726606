"""One project's brief and search, as other projects take the store from 10,000 to 100,000."""

from functools import partial

import numpy as np

from benchmarks.common import DATABASE, VOCABULARY, in_process, median_seconds, words

PER_PROJECT = 500

with in_process():
    from django.db import transaction

    from briefs.brief.composing import brief_on_request
    from memories.models import Embedding, IndexedItem, Memory
    from memories.models.write_protection import unlocked
    from memories.projects.lookups import ensure_project
    from memories.search.backends import partition
    from memories.search.memory_source import index_memory
    from memories.search.query import search
    from mori_core.actors import Actor
    from tests.support.people import Person

    def fill(number):
        """In bulk, with random vectors: the store's size is what is being varied."""
        project = ensure_project(Actor.console(), f"project-{number}")
        same = {"project": project, "tier": "canonical", "version": 1}
        rows = [
            Memory(name=f"m{n}", title=words(50), body=words(300), **same)
            for n in range(PER_PROJECT)
        ]
        with transaction.atomic(), unlocked(Memory):
            for memory in Memory.objects.bulk_create(rows):
                index_memory(memory)
            items = IndexedItem.objects.filter(kind="memory", scope=project.pk)
            noise = np.random.default_rng(number).normal(size=(PER_PROJECT, 384)).astype("f4") / 20
            Embedding.objects.bulk_create(
                Embedding(
                    item=item, partition=partition("memory", project.pk), vector=vector.tobytes()
                )
                for item, vector in zip(items, noise, strict=True)
            )

    actor, question, times = Person("alice").actor, " ".join(VOCABULARY[5:500:100]), []
    for start, end in ((0, 10_000), (10_000, 100_000)):
        for number in range(start // PER_PROJECT, end // PER_PROJECT):
            fill(number)
        brief = partial(brief_on_request, actor, "project-0")
        found = partial(search, actor, question, project="project-0")
        times.append([median_seconds(brief), median_seconds(found)])
    for name, small, large in zip(("brief", "search"), *times, strict=True):
        growth = f"{large / small:.2f}x ({small * 1e3:.1f} to {large * 1e3:.1f} ms)"
        print(f"10,000 to 100,000 memories on {DATABASE}, {name}: {growth}")
