"""What a repository's documents would put in the queue: `python -m benchmarks.manuals CLONE...`."""

import sys
from collections import Counter
from pathlib import Path

from benchmarks.common import in_process

with in_process():
    from ingest.documents.uploads import Terms, preview_ingestion
    from memories.projects.lookups import project_to_be
    from mori_core.actors import Actor

    actor = Actor.console()
    for clone in map(Path, sys.argv[1:]):
        pages = (p for p in sorted(clone.rglob("*")) if p.suffix in (".md", ".mdc", ".rst"))
        files = [(p.relative_to(clone).as_posix(), p.read_bytes()) for p in pages if p.is_file()]
        project = project_to_be(actor, clone.name)
        report = preview_ingestion(actor=actor, project=project, files=files, terms=Terms())
        ranked = Counter(proposal["ranked"] for proposal in report["proposals"])
        print(
            f"{clone.name}: {len(files)} pages give {ranked[False]} rules and decisions,"
            f" {ranked[True]} other proposals and {report['leads']} leads"
        )
        for proposal in (each for each in report["proposals"] if each["ranked"]):
            print(f"  {proposal['source']}: {proposal['body'][:200]}")
