"""Guards with `after`: which of the commands that they wait for have passed."""

from __future__ import annotations

import re

from mori_common.guards.commands import fulfils
from mori_common.harnesses.tool_calls import looks_failed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from mori_common.guards.calls import Call
    from mori_common.types import Binding

_REPORTS_FAILURE = (
    r"(?m)\b[1-9]\d* (?:failed|failing|fail|errors?)\b|^\W*(?:FAIL\b|error[:\[])|\berror TS\d"
    r"|\bELIFECYCLE\b|\b(?:exit code|exited with code|exit status|[Ee]xit|EXIT|rc)[:= ] ?[1-9]"
    r"|\*\*\* \[|\A[1-9]\d*\s*\Z"  # The last is from `echo $?`.
)


def passed_after(
    call: Call, bindings: Iterable[Binding], passed: list[str], output: str, *, failed: bool | None
) -> list[str]:
    """`passed`, once this call has run. Where a pipe has hidden a status, the output decides."""
    results = dict.fromkeys(passed, True)
    for after in {each["guard"]["after"] for each in bindings if "after" in each["guard"]}:
        for command in (c for c in call.commands[call.unedited_from :] if fulfils(c, after)):
            if call.is_in_background or command.is_in_background or _only_asks(command.words):
                continue
            is_certain = command.sets_the_status and failed is not None
            results[after] = not failed and (is_certain or not _reads_as_failure(output))
    return [after for after, has_passed in results.items() if has_passed]


def _only_asks(words: list[str]) -> bool:
    if words[0] == "make" and "-n" in words:
        return True
    return not {"--help", "--version", "--dry-run", "--collect-only"}.isdisjoint(words)


def _reads_as_failure(output: str) -> bool:
    return looks_failed(output) or bool(re.search(_REPORTS_FAILURE, output[-2_000:]))
