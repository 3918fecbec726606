"""Versions and ranges by npm's rules. A test compares this with npm's own `semver` package."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any, Union

# Major, minor, patch; 1 for a release and 0 for a prerelease; then the prerelease's parts.
Version = tuple[int, int, int, int, tuple[tuple[int, Union[int, str]], ...]]
Bound = tuple[Callable[[Any, Any], bool], Version]

_LONGEST = 256
_NUMBER = r"0|[1-9][0-9]{0,14}"
_LABEL = r"(?:0|[1-9][0-9]*|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_ENDING = rf"(?:-({_LABEL}(?:\.{_LABEL})*))?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?"
_VERSION = re.compile(rf"v?({_NUMBER})\.({_NUMBER})\.({_NUMBER}){_ENDING}")
_PART = rf"({_NUMBER}|[xX*])"
_PARTIAL = re.compile(rf"v?{_PART}(?:\.{_PART}(?:\.{_PART}{_ENDING})?)?")
_OPERATOR = r"~>|[<>]=?|[=~^]"
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _version(numbers: list[int], prerelease: str | None = None) -> Version:
    major, minor, patch = [*numbers, 0, 0, 0][:3]
    labels = prerelease.split(".") if prerelease else []
    parts = tuple((0, int(label)) if label.isdecimal() else (1, label) for label in labels)
    return major, minor, patch, int(not parts), parts


def parse_version(text: str) -> Version:
    if len(text) > _LONGEST or not (match := _VERSION.fullmatch(text.strip())):
        raise ValueError(f"{text[:80]!r} is not a version")
    return _version([int(number) for number in match.groups()[:3]], match[4])


def _partial(text: str) -> tuple[list[int], Version]:
    """The numbers that it gives, and the lowest version that they allow."""
    if not (match := _PARTIAL.fullmatch(text)):
        raise ValueError(f"{text[:80]!r} is not part of an npm range")
    numbers = []
    for part in match.groups()[:3]:
        if not (part and part.isdecimal()):
            break
        numbers.append(int(part))
    return numbers, _version(numbers, match[4] if len(numbers) == 3 else None)


def _next(numbers: list[int]) -> list[int]:
    return [*numbers[:-1], numbers[-1] + 1]


def _below(numbers: list[int]) -> Bound:
    return operator.lt, _version(numbers, "0")


def _bounds(sign: str, text: str) -> list[Bound]:
    numbers, lowest = _partial(text)
    if not numbers:
        return [_below([0])] if sign in ("<", ">") else []
    if sign == "^":
        fixed = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
        return [(operator.ge, lowest), _below(_next(numbers[: fixed + 1]))]
    if sign in ("~", "~>"):
        return [(operator.ge, lowest), _below(_next(numbers[:2]))]
    if len(numbers) == 3:
        return [(_COMPARE.get(sign, operator.eq), lowest)]
    partial: dict[str, list[Bound]] = {
        ">": [(operator.ge, _version(_next(numbers)))],
        ">=": [(operator.ge, lowest)],
        "<": [_below(numbers)],
        "<=": [_below(_next(numbers))],
    }
    return partial.get(sign, [(operator.ge, lowest), _below(_next(numbers))])


def _alternative(text: str) -> list[Bound]:
    words = re.sub(rf"({_OPERATOR}) ", r"\1", " ".join(text.split())).split()
    if len(words) == 3 and words[1] == "-":
        words = [f">={words[0]}", f"<={words[2]}"]
    signs = [sign[0] if (sign := re.match(_OPERATOR, word)) else "" for word in words]
    pairs = zip(signs, words)
    bounds = [bound for sign, word in pairs for bound in _bounds(sign, word.removeprefix(sign))]
    return [bound for bound in bounds if bound != (operator.ge, _version([0]))]


class Range:
    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST * 4:
            raise ValueError("the range is too long")
        alternatives = [_alternative(part) for part in text.split("||")]
        self._alternatives = [[]] if [] in alternatives else alternatives

    def __contains__(self, version: Version) -> bool:
        return any(
            all(compare(version, bound) for compare, bound in bounds)
            # A prerelease fits only where the range names one of that same version.
            and (version[3] or any(bound[:4] == version[:4] for _, bound in bounds))
            for bounds in self._alternatives
        )

    def spans(self, version: Version) -> bool:
        """As `in`, but a prerelease counts like any other version."""
        return any(all(fits(version, bound) for fits, bound in each) for each in self._alternatives)
