"""The chance that a sentence states something lasting: a logistic model over its named signals.

`python -m benchmarks.fit` makes `weights.json`.
"""

import json
from collections.abc import Collection
from functools import cache
from pathlib import Path

from governance.review.tuning import chance

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@cache
def fitted_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text())["weights"])


def chance_of_lasting(signals: Collection[str]) -> float:
    weights = fitted_weights()
    return chance(sum(weights.get(signal, 0) for signal in signals))
