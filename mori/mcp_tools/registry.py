"""A tool is a plain function. Its signature is its schema, and its docstring its description."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Any

from django.conf import settings
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from governance.access import rate_limits
from memories.models import Project
from memories.projects.lookups import default_project, find_project
from mori_common.text import clean, one_line
from mori_core.actors import Actor, Role
from mori_core.errors import Conflict, Forbidden, Invalid

Id = Annotated[int, Field(ge=0, lt=2**31)]
ToolFunction = Callable[..., str]


@dataclass
class Call:
    actor: Actor
    origin: dict[str, str] = field(default_factory=dict)  # From `mori mcp`: the caller's folder.
    scope: str = ""  # The project that this call was about, for its reply.

    def project(self, given: str) -> str:
        """The given project, else the caller's folder's, else "". Raises if that is ambiguous."""
        reference = default_project(self.actor, self.hint(given))
        if reference:
            known = find_project(self.actor, reference)
            self.scope = known.identity if known else one_line(reference, 200)
            return reference
        visible = list(Project.objects.visible_to(self.actor)[:9])
        if len(visible) > 1:
            names = ", ".join(project.name for project in visible[:8])
            more = ", …" if len(visible) > 8 else ""
            raise Conflict(f"Say which project, with `project`: {names}{more}.")
        self.scope = "none named"
        return ""

    def named_project(self, given: str) -> str:
        """For a call that makes no sense without a project."""
        return default_project(self.actor, self.project(given), required=True)

    def hint(self, given: str) -> str:
        """For a call that names one memory, which may be unambiguous without a project."""
        return given or self.origin.get("project", "")

    def about(self, project: Project | None) -> None:
        self.scope = project.identity if project else "global"


class Effect(Enum):
    """What a tool does to the store. Hosts decide by it whether to ask their user first."""

    READS = {"readOnlyHint": True}
    ADDS = {"destructiveHint": False}
    SETS = {"destructiveHint": False, "idempotentHint": True}  # A state that can be set back.
    REPLACES = {"destructiveHint": True}


@dataclass(frozen=True)
class Tool:
    function: ToolFunction
    role: str
    arguments: type[BaseModel]
    always_loaded: bool  # Asks the host not to hide it behind a tool search, which costs a turn.
    needs: str  # A setting. Without it the tool is not listed, and a call says what is missing.
    effect: Effect

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def schema(self) -> dict[str, Any]:
        """As small as it can be: every session pays for the tool list in context."""
        schema = self.arguments.model_json_schema()
        properties = {}
        for name, given in schema["properties"].items():
            variant = given.get("anyOf", [given])[0]
            properties[name] = {k: v for k, v in variant.items() if k in ("type", "items", "enum")}
            if given.get("default"):
                properties[name]["default"] = given["default"]
        return {
            "type": "object",
            "properties": properties,
            **({"required": schema["required"]} if "required" in schema else {}),
        }

    def is_listed_for(self, actor: Actor) -> bool:
        return self.is_open_to(actor) and bool(not self.needs or getattr(settings, self.needs))

    def is_open_to(self, actor: Actor) -> bool:
        if self.role == Role.DREAMER:
            return actor.reviews_anything
        return self.role == Role.READ or actor.can_write


TOOLS: dict[str, Tool] = {}


def tool(
    role: str, *, always_loaded: bool = False, needs: str = "", effect: Effect | None = None
) -> Callable[[ToolFunction], ToolFunction]:
    def register(function: ToolFunction) -> ToolFunction:
        _, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        config = ConfigDict(extra="forbid", str_max_length=600_000)
        arguments = create_model(function.__name__, __config__=config, **fields)
        usual = Effect.READS if role == Role.READ else Effect.REPLACES
        TOOLS[function.__name__] = Tool(
            function, role, arguments, always_loaded, needs, effect or usual
        )
        return function

    return register


def call_tool(call: Call, name: str, arguments: dict[str, Any]) -> str:
    if (found := TOOLS.get(name)) is None:
        raise Invalid(f"There is no tool named {one_line(clean(name), 60)}.")
    if not found.is_open_to(call.actor):
        raise Forbidden(f"{name} needs a {found.role} key; {call.actor.name} is not one.")
    rate_limits.limit_key(call.actor, writing=found.role != Role.READ)
    try:
        given = found.arguments(
            **{clean(key): _cleaned(value) for key, value in arguments.items() if value is not None}
        )
    except ValidationError as error:
        raise Invalid(
            " ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())
        ) from error
    text = found.function(call, **dict(given))
    return f"Project: {call.scope}\n\n{text}" if call.scope else text


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return clean(value) if isinstance(value, str) else value


def at_most(limit: int, most: int) -> int:
    return max(1, min(limit, most))
