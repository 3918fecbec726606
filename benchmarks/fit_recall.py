"""Prints the weights of `mori_common.language.relevance`, fitted on prompts not held out."""

import numpy as np

from benchmarks.common import in_process
from benchmarks.needs import MORE_LABELS, read_cases, read_memories
from benchmarks.sessions import sessions_or_exit

FINE = 0.25  # What a memory that is only `fine` counts for, against one that is needed.


def logistic(rows, names, digits=1):
    """By Newton's method, with a light penalty."""
    x = np.array([[1, *(signals[name] for name in names)] for signals, _, _ in rows])
    y, weight = (np.array([row[column] for row in rows], float) for column in (1, 2))
    fitted, penalty = np.zeros(x.shape[1]), np.diag(x.var(axis=0))
    for _ in range(25):
        chance = 1 / (1 + np.exp(-x @ fitted))
        curvature = (x * (weight * chance * (1 - chance))[:, None]).T @ x + penalty
        fitted -= np.linalg.solve(curvature, x.T @ (weight * (chance - y)) + penalty @ fitted)
    return dict(zip(("base", *names), fitted.round(digits).tolist(), strict=True))


def main():
    from briefs.recall.catalogue import catalogue_for
    from briefs.recall.scoring import Query, weigh
    from memories.canon.writes import write_memory
    from memories.projects.lookups import ensure_project
    from memories.search.vectors import fill_embeddings
    from mori_common.language.voices import request_in
    from mori_core.actors import Actor

    actor, rows = Actor.console(), []
    project = ensure_project(actor, "fitting")
    for memory in read_memories():
        write_memory(actor=actor, memory=None, fields={**memory, "project": project})
    fill_embeddings()
    catalogue = catalogue_for(actor, project)
    cases = [case for case in (*read_cases(), *read_cases(MORE_LABELS)) if not case.is_held_out]
    for case in cases:
        query = Query(request_in(case.prompt), request_in(case.previous))
        for row, signals in weigh(catalogue, query)[1].items():
            name = catalogue.entries[row]["name"]
            if not catalogue.placements[row].pinned and "meaning" in signals:
                rows.append((signals, name in case.needed | case.fine, FINE ** (name in case.fine)))
    print(f"On {len(cases)} prompts:")
    print("WITH_MEANING =", logistic(rows, ["share", "lead", "title", "meaning"]))
    print("WORDS_ONLY =", logistic(rows, ["share", "lead", "title"]))


if __name__ == "__main__":
    sessions_or_exit()
    with in_process():
        main()
