"""Real llama.cpp and Ollama servers, with SmolLM2-135M converted for them on first use."""

import json
import subprocess
from pathlib import Path

import gguf
import numpy as np
import pytest
import requests
from huggingface_hub import snapshot_download

from tests.support.services import MODEL_CACHE, TOOLS, Service, program

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Llama(Service):
    def __init__(self, window=4_096):
        super().__init__()
        self.window = window

    def command(self):
        server = program("llama-server", TOOLS / "llama" / "bin")
        options = f"--host 127.0.0.1 -c {self.window} -np 1 -t 1 --temp 0 --repeat-penalty 1.3"
        return [server, "-m", _model_file(), "--port", str(self.port), *options.split()]

    def is_ready(self):
        return super().is_ready() and requests.get(f"http://127.0.0.1:{self.port}/health").ok


class Ollama(Service):
    def command(self):
        home, address = self.folder, f"127.0.0.1:{self.port}"
        settings = f"OLLAMA_HOST={address} OLLAMA_CONTEXT_LENGTH=2048 OLLAMA_NO_CLOUD=1"
        self.ollama = ["env", f"HOME={home}", *settings.split()]
        self.ollama.append(program("ollama", TOOLS / "ollama" / "bin"))
        return [*self.ollama, "serve"]

    def add_model(self, name):
        recipe = Path(self.folder, "Modelfile")
        recipe.write_text(
            f"FROM {_model_file()}\nPARAMETER num_thread 1\nPARAMETER temperature 0\n"
        )
        subprocess.run(
            [*self.ollama, "create", name, "-f", recipe], check=True, capture_output=True
        )


def _model_file():
    path = MODEL_CACHE / "smollm2.gguf"
    if not path.exists():
        wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
        try:
            source = snapshot_download(MODEL, cache_dir=MODEL_CACHE, allow_patterns=wanted)
        except Exception as error:
            pytest.skip(f"{MODEL} cannot be downloaded: {error}")
        _convert(Path(source), draft := path.with_suffix(".part"))
        draft.rename(path)
    return path


def _convert(source, target):
    config, tokenizer, chat = (
        json.loads((source / f"{name}.json").read_text())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    vocabulary, special = tokenizer["model"]["vocab"], {t["id"] for t in tokenizer["added_tokens"]}
    merges = tokenizer["model"]["merges"]
    facts = {
        "block_count": config["num_hidden_layers"],
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"],
        "head_count": config["num_attention_heads"],
        "head_count_kv": config["num_key_value_heads"],
        "rope_freq_base": config["rope_theta"],
        "layer_norm_rms_eps": config["rms_norm_eps"],
        "tokenizer_model": "gpt2",
        "tokenizer_pre": "smollm",
        "token_list": sorted(vocabulary, key=vocabulary.get),
        "token_types": [3 if number in special else 1 for number in range(len(vocabulary))],
        "token_merges": [pair if isinstance(pair, str) else " ".join(pair) for pair in merges],
        "bos_token_id": config["bos_token_id"],
        "eos_token_id": config["eos_token_id"],
        "chat_template": chat["chat_template"],
    }
    writer = gguf.GGUFWriter(target, "llama")
    for name, value in facts.items():
        getattr(writer, f"add_{name}")(value)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, facts["block_count"])
    for name, tensor in _tensors(source / "model.safetensors"):
        if "q_proj" in name or "k_proj" in name:  # llama.cpp interleaves each head's two halves.
            heads = facts["head_count" if "q_proj" in name else "head_count_kv"]
            halves = tensor.reshape(heads, 2, -1, tensor.shape[-1])
            tensor = halves.transpose(0, 2, 1, 3).reshape(tensor.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if tensor.ndim > 1 else "F32"]
        name = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)
    for part in ("header", "kv_data", "tensors"):
        getattr(writer, f"write_{part}_to_file")()
    writer.close()


def _tensors(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, place in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, last = place["data_offsets"]
            raw = np.frombuffer(data[start + first : start + last], np.uint8)
            yield name, gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16).reshape(place["shape"])
