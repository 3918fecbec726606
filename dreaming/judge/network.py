"""Two layers of the embedding model, tuned to tell a lasting sentence from a passing one.

They take the place of that model's upper half, so only they need to be shipped.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")  # `python -m benchmarks.fit` makes it.
LAYERS, HEADS = 2, 12


@cache
def weights() -> Mapping[str, Array]:
    """Large matrices are quantised to bytes, with a scale for each row, also in memory."""
    with np.load(WEIGHTS_FILE) as stored:
        return dict(stored)


def log_odds(tokens: Array) -> float:
    """`tokens` is the output of the embedding model's lower half, with a row for each token."""
    for layer in range(LAYERS):
        tokens = _normed(tokens + _attention(tokens, f"{layer}.self_attn."), f"{layer}.norm1.")
        wide = _linear(tokens, f"{layer}.linear1.")
        active = wide * (1 + np.tanh(0.79788456 * (wide + 0.044715 * wide * wide * wide))) / 2
        tokens = _normed(tokens + _linear(active, f"{layer}.linear2."), f"{layer}.norm2.")
    votes = _linear(tokens, "head.")  # A few words can make a long sentence last.
    return float(np.logaddexp.reduce(votes.ravel()) - np.log(len(votes)))


def _linear(rows: Array, name: str) -> Array:
    known = weights()
    product = rows @ known[f"{name}weight"].T.astype(np.float32)
    return product * known[f"{name}scale"] + known[f"{name}bias"]


def _attention(tokens: Array, name: str) -> Array:
    projected = _linear(tokens, f"{name}in_proj_").reshape(len(tokens), 3, HEADS, -1)
    queries, keys, values = projected.transpose(1, 2, 0, 3)
    scores = queries @ keys.transpose(0, 2, 1) / queries.shape[-1] ** 0.5
    shares = np.exp(scores - scores.max(-1, keepdims=True))
    mixed = shares / shares.sum(-1, keepdims=True) @ values
    return _linear(mixed.transpose(1, 0, 2).reshape(tokens.shape), f"{name}out_proj.")


def _normed(rows: Array, name: str) -> Array:
    standard: Array = (rows - rows.mean(-1, keepdims=True)) / rows.std(-1, keepdims=True)
    return standard * weights()[f"{name}weight"] + weights()[f"{name}bias"]
