"""The benchmarks are too slow to run here, but must not fall behind the code that they call."""

import ast
from importlib import import_module
from importlib.util import find_spec

from tests.support.services import ROOT


def test_every_name_that_a_benchmark_imports_from_mori_exists():
    trees = (ast.parse(path.read_text("utf-8")) for path in ROOT.glob("benchmarks/*.py"))
    imports = [n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)]
    ours = [n for n in imports if (ROOT / n.module.partition(".")[0]).is_dir()]
    missing = [
        f"{node.module}.{each.name}"
        for node in ours
        for each in node.names
        if not node.module.startswith("benchmarks") and not _has(node.module, each.name)
    ]
    assert (len(ours) > 50, missing) == (True, [])


def _has(module, name):
    found = import_module(module)
    return hasattr(found, name) or (hasattr(found, "__path__") and find_spec(f"{module}.{name}"))
