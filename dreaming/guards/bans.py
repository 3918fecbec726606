"""Guards from a rule that forbids something: "use X, never Y", or "never edit PATH".

What is forbidden must be the object of the ban. A ban that holds only in some case, which a
program cannot tell, gives a warning at most.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from dreaming.guards import code
from dreaming.guards.spellings import commands_meant, with_other_spellings
from dreaming.guards.things import Kind, Thing, as_command, as_glob, things_at, things_in
from mori_common.types import Guard

_NEGATION = re.compile(
    r"(?i)(?<![\w`-])(?:never(?: ever)?|(?:do|must|should|may|shall)(?: ?n[o']?t| never)(?: ever)?"
    r"|(?<!to )avoid|stop|quit|(?<!is )(?<!are )(?<!does )(?<!did )(?<!will )not"
    r"|no(?: more| longer)?|instead of|rather than|over|nunca|no uses)[ ,]+"
)
_PASSIVE = re.compile(
    r"(?i) (?:(?:is|are) (?:banned|forbidden|prohibited|not allowed|(?P<file>off.limits|read.only))"
    r"|(?:must|should|may)(?: ?n[o']t| never) be (?:\w+ly )?(?P<verb>\w+))\b"
)
_CLAUSE_END = re.compile(
    r"(?i)(`[^`]*`)|([;:!(]|[.,](?: |$)| [-–—]+ |—"
    r"| (?:because|since|as it|so|but|(?<=\S )use|and (?:use|run))\b)"
)
_VERBS = {
    "run": r"r[au]n(?:ning)?|execut\w+|invok\w+|do|try|pass(?:ing)?|ejecutes",
    "use": r"us(?:e|es|ed|ing)|call(?:ed|ing)?|reach for|rely on|go with",
    "edit": r"(?:hand.)?edit\w*|modif\w+|chang(?:e|ed|ing)|touch\w*|updat\w+|alter\w*|delet\w+"
    r"|(?:over|re)writ\w+|writ\w+ (?:to|in|into)|remov\w+|mess\w* with|make (?:changes|edits) to"
    r"|toques",
    "commit": r"(?:\w+ or )?commit\w*|check in|stage",
    "say": r"say(?:ing)?|mention\w*|name|writ\w+(?= [\"“])",
    "add": r"add(?:ing)?|leav\w+|writ\w+|introduc\w+|put",
    "import": r"import(?:ed|ing)?(?: from)?|depend on|install(?:ing)?",
}
_VERB = re.compile(
    r"(?i)(?:(?:ever|just|directly|manually|want to|want you to|try to)\s+)*(?:(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _VERBS.items())
    + r")(?:\s+|$))?"
)
_TRUNK = (
    r"(?:directly |straight )?(?:to|on|onto|into) (?:the )?`?(main|master|trunk|develop)\b`?"
    r"(?:(?: or |/)`?(?:main|master)\b`?)?(?: branch)?"
)
_DEEDS = {
    r"(?:do |use )?(?:a )?force.?push\w*": "git push --force",
    r"push\w* (?:with |using )?(?:force|`?--force`?)(?!-)": "git push --force",
    r"amend\w*(?: commits?)?": "git commit --amend",
    r"rebas\w+": "git rebase",
    r"hard.reset\w*": "git reset --hard",
    r"(?:use )?(?:git )?stash(?:ing)?(?: changes)?": "git stash",
    r"squash.merg\w+(?: prs| pull requests)?": "gh pr merge --squash",
    r"(?:skip|bypass)\w* (?:the |our )?(?:git |(?:pre-)?commit |pre-push )?hooks?": "--no-verify",
    r"(?:commit|push)\w* (?:with|using) `?--no-verify`?": "--no-verify",
    r"merg\w+ (?:the |a |any )?(?:prs?|pull requests?)": "gh pr merge",
    r"merg\w+ (?:in)?to (?:main|master)(?! directly)": "gh pr merge",
    r"(?:commit or push|push or commit)(?: code| changes| anything)?": "git commit, git push",
    r"push(?:ing|es)?(?: code| changes| commits| anything)?": "git push",
    r"commit(?:ting)?(?: code| changes| anything)?(?= (?:without|unless|until))": "git commit",
}
_CHANGES_NOTHING = re.compile(
    r"(?i)(?:\W|here|again|ever|directly|at all|anywhere|anymore|any ?more|please|yourself|locally"
    r"|by hand|manually|for anything|instead|at any time|under any circumstances?|from now on|ok"
    r"|(?:in|for|on) (?:this|the|our) (?:repo\w*|project|code ?base|monorepo|code)"
    r"|from (?:a|your) (?:laptop|machine)|in (?:new |production )?code)*"
)
_NEEDS_LEAVE = re.compile(
    r"(?i)\W*(?:\w+ly |yourself |on your own )?(?:without|unless|until|before)\b.{0,30}"
    r"\b(?:ask|told|tell|say|permission|approv|confirm|request|instruct|consent|check\w* with)"
)
_A_CASE = re.compile(
    r"(?i)\W*(?:if|when|whenever|while|during|unless|for(?! now)|on|in(?! (?:this|our))|after)\b"
)
_NOT_A_RULE = re.compile(
    r"(?i)\?$|\b(?:for now|yet|this time|today|right now|need to|have to|forget)\b"
)
_REPORTS = re.compile(
    r"(?i)\b(?:i|it|that|which|they|has|have|there is|there's|there are|why|if|was|were)\s+$"
)
_BEFORE_AN_ORDER = re.compile(
    r"(?i)(?:^|[^\w\s`]|\b(?:we|you|u|agents|please|pls|and|so|but|also|just|no|ok|again|hey|said))\s*$"
)
# All that may stand before a ban that is for everyone, everywhere: "Always use X here, and".
_FOR_ALL = re.compile(
    r"(?i)\W*(?:(?:no|ok|also|and|but|so|please|pls|again|always|only|just|we|you|u|agents?|should"
    r"|must|important|critical|note|remember|i said|i told you|from now on|going forward"
    r"|(?:in )?(?:this|the|our) (?:repo\w*|project|code ?base|team))\W+)*"
    r"(?:(?:uses?|run|prefer|import)\W(?:\W*[\w.-]+(?![\w.-])){0,3}\W*)?"
)
_CLAUSE_START = re.compile(r"[,;:!(—]| [-–] |\b(?:so|to)\b")
_WITHIN = re.compile(
    r"(?i)(?:(?:the|an?|any) )?(?:generated |(?P<which>\w+ ))??\w+ (?:in|under) (?=\S*/)"
)
_UTILITIES = ("grep", "find", "cat", "sed", "awk", "curl", "rm", "kill")
_ADVICE = re.compile(r"(?i)\b(?:use[sd]?|using|run|prefer|with|via|through|always|usa)\s+")
MADE_BY_A_TOOL = re.compile(r"(?i)by hand|hand.edit|manually|directly|generat|lock")


@dataclass(frozen=True)
class Ban:
    verb: str  # A key of `_VERBS`; empty in "X, not Y".
    words: str  # From just after the negation to the end of its clause.
    text: str  # From just after the verb to the end of the sentence.
    before: str
    is_soft: bool = False  # "Prefer", or "avoid".

    @property
    def is_for_all(self) -> bool:
        """Whether its own clause confines it to nobody and nothing, as "workers must not" does."""
        return bool(_FOR_ALL.fullmatch(_CLAUSE_START.split(_masked(self.before))[-1]))


def bans_in(statement: str) -> Iterator[Ban]:
    if _NOT_A_RULE.search(statement):
        return
    masked = _masked(statement)
    if passive := _PASSIVE.search(masked):
        verb = "edit" if passive["file"] else _verb_at(f"{passive['verb']} ")[0]
        subject = re.sub(r" (?:is|are) .*", "", statement[: passive.start()])
        text = subject + statement[passive.end() :]
        yield Ban(verb, clause_at(text), text, "")
    for negation in () if passive else _NEGATION.finditer(masked):
        before, after = statement[: negation.start()], statement[negation.end() :]
        word = negation[0].lower().strip()
        if _forbids(word, masked[: negation.start()]):
            verb, text = _verb_at(after)
            yield Ban(verb, clause_at(after), text, before, is_soft=word in ("over", "avoid"))


def _masked(text: str) -> str:
    return re.sub(r"`[^`]*`", lambda quoted: "`" * len(quoted[0]), text)


def _forbids(negation: str, before: str) -> bool:
    """And does not answer, describe or report: "no, use X", "tests do not use X", "I never did"."""
    if negation == "no," or _REPORTS.search(before):
        return False
    if negation in ("not", "instead of", "rather than", "over"):
        is_an_aside = before.count("(") > before.count(")") and not before.endswith("(")
        advice = (
            re.search(r"(?i)\bprefer", before) if negation == "over" else _ADVICE.search(before)
        )
        return bool(advice) and not is_an_aside
    return not negation.startswith(("do", "no", "stop")) or bool(_BEFORE_AN_ORDER.search(before))


def _verb_at(text: str) -> tuple[str, str]:
    verb = _VERB.match(text)
    return (verb.lastgroup or "", text[verb.end() :]) if verb else ("", text)


def clause_at(text: str) -> str:
    ends = (found.start() for found in _CLAUSE_END.finditer(f" {text}") if found[2])
    return f" {text}"[: next(ends, None)].strip()


def guards_in(statement: str) -> list[Guard]:
    guards: list[Guard] = []
    for ban in bans_in(statement):
        advice = [
            thing
            for verb in _ADVICE.finditer(statement.replace(ban.words, "", 1))
            for thing in things_at(verb.string[verb.end() :])[0]
        ]
        found = list(_against_a_deed(ban)) or list(_against_things(ban, advice, statement))
        found = found or list(_against_wording(ban))
        guards += with_other_spellings(found, [c for c in map(as_command, advice) if c])
    return guards


def action_for(ban: Ban, rest: str, *, has_advice: bool = False) -> Guard:
    """From what follows the forbidden thing. With advice, "to install" is no condition."""
    if _NEEDS_LEAVE.match(rest):
        return {"action": "ask"}
    rest = "" if re.match(r"(?i)\W*(?:to|for) ", rest) and has_advice else rest
    is_excepted = re.match(r"(?i)\W*(?:except|unless|only)\b", rest)
    is_plain = _CHANGES_NOTHING.fullmatch(clause_at(rest)) and not is_excepted
    is_wide = (ban.is_for_all or has_advice) and not _A_CASE.match(ban.before)
    return {} if is_plain and is_wide and not ban.is_soft else {"action": "warn"}


def _against_a_deed(ban: Ban) -> Iterator[Guard]:
    """Named in plain words, as in "never force-push to main"."""
    found = (
        (re.match(rf"(?i)(?:{words})(?![\w-])\s*", ban.words), c) for words, c in _DEEDS.items()
    )
    deed, commands = next((each for each in found if each[0]), (None, ""))
    for command in commands.split(", ") if deed else ():
        rest = ban.words[deed.end() :] if deed else ""
        action = action_for(ban, rest)
        if command.startswith("git push") and (trunk := re.match(_TRUNK, rest)):
            yield from _pushes(command, trunk[1], action_for(ban, rest[trunk.end() :]))
        elif command not in ("git push", "git commit") or action.get("action") == "ask":
            yield from (Guard(command=each) | action for each in commands_meant(command))


def _pushes(command: str, branch: str, action: Guard) -> Iterator[Guard]:
    """Its options may stand before the branch, or after it."""
    yield Guard(command=f"{command} {branch}") | action
    if option := command.removeprefix("git push").strip():
        yield Guard(command=f"git push {branch} {option}") | action
    else:
        yield Guard(command=f"git push HEAD:{branch}") | action


def _against_things(ban: Ban, advice: list[Thing], statement: str) -> Iterator[Guard]:
    idiom = code.idiom_at(ban.text)
    things, rest = ([idiom[0]], idiom[1]) if idiom else things_at(ban.text)
    if re.match(r"(?i)(?:it|them|(?:this|that|these|those)(?: files?)?)\b", ban.text):
        things = [thing for thing in things_in(ban.before) if thing.kind is Kind.PATH]
        things = things if len(things) == 1 else []
        rest = re.sub(r"^\w+(?: files?)?", "", ban.text)
    elif ban.verb == "commit" and (
        within := re.search(r"^.{0,80}? (?:in|under) (?=\S*/)", ban.text)
    ):
        things, rest = things_at(ban.text[within.end() :])[0], ""
        ban = replace(ban, is_soft=within[0].count(" ") > 3 and " those " not in within[0])
    elif ban.verb == "edit" and (within := _WITHIN.match(ban.text)):
        things, rest = things_at(ban.text[within.end() :])
        ban = replace(ban, is_soft=bool(within["which"]))  # "The applied migrations in".
    option, after_option = things_at(re.sub(r"^(?:with|using) |.*", "", rest, count=1))
    advises_a_command = any(t.kind is Kind.COMMAND or " " in as_command(t) for t in advice)
    for thing in things:
        is_run = ban.verb == "run" or thing.kind is Kind.COMMAND or advises_a_command
        command = thing.text if thing.kind is Kind.OPTION else as_command(thing) * is_run
        if thing.kind is Kind.PATH and ban.verb in ("edit", "commit"):
            yield _against_a_path(ban, as_glob(thing.text), rest, statement)
        elif advice and command in _UTILITIES:
            continue  # It has many uses, and what is advised replaces only one of them.
        elif command and ban.verb in ("run", "use", "") and thing.text.lower() != "eslint":
            if option and option[0].kind is Kind.OPTION:
                command, rest = f"{command} {option[0].text}", after_option
            if command.startswith("-") and (named := _command_before(ban)):
                command = f"{named} {command}"
            action = action_for(ban, rest, has_advice=bool(advice))
            if (trunk := re.match(_TRUNK, rest)) and command.startswith("git push"):
                yield from _pushes(command, trunk[1], action_for(ban, rest[trunk.end() :]))
            else:
                excepted = things_at(re.sub(r"^without |.*", "", rest, count=1))[0]
                if excepted and excepted[0].text.startswith("-"):
                    action = Guard(unless=f"{command} {excepted[0].text}")
                yield from (Guard(command=each) | action for each in commands_meant(command))
        elif ban.verb in ("use", "add", "import", "commit", ""):
            yield from _against_code(ban, thing, rest, advice)


def _against_wording(ban: Ban) -> Iterator[Guard]:
    """A phrase that may not be written, or a version that may not be set by hand."""
    if re.match(
        r"(?i)(?:bump|change|edit)\w* (?:\w+ ){0,2}versions? (?:by hand|manually)", ban.words
    ):
        yield code.VERSION_BY_HAND
    phrase = re.match(r"""[`"“]([^`"”]{3,60})[`"”]|([\w-]{4,})(?= in )""", ban.text)
    if ban.verb == "say" and phrase:
        rest = clause_at(ban.text[phrase.end() :])
        places = [as_glob(thing.text) for thing in things_in(rest) if thing.kind is Kind.PATH]
        for place in places or ["*.{md,mdx,rst}"] * bool(
            re.search(r"\bdoc(?:s|umentation)\b", rest)
        ):
            yield code.guard_against_phrase(phrase[1] or phrase[2], place)


def _command_before(ban: Ban) -> str:
    """For "`git push --force-with-lease`, never `--force`"."""
    named = [as_command(thing) for thing in things_in(ban.before) if thing.kind is Kind.COMMAND]
    return named[-1].partition(" -")[0] if named else ""


def _against_a_path(ban: Ban, path: str, rest: str, statement: str) -> Guard:
    if ban.verb == "commit":
        return Guard(command=f"git add {path.removesuffix('**')}") | action_for(ban, rest)
    guard = Guard(edit=path) | action_for(ban, rest)
    # Its tool may change it, and a diff cannot tell who did.
    return guard | Guard(ci=False) if MADE_BY_A_TOOL.search(statement) else guard


def _against_code(ban: Ban, thing: Thing, rest: str, advice: list[Thing]) -> Iterator[Guard]:
    places, after = (
        things_at(rest) if re.match(r"(?:in|under|inside|within) ", rest) else ([], rest)
    )
    opening, unread = things_at(ban.before) if re.match(r"(?i)in |under ", ban.before) else ([], "")
    place = next((each.text for each in (*places, *opening) if each.kind is Kind.PATH), "")
    if place:
        ban = replace(ban, before=unread if opening else ban.before)
        rest = after if places else rest
    is_a_name = thing.is_quoted and thing.kind is Kind.WORD and thing.text.islower()
    is_a_package = ban.verb == "import" or (is_a_name and bool(advice or ban.verb == "use"))
    guard = code.guard_against(thing, as_glob(place), is_a_package=is_a_package)
    if guard and not any(re.search(guard["adds"], each.text) for each in advice):
        action = action_for(ban, rest)
        # A name is often right elsewhere, so the whole sentence must be about it, everywhere.
        is_an_idiom = code.is_an_idiom(thing)
        is_general = not action and _FOR_ALL.fullmatch(_masked(ban.before))
        yield from [guard | action] * bool(
            is_general or (is_an_idiom and (thing.is_quoted or not action))
        )
