"""How each layer moves its rows when one project is merged into another."""

from collections.abc import Callable
from typing import Any

from memories.models import Project

# Later layers add a function that moves their own rows from one project to another.
HANDLERS: list[Callable[[Project, Project], None]] = []


def reassign_rows(*models: Any) -> Callable[[Project, Project], None]:
    """For rows that need no more than their `project` changed."""

    def move(source: Project, target: Project) -> None:
        for model in models:
            model.objects.filter(project=source).update(project=target)

    return move
