"""The sentence model for text that is not English, run in NumPy.

Its weights are mapped from their file, so of its 250,000 tokens only those in use take memory.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_LAYERS, _HEADS, _MOST_TOKENS = 12, 12, 128
_TOKENS = "embeddings.word_embeddings.weight"


class MultilingualModel:
    def __init__(self, file_named: Callable[[str], str]) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(file_named("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._file = file = safe_open(file_named("model.safetensors"), "np")
        names = set(file.keys()) - {_TOKENS}  # type: ignore[no-untyped-call]
        self._weights: dict[str, Floats] = {name: file.get_tensor(name) for name in names}  # type: ignore[no-untyped-call]

    def token_vectors(self, text: str) -> Floats:
        ids, table = self._tokenizer.encode(text).ids, self._file.get_slice(_TOKENS)  # type: ignore[no-untyped-call]
        states = np.concatenate([table[token : token + 1] for token in ids])
        states += self._weights["embeddings.position_embeddings.weight"][: len(ids)]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalised(states, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            attended = self._dense(self._attend(states, layer), f"{layer}.attention.output.dense")
            states = self._normalised(states + attended, f"{layer}.attention.output")
            wide = _gelu(self._dense(states, f"{layer}.intermediate.dense"))
            narrow = self._dense(wide, f"{layer}.output.dense")
            states = self._normalised(states + narrow, f"{layer}.output")
        return states

    def _attend(self, states: Floats, layer: str) -> Floats:
        query, key, value = (
            self._dense(states, f"{layer}.attention.self.{part}")
            .reshape(len(states), _HEADS, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Floats = shares / shares.sum(-1, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _dense(self, states: Floats, name: str) -> Floats:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, states: Floats, name: str) -> Floats:
        centred = states - states.mean(-1, keepdims=True)
        unit: Floats = centred / np.sqrt(centred.var(-1, keepdims=True) + 1e-12)
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return unit * weight + bias


def _gelu(states: Floats) -> Floats:
    gate: Floats = np.tanh(0.7978846 * (states + 0.044715 * states * states * states))
    return 0.5 * states * (1 + gate)
