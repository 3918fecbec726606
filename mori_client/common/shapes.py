"""Type names, kept apart so that the hook path need not import `typing`."""

from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]
