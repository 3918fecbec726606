"""Tunes the fourth and fifth layers of the embedding model, on what its first three make."""

import random

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from dreaming.judge.network import HEADS, LAYERS

SOURCE, FIRST_LAYER = "sentence-transformers/all-MiniLM-L6-v2", 3
WIDTH, BATCH, RATE, HEAD_RATE = 384, 32, 2.5e-4, 1e-3
_PARTS = {
    "self_attn.out_proj": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "linear1": "intermediate.dense",
    "linear2": "output.dense",
    "norm2": "output.LayerNorm",
}


class Top(torch.nn.Module):
    def __init__(self):
        super().__init__()
        pretrained = load_file(hf_hub_download(SOURCE, "model.safetensors"))
        self.layers = torch.nn.ModuleList(
            _layer(pretrained, FIRST_LAYER + n) for n in range(LAYERS)
        )
        self.head = torch.nn.Linear(WIDTH, 1)
        self.head.weight.data *= 0.1
        self.head.bias.data[:] = -2.5

    def forward(self, sentences):
        lengths = torch.tensor([len(tokens) for tokens in sentences])
        tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, sentences)), True)
        padding = torch.arange(tokens.shape[1]) >= lengths[:, None]
        for layer in self.layers:
            tokens = layer(tokens, src_key_padding_mask=padding)
        votes = self.head(tokens)[..., 0].masked_fill(padding, -1e4)
        return votes.logsumexp(1) - lengths.log()


def _layer(pretrained, number):
    layer = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0, "gelu", 1e-12, True)
    prefix, state = f"encoder.layer.{number}.", {}
    for kind in ("weight", "bias"):
        three = (f"{prefix}attention.self.{name}.{kind}" for name in ("query", "key", "value"))
        state[f"self_attn.in_proj_{kind}"] = torch.cat([pretrained[name] for name in three])
        state |= {
            f"{ours}.{kind}": pretrained[f"{prefix}{its}.{kind}"] for ours, its in _PARTS.items()
        }
    layer.load_state_dict(state)
    return layer


def _batches(rows, lengths, chance):
    """Of like length, so that little is padding."""
    rows, batches = chance.sample(rows, len(rows)), []
    for start in range(0, len(rows), 30 * BATCH):
        alike = sorted(rows[start : start + 30 * BATCH], key=lengths.__getitem__)
        batches += [alike[i : i + BATCH] for i in range(0, len(alike), BATCH)]
    return chance.sample(batches, len(batches))


def tune(tokens, targets, epochs):
    """`epochs` lists the rows of each. Returns the weights as `network` reads them."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    top, chance, lengths = Top(), random.Random(0), list(map(len, tokens))
    batches = [batch for rows in epochs for batch in _batches(rows, lengths, chance)]
    groups = [
        {"params": top.layers.parameters()},
        {"params": top.head.parameters(), "lr": HEAD_RATE},
    ]
    optimiser, steps = torch.optim.AdamW(groups, RATE, fused=True), len(batches)
    pace = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((n + 1) / (steps * 0.08), 1 - n / steps)
    )
    for batch in batches:
        said, wanted = (
            top([tokens[row] for row in batch]),
            torch.tensor([targets[row] for row in batch]),
        )
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(said, wanted.float()).backward()
        optimiser.step()
        pace.step()
    return _in_bytes(
        {name.removeprefix("layers."): w.numpy() for name, w in top.state_dict().items()}
    )


def _in_bytes(weights):
    for name, matrix in list(weights.items()):
        if matrix.ndim == 2:
            scale = np.abs(matrix).max(1) / 127
            weights[name] = np.round(matrix / scale[:, None]).astype(np.int8)
            weights[name.removesuffix("weight") + "scale"] = scale
    return weights
