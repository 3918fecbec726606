"""The usual other ways to type a command."""

from collections.abc import Iterator, Sequence

from mori_common.guards.commands import runs, words_in
from mori_common.language.shell_syntax import commands_in
from mori_common.types import Guard

# Each line is one command, in its spellings.
_ALIKE = [
    [each.split() for each in line.split(", ")]
    for line in (
        "git push --force, git push -f",
        "git push --delete, git push -d",
        "git clean --force, git clean -f",
        "git add --force, git add -f",
        "git add -A, git add --all, git add .",
        "git commit --no-verify, git commit -n",
        "git commit -a, git commit --all",
        "git rebase -i, git rebase --interactive",
        "git branch -D, git branch --delete --force",
        "gh pr merge --squash, gh pr merge -s",
        "gh pr merge --rebase, gh pr merge -r",
        "gh pr create, glab mr create",
        "rm -rf, rm -Rf, rm --recursive --force",
        "npm install, npm i, npm add",
        "pnpm install, pnpm i",
        "bun install, bun i",
        "docker-compose, docker compose",
        "terraform, tofu",
    )
]
# "Never npm" is about the project's packages and scripts: `npm view` harms nothing.
_CHANGES_THE_PROJECT = {
    "npm": "install, ci, uninstall, update, run, test",
    "pip": "install, uninstall",
}
_TAKE_THE_OPTION = {"--no-verify": "git commit, git push", "--amend": "git commit"}
_TAKE_THE_OPTION |= {"--force": "git push", "--admin": "gh pr merge", "--hard": "git reset"}
_TAKE_THE_OPTION |= {"--legacy-peer-deps": "npm", "--no-gpg-sign": "git commit"}
_HARMLESS = {
    "git stash": "git stash list, git stash show, git stash pop, git stash apply",
    "git rebase": "git rebase --abort",
    "git tag": "git tag -l, git tag --list, git tag --sort",
    "gh release": "gh release view, gh release list",
}
_OWN_ENVIRONMENTS = ("uv", "poetry", "pipenv", "pdm", "hatch", "bundle")


def commands_meant(command: str) -> list[str]:
    """For a bare package manager, its verbs; for a bare option, the commands known to take it."""
    if command.startswith("-"):
        return [
            f"{each} {command}" for each in _TAKE_THE_OPTION.get(command, "").split(", ") if each
        ]
    verbs = _CHANGES_THE_PROJECT.get(command, "").split(", ")
    return [f"{command} {verb}".strip() for verb in verbs]


def with_other_spellings(guards: Sequence[Guard], advised: Sequence[str] = ()) -> list[Guard]:
    """None of them stops a command that the rule itself advises."""
    spelled: list[Guard] = []
    for guard in guards:
        for number, command in enumerate(_spellings(guard.get("command", ""))):
            exception = next(filter(None, (_exception(each, command) for each in advised)), "")
            if words_in(exception) != words_in(command) and not (number and exception):
                spelled.append(guard | Guard(command=command))
                exception = exception or guard.get("unless") or _HARMLESS.get(command, "")
                spelled[-1] |= Guard(unless=exception) if exception else Guard()
        spelled += [guard] * ("edit" in guard)
    return spelled


def _spellings(command: str) -> Iterator[str]:
    words = command.split()
    yield from [command] * bool(words)
    for group in _ALIKE:
        own = next((each for each in group if words[:1] == each[:1] and {*each} <= {*words}), None)
        rest = [word for word in words if word not in (own or ())]
        if own and (own[1:2] in ([], words[1:2]) or own[1][0] == "-"):
            yield from (" ".join(each + rest) for each in group if each != own)


def _exception(advised: str, banned: str) -> str:
    """What tells the advised command from the banned one, if the guard would stop both."""
    if advised.removesuffix(" run").removesuffix(" exec") in _OWN_ENVIRONMENTS:
        return advised if banned.split()[0] in ("python", "python3", "pytest", "rspec") else ""
    for command in commands_in(advised):
        if runs(command, banned):
            launcher = command.words[: -len(command.layers[-1])]
            return " ".join(launcher) or advised
    return ""
