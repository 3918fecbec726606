"""What stays behind when a memory leaves a closed project for a wider scope.

A reviewer chose to publish its words. Its quotes, paths and origin would give away more.
"""

import re
from typing import cast

from memories.canon.content import Content
from memories.models import Project
from memories.models.provenance import Provenance
from mori_common.types import Guard
from mori_core.actors import Access

_ORIGIN = (
    "person",
    "session_id",
    "clients",
    "branch",
    "document",
    "focus",
    "note",
    "imported_from",
)


def leaves_closed(origin: Project | None, destination: Project | None) -> bool:
    return bool(origin and origin.access != Access.OPEN and origin != destination)


def without_places(content: Content, inherited: Content) -> Content:
    """The content's paths and anchors, less the inherited ones: only those just typed. An
    inherited guard stays unless it names a folder that the memory's words do not.
    """
    return {
        "guards": [
            guard
            for guard in content["guards"]
            if guard not in inherited["guards"]
            or all(folder in content["body"] for folder in _folders_in(guard))
        ],
        "paths": [each for each in content["paths"] if each not in inherited["paths"]],
        "anchors": [each for each in content["anchors"] if each not in inherited["anchors"]],
    }


def _folders_in(guard: Guard) -> list[str]:
    values = (str(value) for name, value in guard.items() if name != "adds")
    return re.findall(r"[\w.-]+(?=/)", " ".join(values))


def without_origin(provenance: Provenance) -> Provenance:
    return cast(Provenance, {name: v for name, v in provenance.items() if name not in _ORIGIN})
