"""Reads a chat completion, in the dialects that providers give it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from dreaming.llm.budget import estimate_tokens
from dreaming.llm.failures import Declined, excerpt, own_words
from dreaming.llm.replies import without_reasoning

# Some providers report a cut-off answer as a 400, though they have done the work.
_RAN_OUT = re.compile(r"output limit was reached|max completion tokens reached")
_OUT_OF_ROOM = ("length", "max_tokens", "model_length")


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool
    input_tokens: int  # 0 if it did not say.
    output_tokens: int  # Thinking included.
    has_thought: bool
    declined: Declined | None


def read_completion(status: int, body: str, room: int) -> Completion | None:
    if status >= 300:
        has_run_out = status == 400 and _RAN_OUT.search(own_words(body))
        return Completion("", True, 0, room, True, None) if has_run_out else None
    try:
        answer = json.loads(body)
        choice = answer["choices"][0]
        return None if choice.get("error") else _read(choice, answer.get("usage") or {})
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None


def _read(choice: dict[str, Any], usage: dict[str, Any]) -> Completion:
    ending = str(choice.get("finish_reason")).lower()
    # Gemini sends no message at all when it has nothing to say.
    message = (choice["message"] if ending in ("none", "stop") else choice.get("message")) or {}
    parts = message.get("content") or ""
    parts = [{"text": parts}] if isinstance(parts, str) else parts
    text = "".join(part.get("text", "") for part in parts)
    thoughts = str(message.get("reasoning_content") or message.get("reasoning") or "")
    given, written, total = (
        abs(int(usage.get(f"{name}_tokens") or 0)) for name in ("prompt", "completion", "total")
    )
    unlisted = max(total - given - written, 0) if given else 0
    cut_off = ending in _OUT_OF_ROOM
    signs_of_thought = (
        thoughts,
        unlisted,
        (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
        any("thinking" in part for part in parts),
        without_reasoning(text).strip() != text.strip(),
        cut_off and not text.strip(),
    )
    spent = written + unlisted or total - given or estimate_tokens(len((thoughts + text).encode()))
    declined = _declined(ending, message.get("refusal"))
    return Completion(text, cut_off, given, abs(spent), any(signs_of_thought), declined)


def _declined(ending: str, refusal: object) -> Declined | None:
    if refusal or ending == "refusal":
        return Declined(f"The model refused: {excerpt(str(refusal or 'it gave no reason'))}")
    if ending.startswith("content_filter"):
        return Declined("The provider's content filter withheld the answer.")
    return None
