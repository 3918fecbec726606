"""A shell command, split into the steps that it runs."""

import re

from mori_common.language.shell_syntax import commands_in

HIDES_THE_EXIT_CODE = re.compile(r"\| *(?:tail|head|tee|grep)\b|\|\| *true\b")
READS = re.compile(
    r"(?:ls|cat|cd|echo|printf|pwd|which|head|tail|wc|find|grep|rg|sed|awk|sort|uniq|diff|test|sleep"
    r"|true|git(?: -C \S+)? (?:status|log|diff|show|branch|rev-parse|remote|worktree list|fsck))"
    r"(?: |$)"
)
QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""", re.DOTALL)
_HEREDOC = re.compile(r"""(?ms)<<-? *["']?(\w+)["']?([^\n]*)\n.*?(?:^\s*\1$|\Z)""")
_NOISE = re.compile(r" ?\d?>&\d| ?2> ?/dev/null| -C [/~]\S+|\\\n")
_ASSIGNMENT = re.compile(r"^(?:\w+=\S* )+")
_CONTROL = re.compile(r"(?:for|while|until|if|case) ")
_WITH_SUBCOMMANDS = ("git", "gh", "go", "npm", "pnpm", "yarn", "cargo", "docker", "uv", "kubectl")


def steps_of(command: str) -> list[str]:
    """The commands in a list or a pipeline. Empty for a script, whose flow cannot be followed."""
    strings: list[str] = []

    def set_aside(string: re.Match[str]) -> str:
        strings.append(" ".join(string[0].split()))
        return f"\0{len(strings) - 1}\0"

    bare = _NOISE.sub("", QUOTED.sub(set_aside, _HEREDOC.sub(r"\2", command)))
    steps = [
        re.sub(r"\0(\d+)\0", lambda mark: strings[int(mark[1])], " ".join(step.split()))
        for step in re.split(r"&&|\|\||[;|\n]", bare)
    ]
    is_cut = re.search("[\"']", bare)
    is_followed = not is_cut and not any(map(_CONTROL.match, steps))
    return [step for step in steps if is_followed and step and step[0] != "#"]


def words_of(step: str) -> list[str]:
    """A step's words, without leading variable assignments or quotes."""
    return [word.strip("'\"") for word in _ASSIGNMENT.sub("", step).split()]


def unwrapped_words(step: str) -> list[str]:
    """The program that really runs, then its arguments: `pytest -x` in `uv run pytest -x > log`."""
    return next((each.layers[-1] for each in reversed(commands_in(step)) if each.layers), [])


def program_of(step: str) -> str:
    first, second, *_ = [*words_of(step), "", ""]
    return f"{first} {second}" if first in _WITH_SUBCOMMANDS else first
