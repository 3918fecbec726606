"""Credentials caught and ordinary lines left alone, in model-written and model-labelled samples.

Every credential in them is invented. They are compressed so that no scanner takes them for leaks.
The rules were written without sight of those that are marked as held out: keep it so.
"""

import gzip
import json
from pathlib import Path

from mori_common.redaction import redact

_PIECE = 8


def samples(*, held_out):
    lines = gzip.decompress(Path(__file__).with_suffix(".jsonl.gz").read_bytes()).splitlines()
    return [sample for sample in map(json.loads, lines) if sample["held_out"] == held_out]


def is_right(sample):
    """No eight characters in a row of a credential are left; or an ordinary line is unchanged."""
    redacted = redact(sample["text"])
    if sample["kind"] == "ordinary":
        return redacted == sample["text"]
    secret, rest = sample["secret"], sample["text"].replace(sample["secret"], "")
    pieces = (secret[at : at + _PIECE] for at in range(max(len(secret) - _PIECE, 0) + 1))
    return not any(piece in redacted and piece not in rest for piece in pieces)


if __name__ == "__main__":
    for held_out in (False, True):
        for kind, verb in (("secret", "credentials caught"), ("ordinary", "ordinary lines kept")):
            results = [
                is_right(each) for each in samples(held_out=held_out) if each["kind"] == kind
            ]
            part = "Held out" if held_out else "Tuned on"
            print(f"{part}: {sum(results)} of {len(results)} {verb}")
