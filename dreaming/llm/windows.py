"""Finds a model's context window, from its server or from a silently truncated prompt."""

import re
from collections.abc import Iterator
from typing import Any

from dreaming.llm.endpoint import look_up
from dreaming.llm.questions import ModelRole, Question
from mori_core.model_providers import PROVIDERS
from mori_core.runtime_settings import runtime_settings

SMALLEST = 2_048  # Below this, a dream's instructions leave no room for its material.
_LARGEST = 10**8
# vLLM, LM Studio, Ollama and OpenRouter, Groq.
_FIELDS = ("max_model_len", "loaded_context_length", "context_length", "context_window")
_STATED = re.compile(
    r"""maximum\ (?:context|prompt)\ length\ (?:is|of)\ (\d+)
    | (\d+)\ maximum
    | tokens\ allowed\ \(?(\d+)
    | context\ (?:length|size)\ (?:is\ only|of\ only|of|\()\ ?(\d+)
    | Limit\ (\d+),\ Requested  # Groq's for a minute, which no one call may pass.
    | "n_ctx":\ ?(\d+)""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+|\d+")


def ask_for_window(model: str, role: ModelRole) -> int | None:
    """The window that the server reports. Ollama and LM Studio need the model to be loaded."""
    sizes = (size for size in _advertised(model, role) if isinstance(size, int))
    return next((size for size in sizes if 0 < size < _LARGEST), None)


def _advertised(model: str, role: ModelRole) -> Iterator[object]:
    base = runtime_settings.MORI_BASE_URL
    listed = _entry(look_up(f"{base}/models", role), "data", model)
    yield from map(listed.get, (*_FIELDS, "max_context_length"))
    if base.startswith("https://") and base in PROVIDERS.values():
        return
    root = base.removesuffix("/v1")
    yield _member(look_up(f"{root}/props", role), "default_generation_settings", {}).get("n_ctx")
    yield from map(_entry(look_up(f"{root}/api/ps", role), "models", model).get, _FIELDS)
    yield from map(_entry(look_up(f"{root}/api/v0/models", role), "data", model).get, _FIELDS)


def _member(answer: Any, name: str, default: Any) -> Any:
    found = answer.get(name) if isinstance(answer, dict) else None
    return found if isinstance(found, type(default)) else default


def _entry(answer: Any, name: str, model: str) -> dict[str, Any]:
    for entry in _member(answer, name, []):
        if _member(entry, "id", _member(entry, "name", "")) in (model, f"{model}:latest"):
            return dict(entry)
    return {}


def window_stated_in(error: str) -> int | None:
    stated = (int(match[match.lastindex or 0][:12]) for match in _STATED.finditer(error[:8_000]))
    return next((size for size in stated if 0 < size < _LARGEST), None)


def window_that_cut(question: Question, model: str, tokens_read: int) -> int | None:
    """The window's size, if `tokens_read` shows that the server truncated the prompt."""
    if tokens_read < SMALLEST // 2 or question.image_url:
        return None
    is_too_few = tokens_read < len(_WORD.findall(question.text)) * 0.9  # A word is a token or more.
    is_round = _is_near(tokens_read, 1_024) or _is_near(tokens_read, 2_000)
    if not (is_too_few or is_round or _is_near(tokens_read, 100, 1)):
        return None
    if window := ask_for_window(model, question.role):
        # Some versions of Ollama keep half of the window.
        is_full = tokens_read >= window - 8 or (is_round and abs(2 * tokens_read - window) <= 16)
        return window if is_full else None
    return tokens_read if is_too_few and is_round else None


def _is_near(number: int, step: int, slack: int = 8) -> bool:
    """Whether it is within `slack` of a multiple of `step`, as configured windows are."""
    return (number + slack) % step <= 2 * slack
