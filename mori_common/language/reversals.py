"""The wordings with which people take a decision back, or change one."""

import re

_REVERSAL = re.compile(
    r"(?i)\b(?:go(?:ing)? back to|forget (?:what|about|that)|scrap\w*|never ?mind|revert\w*"
    r"|changed (?:my|our) mind|change of (?:plan|mind|policy)|(?:was|were) (?:wrong|a mistake)"
    r"|after all|switch\w* (?:\S+ ){0,5}to|now,? (?:not|instead))\b|^\W*actually\b"
)
_CHANGE = re.compile(
    r"(?i)\b(?:amend\w*|supersed\w*|overrid(?:es|ing) the|reverses|no longer|any ?more"
    r"|from now on|going forward|instead of the (?:old|earlier|previous)"
    r"|(?:update|change)s? to (?:the|our) (?:\S+ )?(?:rule|policy|decision)"
    r"|the (?:old|earlier|previous) (?:\S+ ){0,2}(?:rule|policy|decision|limit|cap|behaviou?r))\b"
)


def speaks_of_a_reversal(text: str) -> bool:
    return bool(_REVERSAL.search(text))


def speaks_of_a_change(text: str) -> bool:
    return speaks_of_a_reversal(text) or bool(_CHANGE.search(text))
