"""`make bench ARGS="hook capture"`. With no names, all but `events` and `dreams`, which are long.

Options follow a single name: `make bench ARGS="dreams --model"`.
"""

import subprocess
import sys
from itertools import takewhile

NAMES = ("hook", "capture", "busy", "idle", "locomo", "fusion", "memories", "growth")
NAMES += (
    "calls",
    "recall",
    "precedents",
    "guards",
    "prompt",
    "crowding",
    "handoffs",
    "redaction",
    "footprint",
)

names = list(takewhile(lambda word: not word.startswith("-"), sys.argv[1:]))
for name in names or NAMES:
    command = [sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1 + len(names) :]]
    if status := subprocess.run(command).returncode:
        sys.exit(status)
