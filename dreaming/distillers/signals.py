"""The named signs that a sentence will outlast its task, or will not.

Each has a starting weight in log-odds, which fitting then corrects: there are too few real labels
to learn a rare sign from nothing.
"""

import re
import unicodedata

from dreaming.distillers.prose.cues import cues_in
from governance.review.statements import is_question

_LEAD_IN = (
    r"^\W*(?:(?:ok|okay|yes|yeah|yep|no|nope|also|and|but|so|btw|oh|hmm+|now|then|just|please|pls"
    r"|again|actually|wait|great|good|one more thing|note|important|reminder|remember)\W+)*"
)
_CLAUSE = rf"(?:{_LEAD_IN}|[,;:(.-] ?(?:(?:and|but|also|so|please) )*| (?:and|but|also|please) )"
# Not inside "if we…" or "check that we…", where nothing is being asserted.
_WE = r"(?<!if )(?<!when )(?<!do )(?<!can )(?<!that )(?<!guess )(?<!think )(?<!reason )\b(?:we|i)"
_ORDER = (
    r"(?!(?:\w{2,}[^e]ed|used|\w+[^sui]s|the|an?|in|at|on|been|seen|got|saw|forget|said|had|did"
    r"|mind|null|true)\b)\w"
)
_HABITS = (
    "use|add|write|put|create|make|mock|edit|touch|import|call|store|log|commit|push|run|ask|leave"
    "|hard.?code|include|modify|skip|ignore|swallow|install|merge|rebase|amend|guess|assume|rely"
)
_PARTICULAR = r"(?!(?:the|this|that|these|those|it|them|anything|yet|now|my|until|there|here)\b)"

_SIGNS: dict[str, tuple[float, str]] = {
    "always, as an order": (
        3.6,
        rf"(?:{_CLAUSE}|\b(?:sure|remember|you) to )(?:always|never|siempre|nunca) {_ORDER}"
        rf"|\b(?:dont|do not) ever\b|\bnever ever\b",
    ),
    "we always": (2.4, rf"{_WE} (?:always|never|only ever) (?!get|see|have\b|know){_ORDER}"),
    "you should always": (
        3.6,
        r"\b(?:you|we|u) (?:should|must|need to|have to) (?:always|never)"
        rf"|\b(?:sure|ensure) (?:that )?(?:you|we|u) (?:always|never) {_ORDER}",
    ),
    "must always": (1.5, r"\b(?:should|must|shall) (?:always|never)|\b(?:always|never) be\b"),
    "henceforth": (
        3.8,
        r"\b(?:from (?:now|here) on|(?:going|moving) forwards?|henceforth|for future reference"
        r"|for the record|a partir de ahora|en adelante)\b"
        rf"|{_CLAUSE}(?:in (?:the )?future|next time|for the future)\b",
    ),
    "in every case": (
        2.6,
        r"\b(?:in all cases|as a (?:general )?rule|wh(?:erever|enever) (?:we can|you|possible)"
        r"|at all times|no exceptions?|under (?:any|no) circ\w+|(?:any|every) ?time you"
        r"|across the (?:board|repo|codebase|project)|for (?:everything|all our)"
        r"|, (?:always|ever)\W*$)"
        rf"|{_CLAUSE}(?:in general|generally)\b",
    ),
    "everywhere": (1.0, r"\b(?:everywhere|anywhere|(?:all|any|every) new|all (?:of )?our)\b"),
    "when you": (0.8, rf"{_CLAUSE}(?:when|whenever|before|after) (?:you|u) \w"),
    "in this repository": (
        2.2,
        r"\b(?:in|for|on) (?:this|our) (?:repo|repository|codebase|code base|project|team|monorepo)"
        r"\b|\baround here\b|\buse \S+ (?:not \S+ )?here\b"
        r"|\ben este (?:repo|repositorio|proyecto|equipo)\b",
    ),
    "our practice": (
        1.8,
        r"(?<!if )(?<!when )(?<!do )(?<!can )(?<!could )(?<!should )\bwe (?:(?:only|explicitly"
        r"|usually|generally|normally|all) )?(?:use|prefer|keep|follow|avoid|pin|write|run|name"
        r"|put|store|deploy|support|squash|treat|stick|favou?r)\b|\b(?:usamos|preferimos)\b",
    ),
    "we do not": (
        1.8,
        rf"{_WE}(?<!i) (?:dont|do not|no longer) "
        rf"(?:{_HABITS}|do|keep|support|allow|accept|want to use)\b",
    ),
    "taste": (
        1.8,
        r"\bi (?:really |much |strongly )?(?:prefer|hate|dislike|cant stand|never want|always want"
        rf"|dont like (?:to|when|\w+ing|\w+s)\b)|\bmy preference\b|{_CLAUSE}(?:prefer|favou?r)\b",
    ),
    "norm": (
        2.0,
        r"\b(?:(?:our|the|a|by|team|general|overriding|golden|hard|house) (?:convention|policy"
        r"|principle|philosophy|directive)|house style|rule of thumb|source of truth"
        r"|(?:our|the|general|team|hard|golden) (?:rule|standard) (?:is|here))\b"
        r"|\b(?:rule|policy):",
    ),
    "names a rule file": (
        0.8,
        r"\b(?:claude|agents|gemini)\.md\b|\.mdc\b|cursor ?rules?\b|\b(?:your|to) memory\b",
    ),
    "asks to record": (
        1.4,
        rf"{_CLAUSE}(?:remember|note (?:this|that)|(?:keep|have|bear) in mind|dont forget"
        r"|write (?:this|that) down|make a note|memori[sz]e|recuerda)\b",
    ),
    "said before": (
        1.8,
        r"\b(?:how many times|i(?:ve)? (?:already |just |keep )?(?:told|telling) you"
        r"|i keep (?:saying|having))\b",
    ),
    "stop doing": (1.8, rf"{_CLAUSE}(?:stop|quit|avoid) (?:\w+ )?\w+(?<!th)ing\b"),
    "no such things": (1.2, rf"{_CLAUSE}no (?!need|worries|thanks|changes|its|this|thats)\S+s\b"),
    "is always done": (
        1.6,
        r"\b(?:is|are|be) (?:always|only ever) \w+ed\b|\w+s always (?:go|live)\b",
    ),
    "must not be": (1.0, r"\b(?:must|may|should) (?:not|never|only) be \w+ed\b"),
    "general prohibition": (
        2.0,
        rf"(?:{_CLAUSE}|\b(?:you|we) should(?=nt| not) ?)(?:dont|do not|n[o]?t) (?:{_HABITS})"
        rf" (?:{_PARTICULAR}|(?<=mock )|(?<=code ))\w",
    ),
    "this, not that": (
        1.8,
        r"\b(?:use|using|uses|with|through|via|in|on|from|as)\b.{1,60}"
        r"(?:(?:,| and| but) (?:not|never)|instead of|rather than) \w|\buse (?:\S+ ){1,2}not \w",
    ),
    "use": (0.7, rf"{_LEAD_IN}(?:only |just )?(?:use|run using|stick (?:to|with)) {_PARTICULAR}"),
    "we decided": (
        2.8,
        r"(?<!what )\b(?:we|team|i)(?:ve| have| has)? (?:\w+ly |already |all )?(?:decided|agreed"
        r"|chose|chosen|choosed|picked|settled|standardi[sz]ed|went with|adopted|opted|learned"
        r"|moved (?:off|away)|switched (?:to|from))\b|\bwe(?:ve| have) found\b|\bdecision:"
        r"|\bwe(?:re| are) (?:going with|sticking|staying|standardi[sz]ing)"
        r"|\b(?:decidimos|acordamos)\b",
    ),
    "lets settle": (1.2, r"\blets (?:stick|stay|standardi[sz]e|settle|adopt)\b"),
    "on purpose": (
        1.8,
        r"\b(?:on purpose|by design|deliberately|intentionally|(?:thats|that is) why we"
        r"|we (?:\w+ ){0,2}(?:\S+ )?explicitly|for a reason)\b",
    ),
    "retired": (
        1.4,
        r"\b(?:(?:is|are) (?:deprecated|legacy|banned|forbidden|not allowed|off.limits|frozen)"
        r"|phas\w+ out|out of favou?r)\b",
    ),
    "must": (1.0, r"\b(?:must|mustnt|(?:has|have) to be)\b"),
    "general should": (
        1.0,
        r"\b(?:[a-z]+[^s\W]s (?:should|shouldnt|must|go in|live in|belong)|should be \w+ing)\b",
    ),
    "lesson": (1.4, rf"{_LEAD_IN}(?:it )?turn(?:s|ed) out\b|\blesson learn"),
    "quirk": (
        0.8,
        r"\b(?:(?:doesnt|does not|wont|cant) (?:support|work (?:with|on|in|under))|gotcha|beware"
        r"|heads.up|watch out|bit us|got (?:burned|burnt|bitten)|by hand)\b",
    ),
    "way of working": (
        0.5,
        r"\b(?:commit(?:s|ting)?|push(?:ing)?|branch(?:es)?|prs?|tests?|testing|lint|comments|ask"
        r"|mock\w*|naming|migrations?|dependenc\w+|imports?|docs|changelog|style|errors|types)\b",
    ),
    "always happens": (
        -1.0,
        r"\b(?:always (?:\w+[^s]s|the|empty|null|0|true|false)"
        r"|never (?:\w{2,}ed|\w+[^s]s|[a-z]+[ew]n))\b",
    ),
    "hedge": (
        -0.6,
        r"\b(?:i (?:think|feel|guess|believe|assume|thought)|probably|seems?|looks like|kind of)\b",
    ),
    "would": (-0.3, r"\b(?:would|could|wouldnt|id)\b"),
    "request": (-0.4, r"\b(?:can|could|would|will) (?:you|we|u)\b"),
    "chore": (
        -0.2,
        rf"{_LEAD_IN}(?:go|do|start|continue|proceed|finish|merge|rebase|pull|switch|cut|deploy"
        r"|release|review|respond|reply|address|resolve|investigate|debug|verify|confirm|test"
        r"|analy[sz]e|plan|think|take|have|get|put|set|clean|work|see|search|install|restart|stage"
        r"|apply|produce|draft|follow|execute|ensure|compare|describe|extract|split|mark|close)"
        r" (?!(?:is|are|not)\b)(?:the|an?|in|on|to|with|all|this|that|it|my|our|ahead|up|and|\w+ly"
        r"|\w+ (?:and|to|into|from|the))\b",
    ),
    "lets": (-0.2, r"\b(?:lets|let us)\b"),
    "complaint": (
        -0.6,
        r"\b(?:still|broken|crash\w*|not working|getting|seeing|i (?:see|get|got)|bug|showing)\b",
    ),
    "this moment": (
        -1.0,
        r"\b(?:for now|right now|currently|at the moment|yet|today|this time|in this case|this one"
        r"|for this(?! (?:repo|project|codebase))|just now|later|tomorrow|yesterday)\b",
    ),
    "past": (-0.3, r"\b(?:was|were|did|didnt|had|tried|ran|happened)\b"),
    "opens with a pointer": (-0.6, rf"{_LEAD_IN}(?:this|that|thats|it|its|these|those|there)\b"),
    "opens with if": (-0.6, rf"{_LEAD_IN}(?:if|what if|lets say|say|like)\b"),
    "product behaviour": (
        -0.7,
        r"\b(?:users?|button|page|screen|modal|click\w*|display\w*|visible|prints?|shows?|player"
        r"|field|column|dropdown|tab|icon)\b",
    ),
    "numbered": (
        -0.5,
        r"\b(?:option|step|line|phase|task|pr|issue|number|item|point) #?(?:\d+|[a-d])\b|#\d+"
        r"|https?://",
    ),
}
# Of the plain cue words, which also cover Spanish.
_CUES = {"decision": 0.8, "warning": 0.8, "universal": 0.5, "obligation": 0.3, "house": 0.3}
_CUES |= {"contrast": 0.3, "reason": 0.9, "correction": 0.3, "henceforth": 0.3, "unsure": -1.2}
_CUES |= {"for now": -0.6, "order": -0.5, "chat": -0.4, "short": -2.5, "personal": -0.2}
_SHAPES = {"question": -2.0, "names code": -0.4, "very long": -0.4}
# Signs that `remarks` adds, from a sentence's surroundings and its meaning.
FOR_A_RULE_FILE = "for a rule file"
IN_A_LONG_PROMPT = "in a long prompt"
HAS_A_HISTORY = "followed by what once went wrong"
ASKS_FOR_NOTHING = "asks for nothing"
READS_LIKE_A_RULE = "reads like a written rule"
_ADDED = {
    FOR_A_RULE_FILE: 3.0,
    HAS_A_HISTORY: 1.0,
    IN_A_LONG_PROMPT: -0.6,
    ASKS_FOR_NOTHING: 0.3,
    READS_LIKE_A_RULE: 0.6,
}
SAID_BY_THE_USER = "said by the user"  # Every sentence has it, so its weight is the base rate.

STARTING_WEIGHTS: dict[str, float] = {
    **{name: weight for name, (weight, _) in _SIGNS.items()},
    **{f"cue: {name}": weight for name, weight in _CUES.items()},
    **_SHAPES,
    **_ADDED,
    SAID_BY_THE_USER: -4.4,
}
_PATTERNS = {name: re.compile(pattern) for name, (_, pattern) in _SIGNS.items()}
# Words in quotes are mentioned, not meant: a button that says "Always ask".
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|`[^`]*`|(?<!\w)\'[^\']*\'(?!\w)')
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[a-z]_[a-z]|\w\(\)|\w\.\w{2,4}\b")


def spoken(sentence: str) -> str:
    """In lower case, without quotations, accents or the apostrophes that people leave out."""
    text = _QUOTED.sub("x", " ".join(sentence[:1_000].replace("’", "'").split())).lower()
    return re.sub("['*\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def signals_in(sentence: str) -> set[str]:
    plain, cues = spoken(sentence), cues_in(sentence)
    if re.fullmatch(r"(?:always|never) \w+ \S+", plain):  # Three words can be a whole rule.
        cues.discard("short")
    shapes = {
        "question": "question" in cues or is_question(plain),
        "names code": len(_IDENTIFIER.findall(sentence)) > 1,
        "very long": len(plain.split()) > 35,
    }
    return (
        {SAID_BY_THE_USER}
        | {name for name, pattern in _PATTERNS.items() if pattern.search(plain)}
        | {f"cue: {cue}" for cue in cues & _CUES.keys()}
        | {name for name, holds in shapes.items() if holds}
    )
