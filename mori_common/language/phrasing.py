"""Turns a sentence as it was typed into a statement that stands alone."""

import re
from collections.abc import Set

from mori_common.language.cues import spoken
from mori_common.language.search_terms import terms_of

# "Update CLAUDE.md to say that X", "can the rules make sure you X?": the statement is X.
_FOR_A_RULE_FILE = re.compile(
    r"(?i)(?:\b(?:claude|agents|gemini)(?:\.md| file)|\.mdc|\brules?|\bmemory)\b.{0,40}?"
    r"(?:\b(?:says?|saying|specif(?:y|ies|ying)|stat(?:es?|ing)|mention(?:ing)?"
    r"|(?:ensure|make sure)(?= (?:that|you|we)))"
    r"(?: that| to)?(?: you)?:? |(?:(?<=\.md)|(?<=rules)|(?<=memory)|(?<=a rule))(?: that|:) )"
    r"(?=\S+ \S+ \S)"
)
_RECORDING = re.compile(
    r"(?i)\b(?:add|update|improve|put|write|change|create|make|record|document|note|save|say)\b"
)
_CHATTER = re.compile(
    r"(?i)^\W*?(?:(?:ok|okay|yes|yeah|yep|no|nope|also|and|but|btw|oh|hmm+|ugh|please|pls|again"
    r"|alright|great|one more thing|quick thing)(?:[,:.!]+\s+|\s+(?<!no )))+"
)
_MENTION = re.compile(r"(?:\s+(?:according to|per))?\s+@\S+\.mdc\b ?")

_NO_NOUN = (
    r"(?: *(?:$|[,.;:!?)])| (?:is|isnt|are|was|should|shouldnt|will|would|must|can|cant|needs?|has"
    r"|does|doesnt|means|in|on|for|to|with|from|and|but|before|after|again|way|ones?|instead|going"
    r"|every\w*|automatically|without|unless|when|because|up)\b)"
)
_POINTER = re.compile(
    r"\b(?:it|its|they|them|theyre|thats|in there|the (?:former|latter|above|same|other one)"
    rf"|(?:this|that|these|those)(?={_NO_NOUN}))\b"
)
_POINTS_AT_A_THING = re.compile(
    r"\b(?:this|these|those|(?:^|(?<=in )|(?<=to )|(?<=use )|(?<=edit )|(?<=touch )"
    r"|(?<=chose )|(?<=picked )|(?<=with )|(?<=from )|(?<=on )|(?<=of )|(?<=for ))that)"
    rf"(?!{_NO_NOUN}| (?:repo|project|code ?base|team|monorepo|service|app\b|machine)) \w"
    r"|\boption #?(?:\d|[a-d]\b)|\bthe (?:first|second|third|last) (?:one|option|part)\b"
)
_DUMMY_IT = re.compile(
    r"\b(?:it(?:s| is) (?:\w+ )?(?:important|better|fine|ok|required|forbidden|expected)"
    r" (?:to|that)|it turn(?:s|ed) out)"
)
_UP_TO_THE_LAST_CLAUSE = re.compile(
    r".*(?:[,;:.!(]| -|\b(?:and|but|or|because|so|since|as|when|whenever|before|after|if|unless"
    r"|until|then|that|which|who|where|without|instead of|by|while|once|though|how|why"
    r"|(?<!decided )to))(?!\S)"
)
_REFERS_WITHIN_ITS_CLAUSE = re.compile(
    r"\b(?:its|they|theyre|(?:in|on|with|for|of|from|about|under|inside|around) (?:it|them))$"
)
_VERB = re.compile(r"\b(?:(?:always|never|dont|do not|we|you|should|must|please|to) )+\w+")
_GOES_ON = re.compile(
    r"(?i)(?:its?|that|this|they|those|otherwise|because|since|so|we got|we had|last time|si no"
    r"|porque|eso|así)\b"
)
# Words that a pronoun cannot be standing for.
_NAMES_NOTHING = frozenset(
    terms_of(
        """always never not no don't dont doesnt cant wont must need want use using keep make sure
        run add put write call set get go going let lets leave remove delete change touch edit stop
        avoid remember note mind forget please now future forward next time just only really ever
        also yes yeah ok okay but because think prefer like decided agreed chose doing fix check
        commit push ask try test update treat handle mock log store read give take way still again
        actually thing every rule general told said many times im ive id youre weve"""
    )
)


def core_of(sentence: str) -> tuple[str, bool]:
    """What it states, and whether it asks for that to go into the agent's rules."""
    wrapper = _FOR_A_RULE_FILE.search(sentence)
    is_for_rules = bool(wrapper and _RECORDING.search(sentence[: wrapper.end()]))
    core = sentence[wrapper.end() :].rstrip("?") if wrapper and is_for_rules else sentence
    if core.startswith("(") and core.rstrip(".").endswith(")"):
        core = core.rstrip(".")[1:-1]
    return _MENTION.sub("", _CHATTER.sub("", core)).strip() or sentence, is_for_rules


def stands_alone(statement: str) -> bool:
    """It has no "it" or "this" whose subject is somewhere else in the conversation."""
    plain = _DUMMY_IT.sub("", spoken(statement.replace("`", "")))
    pointers = (found for kind in (_POINTER, _POINTS_AT_A_THING) if (found := kind.search(plain)))
    is_whole = not statement.rstrip().endswith(":")
    return is_whole and all(_names_something(plain[: found.start()], found) for found in pointers)


def goes_on(sentence: str) -> bool:
    """Whether it opens as a continuation of the sentence before it."""
    return bool(_GOES_ON.match(sentence))


def may_explain(cues: Set[str]) -> bool:
    """Whether a sentence with these cues could be the reason for the one beside it."""
    return not cues & {"question", "order", "chat", "short", "for now"}


def _names_something(before: str, pointer: re.Match[str]) -> bool:
    # In "deploy it", "it" refers outside its clause. In "a file with a key in it", inside.
    if not _REFERS_WITHIN_ITS_CLAUSE.search(f"{before[-12:]}{pointer[0]}"):
        earlier = _UP_TO_THE_LAST_CLAUSE.match(before)
        before = f"{earlier[0]} " if earlier else ""
    named = set(terms_of(_VERB.sub("", before))) - _NAMES_NOTHING
    # "This file" is some file on the screen, unless a sentence before it has named one.
    return bool(named) and (pointer.re is _POINTER or bool(re.search(r"[.!:] ", before)))
