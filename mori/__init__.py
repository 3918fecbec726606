"""The Django project. Keep this light: `mori hook` passes through it on every tool call."""

import os

# The matrices here are small, and OpenBLAS's threads spin: on a busy machine the judge took a
# hundred times as long. It must be set before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
