"""The judge of written prose, which reads documents: how many rules it keeps, and how much else.

Its sentences are model-written and model-labelled. A third, chosen by hash, is never fitted on.
Real sessions are measured by `benchmarks.dreams`.
"""

import hashlib
import json
import os
import sys
from pathlib import Path

import django
import numpy as np

PROMPTS = Path(__file__).with_name("prompts")
CUE_PENALTY, MEANING_PENALTY = 0.5, 0.15  # Chosen by cross-validation on the other two thirds.


def prompts(*, held_out):
    return [
        (line, label == "keep")
        for label in ("keep", "skip")
        for line in (PROMPTS / f"{label}.txt").read_text().splitlines()
        if (hashlib.sha256(line.encode()).digest()[0] % 3 == 0) == held_out
    ]


def kept_shares(examples):
    """Of those labelled keep, and of those labelled skip."""
    from dreaming.distillers.local.prose import statements
    from dreaming.findings import Segment

    def is_kept(text):
        return bool(statements(Segment("document", text, "", ""), [], ""))

    return [np.mean([is_kept(t) for t, keep in examples if keep == side]) for side in (True, False)]


def fit():
    """Newton's method, with the hand-set cue weights as the starting point and the prior."""
    from dreaming.distillers.local import prose_judge
    from mori_common.language import cues
    from mori_common.language.sentences import sentences

    rows = [
        (sentence, keep)
        for text, keep in prompts(held_out=False)
        for sentence in ([max(sentences(text), key=cues.cue_score)] if keep else sentences(text))
    ]
    texts, labels = zip(*rows, strict=True)
    x, prior = prose_judge.features(texts), np.array(list(map(cues.cue_score, texts)))
    penalty = np.full(x.shape[1], MEANING_PENALTY)
    penalty[: len(cues.WEIGHTS) + 1] = CUE_PENALTY
    weights = np.zeros(x.shape[1])
    for _ in range(200):
        chance = 1 / (1 + np.exp(-(prior + x @ weights)))
        curvature = (x.T * (chance * (1 - chance))) @ x + np.diag(penalty)
        weights -= np.linalg.solve(curvature, x.T @ (chance - labels) + penalty * weights) / 4
    names, values = ["bias", *cues.WEIGHTS], weights.round(3).tolist()
    named = {**dict(zip(names, values, strict=False)), "meaning": values[len(names) :]}
    prose_judge.WEIGHTS_FILE.write_text(json.dumps(named) + "\n")


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.conf import settings

    from memories.search.embeddings import embedder

    for settings.MORI_EMBEDDINGS in (True, False):
        if embedder.is_ready(wait=300) and "--fit" in sys.argv:
            fit()
        for name, examples in (
            ("fitted on", prompts(held_out=False)),
            ("held out", prompts(held_out=True)),
        ):
            keep, skip = kept_shares(examples)
            figures = f"keeps {keep:.0%} of keep and {skip:.0%} of skip"
            print(f"Prose judge, {len(examples)} prompts {name}: {figures} ({embedder.status()})")


if __name__ == "__main__":
    main()
