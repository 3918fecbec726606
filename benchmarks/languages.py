"""Recall and the dream, with no model, on the same model-written samples in seven languages.

The rules and weights were chosen on `shop`. `clinic`, the default, was not read.
"""

import argparse
from pathlib import Path

from benchmarks.common import in_process
from benchmarks.sessions import read_rows

LANGUAGES = ("en", "zh", "ja", "ru", "de", "pt", "es")
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("samples", nargs="?", default="clinic", choices=("clinic", "shop"))
parser.add_argument("--words", action="store_true", help="with no embeddings")
options = parser.parse_args()
rows = read_rows(Path(__file__).with_name("prompts") / f"languages-{options.samples}.jsonl")

with in_process():
    from django.conf import settings

    from memories.search.embeddings import multilingual_embedder
    from memories.search.vectors import fill_embeddings
    from tests.support.people import Person
    from tests.support.server import event

    assert options.words or multilingual_embedder.is_ready(wait=600)
    settings.MORI_EMBEDDINGS = not options.words
    rita = Person("rita", "dreamer")

    def samples(language, kind):
        return [row for row in rows if (row["language"], row["kind"]) == (language, kind)]

    def is_proposed(text, project):
        rita.capture(event("ls", "tool", project, project=project))
        rita.say(text, project, project)
        return bool(rita.pending(project=project))

    print("Language | needed memory arrives | unwanted | rules proposed | passing remarks proposed")
    for language in LANGUAGES:
        project = f"example.com/{options.samples}/{language}"
        for memory in samples(language, "memory"):
            rita.canon(memory["id"], memory["body"], project, title=memory["title"])
        fill_embeddings(wait=True)
        prompts, arrived, unwanted = samples(language, "prompt"), 0, 0
        for prompt in prompts:
            answer = rita.post("/api/recall", {"project": project, "text": prompt["text"]})
            names = {memory["name"] for memory in answer["memories"]}
            arrived += prompt["needs"] in names
            unwanted += len(names - {prompt["needs"]})
        figures = [f"{arrived} of {sum(bool(prompt['needs']) for prompt in prompts)}"]
        figures.append(f"{unwanted} in {len(prompts)} prompts")
        for kind in ("rule", "passing"):
            said = samples(language, kind)
            found = sum(is_proposed(s["text"], f"{project}-{kind}-{n}") for n, s in enumerate(said))
            figures.append(f"{found} of {len(said)}")
        print(" | ".join([language, *figures]))
