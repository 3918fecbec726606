"""Adapts a request to its model's known limits, and learns those from each response."""

import hashlib
import re
from typing import Any

from dreaming.llm.budget import BYTES_PER_TOKEN, estimate_tokens
from dreaming.llm.completions import Completion
from dreaming.llm.endpoint import Response
from dreaming.llm.failures import own_words
from dreaming.llm.questions import IMAGE_TOKENS, Question
from dreaming.models import ModelTraits
from mori_core.runtime_settings import runtime_settings

FIRST_THINKING_ROOM, MOST_THINKING_ROOM = 8_000, 32_000
_SHORTEST_ANSWER = 256
_REFUSALS = {
    "max_tokens": re.compile(r"(?:use|did you mean)\W+max_completion_tokens", re.IGNORECASE),
    "reasoning_effort": re.compile(r"reasoning[_ .]?effort|\bthink(?:ing)?\b", re.IGNORECASE),
    "response_format": re.compile(
        r"response[_ .]?format|json[_ ]?(?:schema|mode)|structured[_ ]output"
        r"|\b(?:schema|grammar)\b",
        re.IGNORECASE,
    ),
}
_BAD_ANSWER = re.compile(r"json_validate_failed|generated JSON|failed_generation", re.IGNORECASE)
_LONGEST_ANSWER = re.compile(
    r"max_(?:completion_)?tokens\b.{0,120}?(?:at most|equal to|\[1,|>|<=) ?`?(\d{3,7})\b"
)


def traits_of(model: str) -> ModelTraits:
    return ModelTraits.objects.filter(key=_key(model)).first() or ModelTraits(key=_key(model))


def remember(traits: ModelTraits) -> None:
    """Upsert in one statement, since two workers may meet a new model at once."""
    facts = ["window", "longest_answer", "thinking_room", "refused_options"]
    ModelTraits.objects.bulk_create(
        [traits], update_conflicts=True, update_fields=facts, unique_fields=["key"]
    )


def remember_window(traits: ModelTraits, window: int | None) -> None:
    """Save only the window: a refused option is not saved until a call without it has worked."""
    if window:
        traits.window = window
        ModelTraits.objects.update_or_create(key=traits.key, defaults={"window": window})


def forget(model: str) -> None:
    ModelTraits.objects.filter(key=_key(model)).delete()


def _key(model: str) -> str:
    endpoint = runtime_settings.MORI_AGENT or runtime_settings.MORI_BASE_URL
    return hashlib.sha256(f"{endpoint}\n{model}".encode()).hexdigest()


def window_of(traits: ModelTraits) -> int | None:
    return min(filter(None, (runtime_settings.MORI_MODEL_WINDOW, traits.window)), default=None)


def answer_room(traits: ModelTraits, max_tokens: int) -> int:
    """The most tokens that one call may write, thinking included."""
    limits = (max_tokens + traits.thinking_room, traits.longest_answer, window_of(traits))
    return min(filter(None, limits))


def question_room(traits: ModelTraits, max_tokens: int) -> int | None:
    """How many bytes of question leave the answer its share of the window. None: any number."""
    if (window := window_of(traits)) is None:
        return None
    share = window // 2 if traits.thinking_room else window // 4
    tokens = window - min(answer_room(traits, max_tokens), share) - estimate_tokens(0)
    return tokens * BYTES_PER_TOKEN


def request_for(question: Question, model: str, traits: ModelTraits) -> tuple[dict[str, Any], int]:
    """The request, and the most tokens that it lets the model write."""
    content: Any = question.material
    if question.image_url:
        image = {"type": "image_url", "image_url": {"url": question.image_url}}
        content = [{"type": "text", "text": question.material}, image]
    messages = [
        {"role": "system", "content": question.instructions},
        {"role": "user", "content": content},
    ]
    room = answer_room(traits, question.max_tokens)
    if window := window_of(traits):
        asked = estimate_tokens(len(question.text.encode()))
        asked += IMAGE_TOKENS if question.image_url else 0
        room = min(room, max(window - asked, _SHORTEST_ANSWER))
    limit = "max_completion_tokens" if "max_tokens" in traits.refused_options else "max_tokens"
    request: dict[str, Any] = {"model": model, "messages": messages, limit: room}
    # Not for every model: it would start some thinking, and others refuse it.
    if traits.thinking_room and "reasoning_effort" not in traits.refused_options:
        request["reasoning_effort"] = "low"
    if question.schema and "response_format" not in traits.refused_options:
        schema = {"name": question.purpose, "schema": question.schema, "strict": True}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    return request, room


def learn_from_refusal(traits: ModelTraits, request: dict[str, Any], response: Response) -> bool:
    """Note which option or limit an error rejects. True if the request can be changed to suit."""
    if response.status not in (400, 422, 501):
        return False
    if _BAD_ANSWER.search(said := own_words(response.body)):
        return False
    for option, refusal in _REFUSALS.items():
        if option in request and refusal.search(said):
            traits.refused_options = [*traits.refused_options, option]
            return True
    if stated := _LONGEST_ANSWER.search(said):
        traits.longest_answer = int(stated[1])
    return bool(stated)


def learn_from_thinking(traits: ModelTraits, completion: Completion) -> bool:
    """Give a thinking model more room. True if it was cut off and a retry would have more."""
    before = traits.thinking_room
    if completion.has_thought:
        wanted = 2 * before if completion.cut_off else before
        traits.thinking_room = min(max(wanted, FIRST_THINKING_ROOM), MOST_THINKING_ROOM)
    return completion.cut_off and traits.thinking_room > before
