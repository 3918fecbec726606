"""A shell command, split into the steps that it runs."""

import re

HIDES_THE_EXIT_CODE = re.compile(r"\| *(?:tail|head|tee|grep)\b|\|\| *true\b")
READS = re.compile(
    r"(?:ls|cat|cd|echo|pwd|which|head|tail|wc|find|grep|rg|sed|diff|test|sleep|export"
    r"|git(?: -C \S+)? (?:status|log|diff|show|branch|rev-parse|remote|worktree list|fsck))(?: |$)"
)
QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""", re.DOTALL)
_NOISE = re.compile(r" ?\d?>&\d| ?2> ?/dev/null| -C [/~]\S+|\\\n")
_ASSIGNMENT = re.compile(r"^(?:\w+=\S* )+")
_WITH_SUBCOMMANDS = ("git", "gh", "go", "npm", "pnpm", "yarn", "cargo", "docker", "uv", "kubectl")


def steps_of(command: str) -> list[str]:
    """The commands in a list or a pipeline."""
    strings: list[str] = []

    def set_aside(string: re.Match[str]) -> str:
        strings.append(" ".join(string[0].split()))
        return f"\0{len(strings) - 1}\0"

    bare = _NOISE.sub("", QUOTED.sub(set_aside, command))
    steps = [
        re.sub(r"\0(\d+)\0", lambda mark: strings[int(mark[1])], " ".join(step.split()))
        for step in re.split(r"&&|\|\||[;|\n]", bare)
    ]
    return [step for step in steps if step and step[0] != "#"]


def program_of(step: str) -> str:
    first, second, *_ = [*_ASSIGNMENT.sub("", step).split(), "", ""]
    return f"{first} {second}" if first in _WITH_SUBCOMMANDS else first
