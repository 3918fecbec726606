"""Small local sentence models: one for English, and one for every other language.

Each loads in the background once it is asked for, and nothing waits for it.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from memories.search import multilingual

MODEL, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
_MOST_TOKENS = 512
_TOKENS_OF_A_SENTENCE = 64
_RETRY_SECONDS = 600
_LAST, _MIDDLE = "last_hidden_state", "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
# Protocol buffers merge when they are joined, and this one is `graph { output { name } }`.
_ALSO_THE_MIDDLE = bytes([0x3A, len(_MIDDLE) + 4, 0x62, len(_MIDDLE) + 2, 0x0A, len(_MIDDLE)])
_ALSO_THE_MIDDLE += _MIDDLE.encode()
Vectors = NDArray[np.float32]

logger = logging.getLogger(__name__)


class Embedder:
    def __init__(self, load: Callable[[], Any]) -> None:
        self._load_model = load
        self._model: Any = None
        self._error = ""
        self._loader: threading.Thread | None = None
        self._retry_at = 0.0
        self._lock = threading.Lock()

    def is_ready(self, wait: float = 0) -> bool:
        """Starts the download, if it is due."""
        if not settings.MORI_EMBEDDINGS:
            return False
        with self._lock:
            if self._model is None and time.monotonic() >= self._retry_at:
                self._retry_at = float("inf")
                self._loader = threading.Thread(target=self._load, name="embedder", daemon=True)
                self._loader.start()
        if wait and self._loader:
            self._loader.join(wait)
        return self._model is not None

    @property
    def is_loading(self) -> bool:
        return not self.is_ready() and bool(self._loader and self._loader.is_alive())

    def status(self) -> str:
        if not settings.MORI_EMBEDDINGS:
            return "full text only: MORI_EMBEDDINGS is off"
        if self.is_ready():
            return "full text and meaning"
        return f"full text only: {self._error or 'the embedding model is loading'}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One at a time: a quantized model's output would otherwise depend on its batch.
        means = [self._model.token_vectors(text[:1_500]).mean(0, np.float64) for text in texts]
        vectors = [mean / np.linalg.norm(mean) for mean in means]
        return np.array(vectors, dtype=np.float32).reshape(-1, DIMENSIONS)

    def lower_half(self, text: str) -> Vectors:
        """The middle layer's output for each of the text's first tokens."""
        return self._model.run(text[:500], _MIDDLE, _TOKENS_OF_A_SENTENCE)  # type: ignore[no-any-return]

    def _load(self) -> None:
        try:
            self._model, self._error = self._load_model(), ""
        except Exception as error:  # A download can fail in many ways; search goes on without it.
            self._error = f"the embedding model could not be loaded ({type(error).__name__})"
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            logger.warning("Search uses full text only: %s", self._error)


class _EnglishModel:
    def __init__(self, file_named: Callable[[str], str]) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(file_named("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        weights = Path(file_named("onnx/model_quantized.onnx")).read_bytes() + _ALSO_THE_MIDDLE
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def token_vectors(self, text: str) -> Vectors:
        return self.run(text, _LAST, _MOST_TOKENS)

    def run(self, text: str, output: str, most_tokens: int) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids[:most_tokens]], dtype=np.int64)
        given = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Vectors = self._session.run([output], {"input_ids": ids, **given})[0][0]
        return vectors


def _model_file(model: str, revision: str, name: str) -> str:
    """The hub's client is imported only for a download, since it would stay in memory."""
    cache = Path(settings.MORI_MODEL_CACHE)
    if (
        found := cache / f"models--{model.replace('/', '--')}/snapshots/{revision}/{name}"
    ).exists():
        return str(found)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    return hf_hub_download(model, name, revision=revision, cache_dir=cache)


embedder = Embedder(partial(_EnglishModel, partial(_model_file, MODEL, _REVISION)))
multilingual_embedder = Embedder(
    partial(
        multilingual.MultilingualModel,
        partial(_model_file, multilingual.NAME, multilingual.REVISION),
    )
)
