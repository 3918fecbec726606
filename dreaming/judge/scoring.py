"""The chance that a sentence which someone typed to an agent will outlast its task.

Three opinions are added: a small network's, that of its words and pairs of words, and its cues'.
Without the embedding model the network is left out, and the other two are weighed anew.
"""

import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from dreaming.judge import network
from governance.review.tuning import chance
from memories.search.embeddings import embedder
from mori_common.language.cues import WEIGHTS, cues_in, spoken

BUCKETS = 2**18
_NAMES_CODE = re.compile(r"[a-z][A-Z]|\w_\w|\w\(\)")
_LOADING = 120  # Seconds to wait for the embedder, so that results are the same just after a start.


@dataclass(frozen=True)
class Setting:
    """Facts about the prompt that a sentence is in."""

    sentences: int = 1
    is_first: bool = False
    follows_an_edit: bool = False


def chances(sentences: Sequence[str], setting: Setting = Setting()) -> list[float]:
    has_network = bool(sentences) and embedder.is_ready(wait=_LOADING)
    scales = network.weights()["with_network" if has_network else "without_network"]
    found = []
    for sentence in sentences:
        by_network = _by_the_network(sentence) if has_network else None
        opinion = blend(by_network, by_its_words(sentence), sentence)
        found.append(chance(float(scales @ features(opinion, sentence, setting))))
    return found


def blend(by_network: float | None, word_odds: float, sentence: str) -> float:
    by_cues = sum(WEIGHTS.get(cue, 0) for cue in sorted(cues_in(sentence)))
    if by_network is None:
        return word_odds + 0.5 * by_cues
    return 0.6 * by_network + 0.4 * word_odds + 0.35 * by_cues


def features(opinion: float, sentence: str, setting: Setting) -> list[float]:
    """The inputs of the final logistic regression."""
    cues = cues_in(sentence)
    return [
        1,
        opinion,
        "question" in cues,
        bool(cues & {"unsure", "for now"}),
        "obligation" in cues,
        bool(_NAMES_CODE.search(sentence)),
        math.log(setting.sentences),
        setting.is_first and setting.sentences > 2,  # It describes the task.
        setting.follows_an_edit,
    ]


def by_its_words(sentence: str) -> float:
    buckets = buckets_of(sentence)
    return float(network.weights()["words"][buckets].sum(dtype=np.float32) / len(buckets) ** 0.5)


def buckets_of(sentence: str) -> list[int]:
    words = ["^", *re.findall(r"\w+|[?!,:]", spoken(sentence)), "$"]
    grams = {*words, *map(" ".join, pairwise(words))}
    return sorted(zlib.crc32(gram.encode()) % BUCKETS for gram in grams)


@lru_cache(2_000)
def _by_the_network(sentence: str) -> float:
    return network.log_odds(embedder.lower_half(sentence))
