"""What a failed command said."""

import re

from dreaming.distillers.failures import fixes

__all__ = ["error_line", "fixes"]

_ERROR = re.compile(
    r"error|not found|no such|no module|cannot|can't|denied|refused|missing|unknown|fail", re.I
)


def error_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [
        line
        for line in lines
        if not re.match(r"(?i)\W*(?:command exited|exit code|error: \(none)", line)
    ]
    return next(
        (line for line in reversed(lines) if _ERROR.search(line)), lines[-1] if lines else ""
    )[:200]
