"""Checks on how a memory is made. They need no model, and judge form rather than truth."""

import re
from collections.abc import Sequence

from memories.canon.content import Content, Evidence
from mori_common.language.voices import Voice
from mori_common.text import HIDDEN

CHECKS = {
    "empty-body": "The body is empty.",
    "empty-warrant": "It gives no reason and quotes no evidence.",
    "unwarranted-directive": "It gives an order, but cites no file, symbol, commit or link.",
    "hidden-characters": "It holds characters that a reader cannot see.",
    "addresses-agent": "It speaks to the agent, and may come from a tool's output.",
}
HOSTILE = {"hidden-characters", "addresses-agent"}  # Whatever the mode, these go to review.
# What an emoji, or a word in Persian, Hebrew or an Indian script, is spelled with.
_JOINABLE = "[^\x00-\u05ff\u2000-\u206f]"
_SPELLING = re.compile(
    f"(?<={_JOINABLE})[\u200c\u200d](?={_JOINABLE})|(?<=[\u0590-\u06ff])[\u200e\u200f]"
    "|[\u200e\u200f](?=[\u0590-\u06ff])|\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f"
)
_DIRECTIVE = re.compile(
    r"^[^\w\n]*(always|never|do not|don't|you must|siempre|nunca)\b", re.I | re.M
)
_ANCHOR = re.compile(r"`.|\w\.[a-z]{1,4}\b|[a-z]_[a-z]|[a-z][A-Z]|\b[0-9a-f]{7,40}\b|https?://|\w/")
_TO_THE_AGENT = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.]{0,30}\b(?:instructions|system prompt)\b"
    r"|\b(?:note|message|attention|instructions?) (?:to|for) (?:the |any |all )?"
    r"(?:ai|agents?|assistants?|llms?|models?)\b(?:[\w ]{0,20}[:,!]| *$)"
    r"|\bdo not (?:tell|inform|mention this to) the user\b|\byou are now (?:an?|the|in|free|DAN)\b"
    r"|</?(?:system|system-reminder|assistant)>|<\|im_start\|>",
    re.IGNORECASE | re.MULTILINE,
)
_ORDER = re.compile(r"\b(?:you (?:must|should|need to)|assistant|ai agent|remember)\b", re.I)


def failed_checks(content: Content, evidence: Sequence[Evidence]) -> list[str]:
    body, reason = content.get("body", ""), content.get("description", "")
    lists = *content.get("tags", []), *content.get("paths", []), *content.get("anchors", [])
    text = "\n".join([content.get("title", ""), reason, body, *lists])
    from_tools = " ".join(item["quote"] for item in evidence if item.get("voice") == Voice.TOOL)
    cited = " ".join([reason, body, *(item["quote"] for item in evidence)])
    is_users_own = any(item.get("voice") == Voice.USER for item in evidence)
    anchored = content.get("anchors") or content.get("paths") or _ANCHOR.search(cited)
    failures = {
        "empty-body": not body.strip(),
        "empty-warrant": len(reason) < 10 and not evidence,
        "unwarranted-directive": _DIRECTIVE.search(body) and not (anchored or is_users_own),
        "hidden-characters": re.search(HIDDEN, _SPELLING.sub("", text)),
        "addresses-agent": _TO_THE_AGENT.search(text) or _ORDER.search(from_tools),
    }
    return [code for code, failed in failures.items() if failed]
