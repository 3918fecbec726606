"""A guard from the call that a user has just corrected, where their words only point at it."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile

from dreaming.findings import Segment
from dreaming.guards.bans import MADE_BY_A_TOOL, Ban, action_for, bans_in, clause_at
from dreaming.guards.spellings import with_other_spellings
from mori_common.language.launchers import program_name
from mori_common.language.runners import run_of
from mori_common.language.search_terms import terms_of
from mori_common.language.shell import READS
from mori_common.language.shell_syntax import commands_in
from mori_common.types import Guard

_MOST_WORDS = 6
_POINTS = re.compile(r"(?i)(?:that|this|it|those|these)\b(?: (command|script|files?))?")
_FOR_GOOD = re.compile(r"(?i)\b(?:never|ever|again|any ?more|by hand|manually|generated)\b")
_CONDITION = re.compile(
    r"(?i)\s*\b(?=(?:without|unless|until|when|if|here|again|by hand|manually|directly|in this)\b)"
)
_EMPTY = set(
    terms_of(
        "file files folder directory command script flag run use edit touch modify change ever the"
    )
)


def guards_in(statement: str, calls: Sequence[Segment]) -> list[Guard]:
    for ban in bans_in(statement) if calls else ():
        named, *rest = _CONDITION.split(clause_at(ban.text), maxsplit=1)
        if _POINTS.fullmatch(named) and not _FOR_GOOD.search(statement):
            continue
        is_an_edit = ban.verb == "edit"
        guard = (
            _against_an_edit(named, calls) if is_an_edit else _against_a_command(ban, named, calls)
        )
        if guard:
            guard |= action_for(ban, "".join(rest))
            guard |= Guard(ci=False) if is_an_edit and MADE_BY_A_TOOL.search(statement) else Guard()
            return with_other_spellings([guard])
    return []


def _against_an_edit(named: str, calls: Sequence[Segment]) -> Guard:
    edited = [
        path
        for call in reversed(calls)
        if call.edited
        for path in call.files
        if path[0] not in "/~"
    ]
    if _POINTS.fullmatch(named):
        return {"edit": edited[0]} if len(set(edited)) == 1 else {}
    wanted = set(terms_of(named)) - _EMPTY
    for path in edited if wanted else ():
        parts = path.split("/")
        for size in range(1, len(parts) + 1):  # The widest folder that the words all fit.
            if wanted <= set(terms_of(re.sub(r"[\W_]+", " ", " ".join(parts[:size])))):
                return {"edit": "/".join(parts[:size]) + "/**" * (size < len(parts))}
    return {}


def _against_a_command(ban: Ban, named: str, calls: Sequence[Segment]) -> Guard:
    ran = [
        c.layers[-1]
        for call in calls
        if call.is_shell
        for c in commands_in(call.command)
        if c.layers
    ]
    ran = [
        [program_name(words[0]), *words[1:]] for words in ran if not READS.match(" ".join(words))
    ]
    if _POINTS.fullmatch(named):
        is_clear = ban.verb in ("run", "use") and ran and calls[-1].is_shell
        risky = [words for words in ran if not run_of(" ".join(words))] or ran
        return {"command": shlex.join(risky[-1][:_MOST_WORDS])} if is_clear else {}
    wanted = set(terms_of(named)) - _EMPTY
    for words in reversed(ran) if wanted else ():
        name = _name_of(words)
        options = [word for word in words if word.startswith("--") and _terms(word) & wanted]
        if wanted <= set().union(*map(_terms, [*name, *options])):
            last = max((at for at, word in enumerate(name) if _terms(word) & wanted), default=0)
            return {"command": " ".join([*(name if options else name[: last + 1]), *options])}
    return {}


def _name_of(words: list[str]) -> list[str]:
    """Its program and verbs: `prisma migrate reset`."""
    verbs = takewhile(
        re.compile(r"[a-z][a-z_:-]*").fullmatch, words[1 : 2 if words[0] == "git" else 3]
    )
    return [words[0], *verbs]


def _terms(word: str) -> set[str]:
    return set(terms_of(re.sub(r"[\W_]+", " ", word)))
