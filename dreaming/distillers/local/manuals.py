"""How likely a sentence of an ordinary document is to be a team's rule, and not mere reference.

Nearly every sentence of a manual is true and lasting, so its wording and its page rank it. The
weights are log-odds, set by reading what real manuals yield. They order; they are not calibrated.
"""

import math
import re

from dreaming.findings import Finding, Segment
from mori_common.language.cues import cues_in

_BIAS = -0.6
_CEILING = 0.79  # Below the confidence of a rule from a rule file.
_CUES = {"we decided": 1.6, "choice": 1.6, "henceforth": 1.0, "norm": 1.0, "reason": 0.5}
_CUES |= {"general prohibition": 0.8, "stop doing": 0.8, "contrast": 0.3}
_WORDS = {
    r"^\W*(?:\w+:\W*)?(?:please )?(?:never|always|do not|don['’]t|avoid|prefer|nunca"
    r"|siempre)\b": 1.8,
    r"^\W*(?:warning|caution|danger|important|gotcha|beware|careful|heads[- ]up|ojo)\b": 1.2,
    r"\b(?:must|mustn['’]t|(?:should|may) (?:not|never|always|only)|shouldn['’]t|deben?)\b": 0.7,
    r"\b(?:forbidden|banned|mandatory|not allowed|prohibited|root cause|turn(?:s|ed) out)\b": 1.0,
    r"^\W*(?:all|every|no|any new|new|each)\b.{3,80}\b(?:must|should|needs?|requires?)\b": 0.7,
    r"\bwe (?:always|never|only|use|prefer|keep|require|follow|do not|don['’]t)\b": 1.2,
    r"\b(?:pull requests?|prs?|commits?|review(?:s|ed|ers?)?|merg\w+|deploy\w*|production)\b": 0.4,
    r"\b(?:secur\w+|unsafe|vulnerab\w+|data loss|corrupt\w*|silently|secrets?)\b": 0.4,
    # It speaks to a library's user, or describes what the code does.
    r"\b(?:these examples|we['’]d|necessarily|for the moment)\b": -1.2,
    r"\byou(?:r|['’]ll|['’]re)?\b": -0.7,
    r"\b(?:will|can|returns?|is (?:called|raised|used)|by default|argument|parameter)\b": -0.5,
    r"^\W*(?:if|when|while|unlike|to)\b": -0.5,
    # It means nothing without its page.
    r"^[^\w`]*(?:(?:this|that|these|those|it|they|such|here|then|therefore|thus|however|so|otherwise"
    r"|instead|also|additionally|since it|but|and|or|for example|in (?:this|that)|now|must|should"
    r"|the (?:method|function|class|value|argument|option|following))\b|\()": -2.0,
    r"\b(?:below|above|following|as follows|this (?:example|tutorial|step|method|option|setting))\b"
    r"|\b(?:this|these|it|them|so|here)\W*$": -1.5,
    r"(?::|e\.g\.|,)\W*$": -2.5,
    r"^.{320}": -0.8,
}
_PLACES = {
    r"contribut|style.?guide|cod\w+.style|convention|guideline|standards|policies|handbook|runbook"
    r"|playbook|post-?mortem|incident|gotcha|pitfall|best.practice|principles|onboarding": 1.2,
    r"example|sample|(?:^|/)api\b|reference|research|spike|archive|drafts?\b": -0.8,
    r"tutorial|quick.?start": -2.0,
    r"(?:^|/)(?:plans?|brainstorms?|thoughts|templates?)/": -1.5,
    # Orders for one subagent or command, which its harness gives it anyway.
    r"(?:^|/)\.\w+/(?:agents|commands|skills|prompts)/": -3.0,
}
# Law, news and other people's code set no rule for this team.
_NEVER = re.compile(
    r"(?i)(?:^|/)(?:licen[sc]es?|copying|notice|authors|change(?:s|log)|history|news|code.of.conduct"
    r"|release.notes|[^/]*announcement|[^/]*_template|vendor(?:ed)?|third.party|node_modules"
    r"|fixtures?|testdata)(?:\.[^/]*$|/|$)|\.min\.\w+$"
)
_IN_A_COMMENT = -1.6


def may_hold_rules(segment: Segment) -> bool:
    return not _NEVER.search(segment.source)


def worth_of(finding: Finding, segment: Segment) -> float:
    text, place = finding.body.lower(), f"{segment.source} {segment.heading}".lower()
    odds = _BIAS + _IN_A_COMMENT * (segment.form == "code")
    odds += sum(_CUES.get(cue, 0) for cue in cues_in(finding.quotes[0]))
    # Match both: the body has lost any "Warning:", and in the quote that can hide a "This".
    spellings = text, " ".join(" ".join(finding.quotes).lower().split())
    odds += sum(w for words, w in _WORDS.items() if any(re.search(words, s) for s in spellings))
    odds += sum(weight for words, weight in _PLACES.items() if re.search(words, place))
    return round(_CEILING / (1 + math.exp(-odds)), 3)
