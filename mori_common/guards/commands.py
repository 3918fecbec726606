"""Whether a command is one that a guard names."""

from __future__ import annotations

from mori_common.language.launchers import after_options, program_name
from mori_common.language.shell_syntax import commands_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.language.shell_syntax import Command

_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace"
# `pnpm prisma db push` runs `prisma`, but `pnpm rm` does not run `rm`.
_RUN_PACKAGES = ("pnpm", "yarn", "bun")
_THEIR_OWN = ("npm", "rm", "test", "install", "env", "ls", "link", "patch")
_JOIN_NO_OPTIONS = ("go", "find", "java", "terraform", "tofu", "xcodebuild")  # `-race` is one.
_LONGEST_CLUSTER = 4  # Letters in `-rf`. A longer word is one option, as `-delete` is.


def spellings_of(command: Command) -> list[list[str]]:
    """Each way to read what it runs, with the program's bare name first."""
    layers = [[program_name(layer[0]), *layer[1:]] for layer in command.layers]
    if layers and layers[-1][0] in _RUN_PACKAGES:
        inner = after_options(layers[-1][1:])
        layers += [inner] if inner and inner[0] not in _THEIR_OWN else []
    return layers


def words_in(named: str) -> list[str]:
    """The words of a guard's command, with the program's bare name first."""
    words = named.split()
    if any(sign in named for sign in "'\"\\="):
        words = next((command.layers[0] for command in commands_in(named) if command.layers), [])
    return [program_name(words[0]), *words[1:]] if words else [""]


def runs(command: Command, named: str) -> bool:
    """Whether it runs that program, with those words among its arguments in that order."""
    program, *wanted = words_in(named)
    return any(
        words[0] == program and _is_its_verb(words, wanted) and _are_among(wanted, words)
        for words in spellings_of(command)
    )


def fulfils(command: Command, after: str) -> bool:
    """As `runs`, but `npm test` will do for `npm run test`."""
    program, verb, *task = [*after.split(), ""]
    is_a_script = program in ("npm", "pnpm", "yarn") and verb == "run" and any(task)
    return runs(command, " ".join([program, *task]) if is_a_script else after)


def git_arguments(command: Command, verb: str) -> list[str] | None:
    """What follows `git VERB`; None if it is another command."""
    program, *arguments = command.layers[-1] if command.layers else [""]
    rest = after_options(arguments, _GIT_OPTIONS) if program_name(program) == "git" else []
    return rest[1:] if rest[:1] == [verb] else None


def git_folders(command: Command) -> list[str]:
    """Those that `git -C` moves to."""
    program, *arguments = command.layers[-1] if command.layers else [""]
    own = arguments[: len(arguments) - len(after_options(arguments, _GIT_OPTIONS))]
    is_git = program_name(program) == "git"
    return [folder for option, folder in zip(own, own[1:]) if is_git and option == "-C"]


def _is_its_verb(words: list[str], wanted: list[str]) -> bool:
    """`git stash push` is no push, and `git log --grep rebase` no rebase."""
    if words[0] != "git" or not wanted or wanted[0].startswith("-"):
        return True
    return after_options(words[1:], _GIT_OPTIONS)[:1] == wanted[:1]


def _are_among(wanted: list[str], words: list[str]) -> bool:
    given, place = _unjoined(words[1:]), 0
    for word in _unjoined(wanted):
        if words[0] not in _JOIN_NO_OPTIONS and (
            letters := _letters(word)
        ):  # `-rf` is also `-fr`, `-r -f` and `-rfv`.
            if not letters <= set().union(*map(_letters, given[place:])):
                return False
        else:
            places = (at for at in range(place, len(given)) if _is_or_is_under(given[at], word))
            if not (place := next(places, -1) + 1):
                return False
    return True


def _is_or_is_under(given: str, word: str) -> bool:
    """`docs/` stands for all that is in that folder."""
    if word.endswith("/") and word.strip("/."):
        return f"{given.removeprefix('./')}/".startswith(word.removeprefix("./"))
    return given == word or given == f"./{word}"


def _unjoined(words: list[str]) -> list[str]:
    """`--env=prod` is `--env prod`."""
    return [part for w in words for part in (w.split("=", 1) if w.startswith("--") else [w])]


def _letters(word: str) -> set[str]:
    is_cluster = word[:1] == "-" and word[1:].isalpha() and len(word) <= _LONGEST_CLUSTER + 1
    return set(word[1:]) if is_cluster else set()
