"""A program written against a release works today. `surface.py` wrote each snapshot."""

import inspect
import os
import re
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

from tests.release.surface import everything_but_python
from tests.support.server import run
from tests.support.services import ROOT

pytestmark = pytest.mark.no_database
FACTS = [
    line for path in Path(__file__).parent.glob("*.txt") for line in path.read_text().splitlines()
]
NAMES = [re.fullmatch(r"python ([\w.:]+)(?:\((.*)\))?", fact) for fact in FACTS]


def check_calls(function, parameters):
    """With every argument by position, every argument by name, and only those it needed."""
    positional, _, named = (re.findall(r"\w+=?", part) for part in parameters.partition("*"))
    unnamed = re.findall(r"\w+", parameters.rpartition("/")[0])
    signature = inspect.signature(getattr(function, "__func__", function))
    everything = [word.rstrip("=") for word in positional + named]
    bound = signature.bind(
        *everything[: len(positional)], **{n: n for n in everything[len(positional) :]}
    )
    assert all(name == value for name, value in bound.arguments.items() if isinstance(value, str))
    for names in (everything, [word for word in positional + named if word[-1] != "="]):
        signature.bind(*unnamed, **{name: name for name in names if name not in unnamed})


def test_every_python_name_imports_and_takes_the_arguments_that_it_took():
    broken = {}
    for name, parameters in (found.groups() for found in NAMES if found):
        try:
            module, _, path = name.partition(":")
            value = attrgetter(path or "__name__")(import_module(module))
            if parameters is not None:
                check_calls(value, parameters)
        except (ImportError, AttributeError, TypeError, AssertionError) as error:
            broken[name] = error
    assert broken == {}


def test_every_route_parameter_flag_tool_task_and_setting_is_there():
    released = {fact for fact in FACTS if not fact.startswith("python ")}
    assert released - set(everything_but_python()) == set()


@pytest.mark.parametrize(
    "program",
    [
        "from mori_client.text import clean; from mori_client import spool; spool.add, clean",
        "import mori_client.hook, mori_client.hooks.hook as new; assert mori_client.hook is new",
        "from memories.errors import *; Refusal",
        "from governance.packs.files import new_key",
        "import django; django.setup(); from governance.api.base import *; Route, Text, KeyScheme",
    ],
)
def test_an_old_name_works_as_a_programs_first_import(program, tmp_path):
    environment = {"MORI_HOME": str(tmp_path), "DJANGO_SETTINGS_MODULE": "mori.settings"}
    run([sys.executable, "-c", program], {**environment, "PATH": os.defpath}, ROOT)
