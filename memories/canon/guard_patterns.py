"""Refuses a guard's regular expression if it could run long, by its shape and without running it.

A hook has only Python's engine, which backtracks. It sees one line at a time, cut to a known
length, so the most steps that a pattern can take are about the product of its choices.
"""

import re
import warnings
from collections.abc import Iterator
from re import _compiler, _constants, _parser  # type: ignore[attr-defined]
from typing import Any

from mori_common.guards.matching import LONGEST_LINE, LONGEST_SPACE

_MOST_STEPS = 40_000_000  # A tenth of a second, on the worst line that there could be.
_STARTS_OF_A_WORD = 30  # How often a pattern that opens with a word may have to be tried in a line.
_STEPS_AS_ONE = 20  # Of a pattern's fixed length.
_ONE_CHARACTER = (_constants.LITERAL, _constants.NOT_LITERAL, _constants.ANY, _constants.IN)
_REPEATS = (_constants.MAX_REPEAT, _constants.MIN_REPEAT)
_LOOKS = (_constants.ASSERT, _constants.ASSERT_NOT)
Node = tuple[Any, Any]


def check_pattern(pattern: str) -> None:
    """Raises ValueError, with the reason."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled, parsed = re.compile(pattern), _parser.parse(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"it is no regular expression ({error})") from error
    if compiled.search(""):
        raise ValueError("it matches an empty line")
    if "\\n" in pattern.replace("\\\\", "").replace("^\\n", ""):
        raise ValueError("it is matched against one line at a time, so it cannot hold \\n")
    if _Cost(parsed).steps() > _MOST_STEPS:
        raise ValueError("it could run long. Use fewer repeats such as .*, and none at its start")


def needle_of(pattern: str) -> str:
    """The longest text that every match holds; "" if there is none."""
    parsed = _parser.parse(pattern)
    letters = (chr(value) if kind is _constants.LITERAL else "\0" for kind, value in parsed)
    runs = "" if parsed.state.flags & re.IGNORECASE else "".join(letters)
    return max(re.split(r"[\0\s]", runs), key=len)


class _Cost:
    def __init__(self, parsed: Any) -> None:
        self._parsed = parsed
        self._alphabet = {*map(chr, range(128)), *"é中٣\u00a0€", *_named_in(parsed)}

    def steps(self) -> int:
        nodes = list(self._parsed)
        opening = [node for node in nodes if node[0] is not _constants.AT][:3]
        is_a_word = len({value for kind, value in opening if kind is _constants.LITERAL}) == 3
        starts = _STARTS_OF_A_WORD if is_a_word else LONGEST_LINE
        is_anchored = nodes[0] == (_constants.AT, _constants.AT_BEGINNING)
        length = max(1, int(self._parsed.getwidth()[0]) // _STEPS_AS_ONE)
        return (1 if is_anchored else starts) * self._choices(nodes, []) * length

    def _choices(self, nodes: list[Node], rest: list[Node], *, was_open: bool = False) -> int:
        """How many ways there may be through `nodes`, when `rest` must match after them."""
        total = 1
        for place, (kind, value) in enumerate(nodes):
            following, ways = [*nodes[place + 1 :], *rest], 1
            if kind in _REPEATS:
                ways = self._repeat(value, following, is_rescanned=was_open)
            elif kind is _constants.SUBPATTERN:
                ways = self._choices(list(value[3]), following, was_open=was_open)
            elif kind in _LOOKS:
                ways = self._choices(list(value[1]), [(_constants.ANY, None)])
            elif kind is _constants.BRANCH:
                each = [self._choices(list(b), following, was_open=was_open) for b in value[1]]
                starts = [self._starts([*branch, *following]) for branch in value[1]]
                are_apart = sum(map(len, starts)) == len(set().union(*starts))
                ways = max(each) if are_apart else sum(each)
            elif kind not in (*_ONE_CHARACTER, _constants.AT):
                raise ValueError("it could run long. It may not refer back, or be possessive")
            total, was_open = total * ways, ways > LONGEST_SPACE
        return total

    def _repeat(self, repeat: Any, following: list[Node], *, is_rescanned: bool) -> int:
        least, most, body = repeat
        if least > LONGEST_LINE:
            raise ValueError(f"it could run long. No repeat may be of more than {LONGEST_LINE}")
        if most == 1:
            return 2 * self._choices(list(body), following, was_open=is_rescanned)
        if any(kind is _constants.BRANCH or kind in _REPEATS for kind, _ in _all_nodes(body)):
            raise ValueError("it could run long. A repeated group may hold no repeat and no |")
        self._choices(list(body), [])
        own = self._starts(list(body))
        longest = LONGEST_SPACE if all(map(str.isspace, own)) else LONGEST_LINE
        is_open = own & self._starts(following) or (is_rescanned and following)
        return int(min(most - least + 1, longest)) if is_open else 1

    def _starts(self, nodes: list[Node]) -> set[str]:
        """The characters with which a match of these nodes can begin."""
        found: set[str] = set()
        for place, (kind, value) in enumerate(nodes):
            if kind in _ONE_CHARACTER:
                one = _parser.SubPattern(self._parsed.state, [(kind, value)])
                return found | set(filter(_compiler.compile(one, re.I).match, self._alphabet))
            if kind is _constants.SUBPATTERN:
                return found | self._starts([*value[3], *nodes[place + 1 :]])
            if kind in _REPEATS:
                found |= self._starts(list(value[2]))
                if value[0]:
                    return found
            elif kind is _constants.BRANCH:
                found = found.union(*(self._starts(list(branch)) for branch in value[1]))
                if all(branch.getwidth()[0] for branch in value[1]):
                    return found
            elif kind in _LOOKS or value is _constants.AT_END:
                return set(self._alphabet)  # It can fail after any character.
        return found


def _all_nodes(nodes: Any) -> Iterator[Node]:
    for kind, value in nodes:
        yield kind, value
        if kind is _constants.SUBPATTERN or kind in _LOOKS:
            yield from _all_nodes(value[-1])


def _named_in(part: Any) -> Iterator[str]:
    """Each character that a parsed pattern names, or that ends one of its ranges."""
    kind = part[0] if isinstance(part, tuple) else None
    if kind is _constants.LITERAL or kind is _constants.RANGE:
        yield from map(chr, part[1] if kind is _constants.RANGE else part[1:])
    elif isinstance(part, tuple | list | _parser.SubPattern):
        for each in part:
            yield from _named_in(each)
