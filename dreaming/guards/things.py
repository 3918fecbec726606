"""The commands, paths and pieces of code that a rule names, with or without backticks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from mori_common.language.launchers import program_name
from mori_common.language.sentences import LONGEST_SENTENCE, split_sentences

_MOST_STATEMENTS = 80
_VERBS = {
    "git": "add am bisect branch checkout cherry-pick clean commit config fetch merge pull push"
    " rebase reset restore revert rm stash switch tag worktree filter-branch",
    "gh": "pr release repo workflow issue create merge delete close review run",
    "npm pnpm yarn bun": "install i ci add remove uninstall update upgrade run test build lint"
    " publish version link audit fix dev start typecheck format check",
    "pip uv poetry pipenv conda": "install uninstall add remove sync lock run freeze pip",
    "cargo go": "build test check clippy fmt vet update publish install get mod tidy generate run",
    "docker docker-compose podman": "compose build run push up down system prune volume rm exec",
    "terraform tofu pulumi kubectl helm cdk": "apply destroy plan import delete edit up upgrade"
    " deploy fmt validate state",
    "prisma drizzle-kit alembic supabase": "db push migrate reset dev deploy generate upgrade",
    "brew apt apt-get gem bundle composer": "install update upgrade exec",
    "make just mise turbo rake mvn gradle gradlew dotnet mix deno": "run test lint build check fmt"
    " format deploy clean release typecheck",
    "ruff biome": "check format lint",
    "npx bunx uvx pytest jest vitest mocha tox tsc eslint prettier black isort flake8 pylint mypy"
    " pyright python node ts-node tsx sudo rm curl wget sed awk grep find cat chmod kill pkill"
    " killall psql mysql ssh scp rsync aws gcloud vercel wrangler webpack gofmt golangci-lint"
    " rspec rubocop playwright rg": "",
}
PROGRAMS = {name: set(verbs.split()) for names, verbs in _VERBS.items() for name in names.split()}
# As bare words these are ordinary English, or a language, unless a verb or an option follows.
_ALSO_WORDS = {"go", "make", "just", "find", "cat", "kill", "black", "bundle", "mix", "node", "git"}
_ALSO_WORDS |= {"python", "gem", "turbo", "docker", "aws", "vercel", "supabase", "prisma", "mysql"}
_ALSO_WORDS |= {"playwright", "terraform", "ssh"}
_NAMED_FILES = {
    r"change ?log": "CHANGELOG.md",
    r"readme": "README.md",
    r"lock ?files?": "{*.lock,package-lock.json,pnpm-lock.yaml,go.sum}",
}
_EXTENSIONS = (
    "md mdx rst txt json jsonc ya?ml toml ini cfg conf env lock sum mod xml html s?css sql proto"
    " graphql prisma py pyi [cm]?[jt]sx? go rs rb java kt swift c h cpp cs php sh tf snap example"
)
_A_FILE = re.compile(
    rf"[\w*{{}},./@\[\]-]*\.(?:{'|'.join(_EXTENSIONS.split())}|\*|\{{[\w,]+\}})"
    r"|(?:\S*/)?(?:\.[a-z][\w.*-]+|Makefile|Dockerfile|Gemfile|LICENSE|CODEOWNERS)"
)
_A_PATH = re.compile(r"[\w*.@{}\[\],-]*/[\w*./@{}\[\],-]*")
_AN_IDENTIFIER = re.compile(r"[@#]?[\w$]+(?:(?:\.|::?|-)[\w$]+)*(?:\(\))?")
_LOOKS_LIKE_CODE = re.compile(r"\w[._:]\w|\(\)|^[a-z]+[A-Z]|^@\w|-(?:disable|ignore)")
_FILLER = re.compile(
    r"(?i)(?:(?:the|an?|any|our|plain|bare|raw|direct|manual|generated|files?|anything|code"
    r"|in|inside|under|within)\s+)*"
)
_KIND_OF_THING = re.compile(
    r"(?i)\s+(?:\w+ing (?=file))?(?:commands?|flags?|options?|files?|folders?|director(?:y|ies)|dir"
    r"|calls?|types?|statements?|packages?|library|modules?|functions?|comments?|directives?|cli)\b"
)
_AND = re.compile(r"\s*(?:,\s*(?:(?:or|and|nor)\s+)?|(?:or|and|nor|/|&&|\+)\s+)(?:(?:run|use)\s+)?")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+")
_BLOCK = re.compile(r"(?s)(:\s{0,4})?```(.*?)(?:```|\Z)")
_BEFORE = re.compile(r"(?i)\W{0,5}before [\w /]{3,40}:?\s?")
_FORBIDDING_HEADING = re.compile(
    r"(?i)\W*(?:\w+\W+){0,2}(?:never|do not|don['’]?ts?|forbidden|banned)(?: (\w+))?[\w ]{0,20}:\W*"
)


class Kind(Enum):
    COMMAND = auto()
    OPTION = auto()
    PATH = auto()
    CODE = auto()
    WORD = auto()  # It may be a package's name, or nothing at all.


@dataclass(frozen=True)
class Thing:
    kind: Kind
    text: str
    is_quoted: bool = False


def statements_in(rule: str) -> Iterator[str]:
    """Its sentences, without emphasis. Each item under "Never:" or "Before X:" gets those words."""
    prose = _BLOCK.sub(_as_inline_code, rule).replace("’", "'")
    lines, lead_in = [], ""
    for line in prose.splitlines():
        plain = re.sub(
            r"(`[^`]*`)|(?<![/.*])\*\*(?![/*])|(?<=[.:])\*\*", lambda m: m[1] or "", line
        )
        if item := _ITEM.match(plain):
            lines.append(f"\n{lead_in}{plain[item.end() :]}")
        elif plain.strip():
            heading = _FORBIDDING_HEADING.fullmatch(plain[:200])
            lead_in = f"Never {heading[1] or ''} ".replace("  ", " ") if heading else ""
            lead_in = lead_in or (f"{plain.strip(' #:')}, " if _BEFORE.fullmatch(plain) else "")
            lines.append(plain)
        else:
            lines.append("")
    # A full stop or a question mark inside backticks ends no sentence.
    text = re.sub(r"`[^`\n]*`", lambda code: code[0].replace(" ", "\0"), "\n".join(lines))
    said = [" ".join(each.split()).replace("\0", " ") for each in split_sentences(text)]
    yield from [each for each in said if len(each) <= LONGEST_SENTENCE][:_MOST_STATEMENTS]


def _as_inline_code(block: re.Match[str]) -> str:
    """A few commands after "Run these first:" join that sentence. Any other block is dropped."""
    lines = [line.partition("#")[0].strip() for line in block[2].splitlines()[1:]]
    commands = [f"`{line}`" for line in lines if line]
    return f": {', '.join(commands)}.\n\n" if block[1] and 0 < len(commands) <= 5 else "\n\n"


def things_at(text: str) -> tuple[list[Thing], str]:
    """The things that a text opens with, as in "`a`, `b` or `c`", and the rest of it."""
    things: list[Thing] = []
    rest = text
    while found := _thing_at(text):
        thing, after = found
        if (
            things
            and thing.kind is Kind.WORD
            and not (thing.is_quoted or things[0].kind is Kind.WORD)
        ):
            break
        things.append(thing)
        rest = after[noun.end() :] if (noun := _KIND_OF_THING.match(after)) else after
        if not (joint := _AND.match(rest)) or "use" in joint[0]:
            break
        text = rest[joint.end() :]
    return things, rest.strip()


def things_in(text: str) -> Iterator[Thing]:
    """Wherever they stand."""
    while text:
        things, rest = things_at(text)
        yield from (thing for thing in things if thing.kind is not Kind.WORD or thing.is_quoted)
        text = rest if things else text.partition(" ")[2]


def _thing_at(text: str) -> tuple[Thing, str] | None:
    text = text.lstrip()
    if not re.match(r"any\W*$|any(?: types?\b|[,.;])", text):
        text = text[filler.end() :] if (filler := _FILLER.match(text)) else text
    if quoted := re.match(r"`([^`]+)`|\"([^\"]+)\"|'([^']+)'", text):
        return _quoted(quoted[quoted.lastindex or 1].strip()), text[quoted.end() :]
    for name, path in _NAMED_FILES.items():
        if named := re.match(rf"(?i){name}\b(?!\.\w)", text):
            return Thing(Kind.PATH, path), text[named.end() :]
    words = list(re.finditer(r"\S+", text[:200]))
    if not words or not (first := words[0][0].rstrip(".,;:!?)").removeprefix("@/")):
        return None
    if size := _command_length([word[0] for word in words]):
        said = text[: words[size - 1].end()]
        said = said if said.endswith(" .") else said.rstrip(".,;:!?)")
        return Thing(Kind.COMMAND, first.lower() + said[len(first) :]), text[len(said) :]
    first += ")" * first.endswith("(")
    kind = _kind_of_word(first)
    is_a_folder = re.match(r"\W*(?:folder|directory|dir)\b", text[len(first) :])
    kind = Kind.PATH if is_a_folder and first.isidentifier() else kind
    return Thing(kind, first.removeprefix("@") if kind is Kind.PATH else first), text[len(first) :]


def _command_length(words: list[str]) -> int:
    """How many of these bare words are a known program with its verbs and options."""
    program, size = words[0].rstrip(".,;:!?)").lower(), 1
    if program not in PROGRAMS:
        return 0
    while size < len(words) and words[size - 1][-1] not in ".,;:!?)":
        word = words[size].rstrip(",;:!?)").removesuffix(".") or "."
        is_a_task = words[size - 1] == "run" or bool(re.fullmatch(r"\w+:[\w:-]+", word))
        is_all = word == "." and words[size - 1] == "add"
        if not (word in PROGRAMS[program] or re.match(r"--?[a-zA-Z]", word) or is_a_task or is_all):
            break
        size += 1
    return size if size > 1 or program not in _ALSO_WORDS else 0


def _quoted(text: str) -> Thing:
    first, *arguments = text.removeprefix("$ ").split() or [""]
    is_a_script = first.startswith("./") and bool(arguments or first.endswith(".sh"))
    if is_a_script or (program_name(first) in PROGRAMS and (arguments or "/" not in first)):
        return Thing(Kind.COMMAND, " ".join([first, *arguments]), is_quoted=True)
    kind = Kind.CODE if arguments and not first.startswith("--") else _kind_of_word(first)
    return Thing(kind, text, is_quoted=True)


def _kind_of_word(word: str) -> Kind:
    if re.fullmatch(r"--?[a-zA-Z][\w=-]*", word):
        return Kind.OPTION
    is_scoped_package = re.fullmatch(r"@[\w-]+/[\w-]+", word)
    is_a_choice = re.fullmatch(r"[A-Za-z]+/[A-Za-z]+", word) and word.lower() != word
    if _A_FILE.fullmatch(word) or (
        _A_PATH.fullmatch(word) and not (is_scoped_package or is_a_choice)
    ):
        return Kind.WORD if re.fullmatch(r"[A-Z]\w+\.js", word) else Kind.PATH
    is_plain = is_scoped_package or _AN_IDENTIFIER.fullmatch(word)
    is_code = not is_plain or (_LOOKS_LIKE_CODE.search(word) and not is_scoped_package)
    return Kind.CODE if is_code else Kind.WORD


def as_command(thing: Thing) -> str:
    """Up to its first placeholder or quoted text. Empty if it cannot be a command."""
    is_known = thing.kind is Kind.COMMAND
    if not (is_known or (thing.is_quoted and re.match(r"[a-z.][\w./-]*(?: [^=]|$)", thing.text))):
        return ""
    words = []
    for word in thing.text.split():
        if re.search(r"[<>\[\]{}\"'$|;&…]|\.\.\.$|^[A-Z_]{3,}$|X\.Y", word) and word != "./...":
            break
        words.append(word)
    return " ".join(words)


def as_glob(path: str) -> str:
    path = re.sub(r"<[^>]*>", "*", path).removeprefix("./")
    return f"{path}**" if path.endswith("/") else path
