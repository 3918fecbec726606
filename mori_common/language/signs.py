"""The wordings with which people announce a rule, each with a weight in log-odds.

Real sessions hold too few of any one of them to learn it from, so these are written out.
"""

import re
import unicodedata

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
    "we decided": (
        2.8,
        r"(?<!what )\b(?:we|team|i)(?:ve| have| has)? (?:\w+ly |already |all )?(?:decided|agreed"
        r"|chose|chosen|choosed|picked|settled|standardi[sz]ed|went with|adopted|opted|learned"
        r"|moved (?:off|away)|switched (?:to|from))\b|\bwe(?:ve| have) found\b|\bdecision:"
        r"|\bwe(?:re| are) (?:going with|sticking|staying|standardi[sz]ing)"
        r"|\b(?:decidimos|acordamos)\b",
    ),
    "on purpose": (
        1.8,
        r"\b(?:on purpose|by design|deliberately|intentionally|(?:thats|that is) why we"
        r"|we (?:\w+ ){0,2}(?:\S+ )?explicitly|for a reason)\b",
    ),
}
SIGNS = {name: weight for name, (weight, _) in _SIGNS.items()}
_PATTERNS = {name: re.compile(pattern) for name, (_, pattern) in _SIGNS.items()}
# Words in quotes are mentioned, not meant: a button that says "Always ask".
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|`[^`]*`|(?<!\w)\'[^\']*\'(?!\w)')


def spoken(sentence: str) -> str:
    """In lower case, without quotations, accents or the apostrophes that people leave out."""
    text = _QUOTED.sub("x", " ".join(sentence[:1_000].replace("’", "'").split())).lower()
    return re.sub("['*\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def signs_in(sentence: str) -> set[str]:
    plain = spoken(sentence)
    return {name for name, pattern in _PATTERNS.items() if pattern.search(plain)}
