"""Guards from a rule about order or company: "run X before a pull request", "change B with A"."""

import re
from collections.abc import Iterator, Sequence

from dreaming.findings import Segment
from dreaming.guards.code import SOURCE
from dreaming.guards.spellings import with_other_spellings
from dreaming.guards.things import Kind, as_command, as_glob, things_at, things_in
from mori_common.language.runners import BUILD, LINT, TEST, run_of
from mori_common.language.shell import steps_of
from mori_common.language.shell_syntax import commands_in
from mori_common.types import Guard

_OCCASIONS = {
    r"(?:open|creat|rais|submit|send|mak)\w* (?:\w+ ){0,2}(?:prs?|pull requests?|merge requests?)"
    r"|prs?|pull requests?|merge requests?": "gh pr create",
    r"commit\w*": "git commit",
    r"push\w*": "git push",
    r"merg(?:e|es|ing)": "gh pr merge",
    r"tag\w*": "git tag",
}
_WHO = r"(?:(?:you|we|u|an?|any|each|every|the|all|ever)\s+)*"
_BEFORE = re.compile(r"(?i)\b(?:before|prior to|ahead of|antes de)\s+")
_WITHOUT = re.compile(
    r"(?i)\b(?:never|don'?t|do not)\s+(.{3,60}?)\s+(?:without|until|unless|before)\s+(.*)"
)
_RUNS = re.compile(
    r"(?i)\b(?:r[au]n(?:ning)?|execute|pass(?:es|ing|ed)?|green|succeeds?|ejecuta)\b"
)
_IS_UNSURE = re.compile(
    r"(?i)\b(?:if|when|whenever|unless|touch\w*|affect\w*|relevant|user.facing|significant|notable)\b"
)
_NOT_AN_ORDER = re.compile(r"(?i)\?$|\b(?:no need|don'?t need|not need|skip|automatically|hook)\b")
_JOBS = {r"\b(?:tests?|test suite|specs)\b": TEST, r"\blint\w*": LINT, r"\bthe build\b": BUILD}
_CHANGES = r"(?:chang|edit|modif|touch|updat|add|bump|alter)\w*"
_UPDATES = re.compile(
    r"(?i)(?<!not )(?<!never )(?<!n't )\b(?:update|updating|change|regenerate|bump"
    r"|mirror \w+ (?:in|to)|add (?:\w+ ){0,4}?(?:to|in)|add(?: an?)?(?: short| new| brief)?"
    r"|document \w+ in|needs?(?: an?)?)\s+"
)
_WHEN = re.compile(
    rf"(?i)\b(?:when(?:ever)?|if|after|every ?time|any ?time|any|every|each)\s+{_WHO}"
)


def guards_in(statement: str, calls: Sequence[Segment]) -> Iterator[Guard]:
    statement = re.sub(r"(?i)\b(?:never|don'?t|do not) (?:forget to run|skip)\b", "Run", statement)
    if not _NOT_AN_ORDER.search(statement):
        yield from list(_in_order(statement, calls)) or _together(statement)


def _in_order(statement: str, calls: Sequence[Segment]) -> Iterator[Guard]:
    if without := _WITHOUT.search(statement):
        occasions, _ = _occasions_at(re.sub(r"^run ", "", without[1]))
        first = without[2]
    elif before := _BEFORE.search(statement):
        occasions, rest = _occasions_at(statement[before.end() :])
        first = statement[: before.start()]
        is_listed = rest.startswith(": `")
        first = f"run {rest}" if is_listed else first if _RUNS.search(first) else rest
        if re.search(r"(?i)\b(?:never|don'?t|do not)\b", first):
            return
    else:
        return
    action = Guard(action="warn") if _IS_UNSURE.search(statement) else Guard()
    checks = _checks_in(first, calls) if _RUNS.search(first) else []
    yield from with_other_spellings(
        [
            Guard(command=at, after=check) | action
            for at in occasions
            for check in checks
            if check != at
        ]
    )


def _occasions_at(text: str) -> tuple[list[str], str]:
    """The commands meant by "committing or pushing", and the rest of the text."""
    commands: list[str] = []
    while True:
        text = re.sub(rf"(?i)^{_WHO}(?:run(?:ning)? )?", "", text)
        named, rest = things_at(text)
        if named and named[0].kind is Kind.COMMAND:
            return [*commands, as_command(named[0])], rest
        for words, command in _OCCASIONS.items():
            if found := re.match(rf"(?i)(?:{words})\b", text):
                commands.append(command)
                text = text[found.end() :]
                break
        else:
            return commands, text
        if not (joint := re.match(r" ?(?:or|and|/) ?", text)):
            return commands, text
        text = text[joint.end() :]


def _checks_in(text: str, calls: Sequence[Segment]) -> list[str]:
    """The commands that it names; or for "the tests", those by which this session ran them."""
    text = re.split(r"(?i); | because |, (?:not|never) ", text)[0]
    named = [thing for thing in things_in(text) if thing.kind is not Kind.OPTION]
    scripts = [
        thing.text
        for thing in named
        if as_command(thing) and (thing.kind is not Kind.PATH or thing.text.endswith(".sh"))
    ]
    steps = [" ".join(c.layers[-1]) for script in scripts for c in commands_in(script) if c.layers]
    if not steps:
        ran = (run_of(step) for call in calls if call.is_shell for step in steps_of(call.command))
        latest = {run.job: run.program for run in ran if run}
        steps = [
            latest[job] for words, job in _JOBS.items() if job in latest and re.search(words, text)
        ]
        steps = [re.sub(r"^npm (?!test$)", "npm run ", step) for step in steps]
    return [step for step in steps if not step.startswith("cd ")][:5]


def _together(statement: str) -> Iterator[Guard]:
    paths = [as_glob(thing.text) for thing in things_in(statement) if thing.kind is Kind.PATH]
    if re.search(r"(?i)\bin sync\b|\b(?:change[ds]?|updated) together\b", statement):
        if len(paths) == 2:
            yield {"edit": paths[0], "with": paths[1]}
            yield {"edit": paths[1], "with": paths[0]}
        return
    first = _changed_first(statement)
    partners = [
        as_glob(thing.text)
        for verb in _UPDATES.finditer(statement)
        for thing in things_at(statement[verb.end() :])[0]
        if thing.kind is Kind.PATH and as_glob(thing.text) not in first
    ]
    for partner in dict.fromkeys(partners):
        is_habitual = re.search(
            r"(?i)\b(?:always|every|each|commit\w*|pull request|prs?)\b", statement
        )
        if first:
            for path in first:
                yield {"edit": path, "with": partner}
        elif is_habitual and partner.lower().endswith("changelog.md"):
            # Not every commit of a change needs an entry of its own.
            yield {"edit": SOURCE, "with": partner, "action": "warn"}


def _changed_first(statement: str) -> list[str]:
    """The paths in "when you change `a`", "whenever `a` changes" and "any change to `a`"."""
    for when in _WHEN.finditer(statement):
        text = statement[when.end() :]
        verb = re.match(rf"(?i){_CHANGES}\s+(?:(?:\w+ ){{0,4}}?(?:to|in|of) )?", text)
        things, rest = things_at(text[verb.end() :] if verb else text)
        paths = [as_glob(thing.text) for thing in things if thing.kind is Kind.PATH]
        if paths and (verb or re.match(rf"(?i)(?:is |are |gets )?{_CHANGES}", rest)):
            return paths
    return []
