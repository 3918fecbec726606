"""How much a sentence reads like a written rule: a logistic model over its cues and meaning.

`python -m benchmarks.distiller --fit` makes `weights.json`.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from memories.search.embeddings import Vectors, embedder
from mori_common.language.cues import WEIGHTS, cue_score, cues_in

THRESHOLD = 0.5
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


def features(sentences: Sequence[str]) -> Vectors:
    """A row for each: 1, its cues, then its embedding."""
    cues = [[1, *(cue in found for cue in WEIGHTS)] for found in map(cues_in, sentences)]
    return np.hstack([np.array(cues, dtype=np.float32), embedder.embed(sentences)])


@cache
def _corrections() -> Vectors:
    named = json.loads(WEIGHTS_FILE.read_text())
    cues = (named.get(cue, 0) for cue in WEIGHTS)
    return np.array([named["bias"], *cues, *named["meaning"]], dtype=np.float32)


def judge(sentences: Sequence[str]) -> list[float]:
    """The cues' own score, corrected by meaning where the embedding model is there."""
    odds = np.array([cue_score(sentence) for sentence in sentences])
    if sentences and embedder.is_ready(wait=5):
        odds += features(sentences) @ _corrections()
    return [float(chance) for chance in 1 / (1 + np.exp(-odds))]
