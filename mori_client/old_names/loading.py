"""Loads a module that the table of old names mentions."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from operator import attrgetter
from types import ModuleType
from typing import Any

from mori_client.old_names.table import ATTRIBUTES, MODULES, NAMES


def spec_for(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    if name in MODULES:
        has_children = any(other.startswith(f"{name}.") for other in MODULES)
        return ModuleSpec(name, _Loader(None), is_package=has_children)  # type: ignore[arg-type]
    if spec := PathFinder.find_spec(name, path):
        spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
    return spec


class _Loader:
    def __init__(self, real: Any) -> None:
        self._real = real  # None for a module that is no longer there.

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        successor = import_module(MODULES[name]) if MODULES.get(name) else None
        if successor and name not in NAMES and not hasattr(module, "__path__"):
            sys.modules[name] = successor  # The very same object, so that patching it works too.
            return
        if self._real:
            # Not `exec_module`, which the loader of a zipapp lacks on Python 3.9.
            exec(self._real.get_code(name), vars(module))  # noqa: S102
        _forward_names(module, successor)
        for class_name, renamed in ATTRIBUTES.get(name, {}).items():
            for old, new in _pairs(renamed):
                setattr(getattr(module, class_name), old, _Alias(new))


def _pairs(names: str) -> list[tuple[str, str]]:
    return [(word.partition("=")[0], word.rpartition("=")[2]) for word in names.split()]


def _forward_names(module: ModuleType, successor: ModuleType | None) -> None:
    """On first use, since a new home may import the old one."""
    homes = NAMES.get(module.__name__, {})
    moved = {old: (home, new) for home, names in homes.items() for old, new in _pairs(names)}

    def every_name() -> list[str]:
        return sorted({*moved, *vars(module), *(dir(successor) if successor else ())})

    def look_up(name: str) -> Any:
        if name in moved:
            return attrgetter(moved[name][1])(import_module(moved[name][0]))
        if name == "__all__":
            return [word for word in every_name() if not word.startswith("_")]
        if successor and not name.startswith("__"):
            return getattr(successor, name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module).update(__getattr__=look_up, __dir__=every_name)


class _Alias:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        return getattr(owner if instance is None else instance, self._name)

    def __set__(self, instance: object, value: object) -> None:
        setattr(instance, self._name, value)
