"""Fingerprints by which a failure is known again, without sending or storing its output."""

from __future__ import annotations

from mori_common.home import fingerprint

_SIGNS = ("error", "fail", "fatal", "cannot", "can't", "could", "unable", "invalid", "unknown")
_MORE_SIGNS = (
    "not found",
    "no such",
    "no module",
    "denied",
    "refused",
    "undefined",
    "missing",
    "panic",
    "exception",
)
_NO_CAUSE = (
    "warn",
    "│",
    " | ",
    "because of errors",
    "tests failed",
    "pretooluse",
    "previous error",
)
# Lines that say only that something failed.
_STOCK_WORDS = """error errors fail failed failure failures failing fatal exit exited code status
    test tests suite suites file files run task tasks command with the a an of in to at and for
    passed pass skipped total makefile err elifecycle lifecycle script found see above
    more details process finished build lint check ms s some was were emitted while running
    warnings problems issues expected actual got but is not exec stderr"""
_STOCK = frozenset(_STOCK_WORDS.split())
_LINES, _LINE_CHARACTERS, _FEWEST_WORDS = 8, 240, 2
_PUNCTUATION = "[](){}<>:;,.'\"`!?*-=✖✗×"


def error_lines(output: str) -> list[str]:
    """Lines that look like errors, then the last and first lines. Skips echoed commands."""
    ends = output if len(output) < 4_000 else f"{output[:1_500]}\n{output[-2_500:]}"
    said = (line for line in ends.splitlines() if line.strip() and "$ " not in line[:30])
    lines = list(dict.fromkeys(line[:_LINE_CHARACTERS] for line in said))
    alarmed = [line for line in lines if any(sign in line.lower() for sign in _SIGNS)]
    chosen = [*alarmed[:2], *alarmed[:-4:-1], *lines[:-4:-1], *lines[:2]]
    return list(dict.fromkeys(chosen))[:_LINES]


def failure_marks(output: str) -> list[str]:
    """One for each line that names a cause, whatever its numbers and folders."""
    marks = []
    for line in map(str.lower, error_lines(output)):
        names = (word.strip(_PUNCTUATION).rpartition("/")[2] for word in line.split())
        words = [bare for name in names if (bare := _without_numbers(name))]
        is_an_error = any(sign in line for sign in (*_SIGNS, *_MORE_SIGNS))
        is_an_error &= not any(sign in line for sign in _NO_CAUSE)
        only_names_a_test = words[:1] in (["fail"], ["failed"]) and len(words) < 4
        if is_an_error and not only_names_a_test and len({*words} - _STOCK) >= _FEWEST_WORDS:
            marks.append(short_mark(" ".join(words)))
    return list(dict.fromkeys(marks))


def short_mark(text: str) -> str:
    return fingerprint(text)[:10]


def _without_numbers(word: str) -> str:
    return "".join(c for c in word if not c.isdigit()).strip(_PUNCTUATION)
