"""Keeps every released module path and name importable, from the one table beside this file.

It is in the client because every package may import that, and a teammate's zipapp has no other.
"""

from __future__ import annotations

import sys

from mori_client.old_names.table import ATTRIBUTES, MODULES, NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec


class Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name not in MODULES and name not in NAMES and name not in ATTRIBUTES:
            return None
        from mori_client.old_names.loading import spec_for  # Seldom, so a hook does not pay.

        return spec_for(name, path)


sys.meta_path.insert(0, Finder())
