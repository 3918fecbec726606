"""The errors that a teammate would meet too, each with what counts as its cure.

An error in the code at hand is ordinary work, and one about the state of a checkout or about one
machine is nobody else's. Neither is here.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mori_common.language.shell import program_of, words_of


@dataclass(frozen=True)
class Attempt:
    """A step that failed, and one that passed afterwards."""

    subject: str  # What the error names: a flag, a variable, a module.
    failed: str
    passed: str
    between: str  # The only step that did anything in between, if the two are the same.


@dataclass(frozen=True)
class Mishap:
    name: str
    error: re.Pattern[str]  # Its first group that matches is the subject.
    is_cured: Callable[[Attempt], bool]
    advice: str  # A title.


_INSTALLS = {"install", "add", "sync", "ci", "bundle", "tidy"}
_PREPARES = {"generate", "codegen", "migrate", "submodule", "setup", "bootstrap", "init", "lfs"}
_STARTS = {"up", "start", "serve"}
_TAKES_NO_VERB = {"rm", "mv", "cp", "mkdir", "touch", "open"}


def _parts(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", name.lower()))


def _verbs(step: str) -> set[str]:
    """What it is told to do: `generate` in `pnpm db:generate`, but no word of a message."""
    words = [] if program_of(step) in _TAKES_NO_VERB else words_of(step)
    named = [word for word in words if re.fullmatch(r"[\w./][\w:./-]*", word)]
    return set() if "commit" in named else _parts(" ".join(named[:4]))


def _asks_another_way(attempt: Attempt) -> bool:
    """The same job, with another word in the refused one's place. Dropping it mends nothing."""
    before, after = words_of(attempt.failed), words_of(attempt.passed)
    gone, new = [w for w in before if w not in after], [w for w in after if w not in before]
    is_refused = [w for w in gone if re.fullmatch(rf"-*{re.escape(attempt.subject)}(=.*)?", w)]
    is_same_job = before[:1] == after[:1] and len(gone) == len(is_refused) == 1
    if not (is_same_job and 0 < len(new) <= 2) or {"--help", "-h", "--version"} & set(new):
        return False
    # `lint:all` may stand for `lint`, but `clean` is only what ran next.
    return gone[0].startswith("-") or bool(_parts(gone[0]) & _parts(" ".join(new)))


def _quotes_it(attempt: Attempt) -> bool:
    return attempt.failed != attempt.passed and words_of(attempt.failed) == words_of(attempt.passed)


def _sets_it(attempt: Attempt) -> bool:
    is_same = words_of(attempt.failed) == words_of(attempt.passed)
    return is_same and f"{attempt.subject}=" in f"{attempt.between} {attempt.passed}"


def _supplies_it(attempt: Attempt) -> bool:
    """It is installed by name or made by a step of set-up; or it is reached through a launcher."""
    if attempt.between:
        subject, verbs = attempt.subject, _verbs(attempt.between)
        is_installed = subject and subject in attempt.between and verbs & _INSTALLS
        is_built = "build" in verbs and not subject.isalnum()  # A bare name is a dependency's.
        return bool(is_installed or is_built or verbs & _PREPARES)
    before, after = words_of(attempt.failed), words_of(attempt.passed)
    is_launched = 0 < len(after) - len(before) <= 2 and after[-len(before) :] == before
    is_renamed = before[1:] == after[1:] and after[0] == f"{before[0]}3"
    return is_launched or is_renamed


def _starts_it(attempt: Attempt) -> bool:
    return bool(_verbs(attempt.between) & _STARTS)


_NAME = r"""['"`]?([\w@:./-]*\w)['"`]?"""
MISHAPS = (
    Mishap(
        "refused",
        re.compile(
            r"(?i)(?:unknown|unrecognized|unexpected|invalid|no such) (?:shorthand )?(?:flag|option"
            rf"|argument|command|subcommand|linter)s?:? {_NAME}|missing script:? {_NAME}"
            rf"|script not found {_NAME}|no rule to make target {_NAME}"
        ),
        _asks_another_way,
        "Run `{passed}`: `{program}` has no `{subject}`",
    ),
    Mishap(
        "unquoted",
        re.compile(r"no matches found:()"),
        _quotes_it,
        "Quote an argument that holds `?`, `*` or `[`, or zsh refuses the command",
    ),
    Mishap(
        "unset",
        re.compile(
            r"(?:KeyError|(?i:variable|missing|env var)):? ['\"`$]?([A-Z][A-Z0-9_]+)\b"
            r"|\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)['\"`]?:? (?:\w+ ){0,3}(?:not set|unset|required"
            r"|missing|not defined|undefined|must be set)"
        ),
        _sets_it,
        "Set `{subject}` for `{failed}`",
    ),
    Mishap(
        "unreachable",
        re.compile(r"(?i)(?:ECONNREFUSED|connection refused|could not connect to server)()"),
        _starts_it,
        "Run `{between}` before `{failed}`",
    ),
    Mishap(
        "absent",
        re.compile(
            rf"(?i)command not found: {_NAME}|{_NAME}: (?:command )?not found$"
            rf"|(?:no module named|cannot find (?:module|package|dependency)) {_NAME}"
            r"|(?:fatal|error)\b.*\b(?:is missing|did not initialize|has not been generated)()"
        ),
        _supplies_it,
        "Run `{between}` before `{failed}`",
    ),
)
