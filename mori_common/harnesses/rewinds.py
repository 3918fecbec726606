"""The turns that a user took back in Claude Code, whose transcript keeps them all the same."""

from __future__ import annotations

from mori_common.harnesses.tool_calls import as_object, objects, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from mori_common.types import Json

_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary")


def is_from_a_person(record: Json) -> bool:
    origin = as_object(record.get("origin")).get("kind", "human")
    is_prompt = record.get("commandMode", "prompt") == "prompt"
    return origin == "human" and is_prompt and not any(map(record.get, _NOT_SAID))


def prompt_in(record: Json) -> str:
    """The prompt that a person typed. Empty for a tool result, which also has the user role."""
    content = as_object(record.get("message")).get("content")
    blocks = [block for block in objects(content) if block.get("type") == "text"]
    is_a_result = any(block.get("type") == "tool_result" for block in objects(content))
    is_a_prompt = record.get("type") == "user" and is_from_a_person(record) and not is_a_result
    return text_of(blocks or content) if is_a_prompt else ""


def rewound(records: Sequence[Json]) -> set[int]:
    """Indexes of rewound records: from a prompt up to a later one that has the same parent."""
    places: set[int] = set()
    latest_under: dict[str, tuple[int, object]] = {}
    for place, record in enumerate(records):
        if "parentUuid" in record and prompt_in(record):
            parent, own = f"{record.get('sessionId')} {record['parentUuid']}", record.get("uuid")
            start, other = latest_under.get(parent, (place, own))
            places.update(range(start, place) if other != own else ())
            latest_under[parent] = place, own
    return places
