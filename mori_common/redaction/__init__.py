"""Replaces credentials with `[REDACTED:kind]`, on the client and again on the server."""

from __future__ import annotations

import re

from mori_common.redaction.by_position import MARKS, placed_credentials
from mori_common.redaction.by_shape import known_tokens, tokens
from mori_common.redaction.prefilter import Cues
from mori_common.redaction.private_tags import without_private
from mori_common.text import HIDDEN, cap, clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

# Text beyond this is dropped from the middle, unread, before redaction.
SCAN_LIMIT = 262_144

_MENTIONS = (
    *("pass", "pw", "psk", "secret", "token", "key", "cred", "auth", "pepper", "salt", "cookie"),
    *("senha", "contrasen", "clave", "kennwort", "wachtwoord", "haslo", "heslo", "sifre", "parola"),
    *("salasana", "losenord", "adgangskode", "segredo", "chave", "mdp"),
)
_CUES = Cues({*_MENTIONS, *MARKS})


class Redacted(str):
    """Text that has been cleaned and scanned already, so only a project's patterns still apply.

    Whatever is made from it is a plain `str` again, and is scanned like any other.
    """

    __slots__ = ()


def redact(text: str, extra_patterns: Sequence[str] = ()) -> str:
    if isinstance(text, Redacted):
        return _without_custom(text, extra_patterns)
    text = without_private(text)
    if not text.isascii():
        visible = re.sub(HIDDEN, "", text)
        # Hidden characters stay, for reviewers to see, unless they were splitting a secret.
        if visible != text and (redacted := _redact(visible, extra_patterns)) != visible:
            return redacted
    return _redact(text, extra_patterns)


def redact_name(name: str) -> str:
    """Redacts only known token formats, since project names and session ids can look random."""
    return _replace(name, known_tokens(name))


def scrub(text: str, limit: int, extra_patterns: Sequence[str] = ()) -> str:
    """Cleans, redacts, then truncates. Truncating first could leave half a secret behind."""
    if isinstance(text, Redacted):
        return cap(redact(text, extra_patterns), limit)
    text = without_private(text)  # Before the cut below, which could drop an opening tag.
    if len(text) > max(SCAN_LIMIT, limit):
        half = max(SCAN_LIMIT, limit) // 2
        head, tail = text[:half], text[-half:]
        text = f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"
    return cap(redact(clean(text), extra_patterns), limit)


def _without_custom(text: str, extra_patterns: Sequence[str]) -> str:
    for pattern in extra_patterns:
        text = re.sub(pattern, lambda match: "[REDACTED:custom]" if match[0] else "", text)
    return str(text)


def _redact(text: str, extra_patterns: Sequence[str]) -> str:
    text = _without_custom(text, extra_patterns)
    if len(text) < 7:  # As short as `pw=1234`.
        return text
    masked = text
    if "[REDACTED:" in text:  # So that a second pass changes nothing.
        masked = re.sub(r"\[REDACTED:\w+\]", lambda found: "\x01" * len(found[0]), text)
    return _replace(text, _credentials(masked))


def _replace(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    return replace_spans(text, ((start, end, f"[REDACTED:{label}]") for start, end, label in spans))


def replace_spans(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Spans that overlap are replaced as one, by the first's replacement."""
    pieces, copied = [], 0
    for start, end, replacement in sorted(spans, key=lambda span: span[0]):
        if start >= copied:
            pieces += [text[copied:start], replacement]
        copied = max(copied, end)
    return "".join([*pieces, text[copied:]]) if pieces else text


def _credentials(text: str) -> Iterator[tuple[int, int, str]]:
    yield from tokens(text)
    if not text.isascii():
        from mori_common.redaction.foreign_names import in_english

        text = in_english(text)
    if not (cues := _CUES.held_by(text)) and "_PAT" not in text:
        return
    lowered = text.encode("ascii", "replace").lower().decode()  # Keeps the offsets.
    if marks := {mark for cue in cues for mark in MARKS.get(cue, ()) if mark in lowered}:
        yield from placed_credentials(text, marks)
    names = [cue for cue in cues if cue in _MENTIONS]
    if places := sorted([*_places_of(names, lowered), *_places_of(["_PAT"], text)]):
        from mori_common.redaction.by_name import named_credentials

        yield from named_credentials(text, places)


def _places_of(words: Sequence[str], text: str) -> Iterator[int]:
    for word in words:
        at = -1
        while (at := text.find(word, at + 1)) >= 0:
            yield at


def redact_values(value: object, extra_patterns: Sequence[str] = ()) -> object:
    """A JSON value with each of its strings cleaned and redacted."""
    if isinstance(value, dict):
        return {key: redact_values(item, extra_patterns) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redact_values(item, extra_patterns) for item in value]
    return redact(clean(value), extra_patterns) if isinstance(value, str) else value
