"""Tells a preference about its author ("answer briefly") from a rule about the repository."""

import re

from mori_common.language.cues import spoken

_ABOUT_THE_PERSON = re.compile(
    # How the agent should talk.
    r"\b(?:answer|reply|respond|talk|speak|write back|explain things)(?: to)?(?: me)?"
    r" (?:\w+ )?(?:brief\w*|concise\w*|terse\w*|short\w*|plain\w*|like|in \w+(?:ish|ese|an|ch))\b"
    r"|\b(?:be|stay) (?:more |less |very )?(?:brief|concise|terse|verbose|blunt|direct)\b"
    r"|\b(?:keep|prefer|like|want) (?:your |the )?(?:(?:short|brief|concise|terse) )?"
    r"(?:answers|replies|explanations)\b|\b(?:in|from|of) your (?:answers|replies|responses)\b"
    r"|\b(?:stop|dont|do not|never) (?:apologi[sz]|flatter|compliment)\w*"
    # When it should ask.
    r"|\b(?:without|before) (?:first )?(?:asking|checking with|telling)"
    r"(?: me)?(?: first)?(?:\W*$|[,;]| in | me\b)"
    r"|\b(?:talk|speak|reply|respond)\w* to me\b|\b(?:always|please) ask (?:first|before)\b"
    r"|\b(?:ask|check with|tell) me (?:first|before)\b"
    r"|\b(?:unless|until) i (?:\w+ly )?(?:ask|say|tell)\b"
    r"|\bwithout my (?:\w+ )?(?:permission|approval|consent|say)\b"
    # Who they are.
    r"|\b(?:call|address) me\b|\bmy name is\b|\bim (?:colou?r.?blind|dyslexic|new to)\b"
    r"|\brespond(?:e|eme) (?:siempre )?en\b|\bsin preguntar(?:me)?\b"
)
# Or about the product: "the CLI must never overwrite a file without asking".
_ABOUT_THE_TEAM = re.compile(
    r"\b(?:we|our|team|(?:this|the) (?:repo|repository|project))\b"
    r"|\b(?!(?:you|i|answers|replies|responses) )\w+ (?:must|should|shall|ha(?:s|ve) to|needs? to)"
    r"|^(?:the|an?|this|it) "
)


def is_personal(sentence: str) -> bool:
    plain = spoken(sentence)
    return bool(_ABOUT_THE_PERSON.search(plain)) and not _ABOUT_THE_TEAM.search(plain)
