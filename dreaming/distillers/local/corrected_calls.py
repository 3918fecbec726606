"""A ban that answers a call which the agent has just made: "don't force push", "never run that".

The judge underrates so few words. That a guard from them fits the very call says more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dreaming.distillers.local.prompts import worded
from dreaming.findings import Finding, Priority, Segment
from dreaming.guards import suggest
from memories.canon.bindings import on_trial
from mori_common.guards import matching
from mori_common.guards.calls import Call
from mori_common.language.cues import PASSING, cues_in
from mori_common.language.phrasing import core_of, stands_alone
from mori_common.language.sentences import short_sentences
from mori_common.language.voices import Voice
from mori_common.types import Binding

SIGNAL = "it corrects a call"
_CHANCE = 0.55
_LONGEST_PROMPT, _CALLS = 4, 12  # Sentences; and the turn's last calls.


def corrections(earlier: Sequence[Segment], segments: Sequence[Segment]) -> Iterator[Finding]:
    calls: list[Segment] = []
    for place, segment in enumerate([*earlier, *segments]):
        if segment.voice == Voice.USER:
            said = short_sentences(segment.text) if calls and place >= len(earlier) else []
            for sentence in said if len(said) <= _LONGEST_PROMPT else ():
                yield from _correction(sentence, calls[-_CALLS:])
            calls = []
        elif segment.is_shell or segment.edited:
            calls.append(segment)


def _correction(sentence: str, calls: Sequence[Segment]) -> Iterator[Finding]:
    guards = suggest(sentence, calls=calls)
    bindings = [
        each for each in on_trial(guards) if each["guard"].keys().isdisjoint({"action", "after"})
    ]
    subject = next(filter(None, (_broken_by(call, bindings) for call in calls if bindings)), "")
    is_for_now = cues_in(sentence.replace(" again", "")) & PASSING or ", just " in sentence
    if subject and not is_for_now:
        statement = core_of(sentence)[0]
        if not (stands_alone(statement) and suggest(sentence)):
            statement = f"{statement.rstrip('.!')} (`{subject}`)."
        finding = worded(statement, [sentence])
        yield replace(finding, confidence=_CHANCE, signals=[SIGNAL], guards=guards)


def _broken_by(call: Segment, bindings: Sequence[Binding]) -> str:
    """The command or the glob of the first guard that would have stopped the call."""
    parsed = Call("", {"command": call.command * call.is_shell})
    met = [
        each for command in parsed.commands for each in matching.stopping(bindings, command, "", ())
    ]
    for path in [*(edit.path for edit in parsed.edits), *(call.files if call.edited else ())]:
        met += matching.covering(bindings, path, call.command)
    return next((each["guard"].get("command") or each["guard"]["edit"] for each in met), "")


def with_corrections(findings: list[Finding], found: Sequence[Finding]) -> list[Finding]:
    """Each replaces the judge's finding of the same words, unless that makes a card anyway."""
    for new in found:
        same = [old for old in findings if new.is_covered_by(old.body, old.quotes)]
        is_weak = (old.priority is Priority.LEAD or old.confidence < _CHANCE for old in same)
        if all(is_weak):
            findings = [*(old for old in findings if old not in same), new]
    return findings
