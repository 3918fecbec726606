"""Cues: the wordings that tell what kind of sentence this is. See also `foreign_cues`."""

import re
import unicodedata
from collections.abc import Set
from functools import lru_cache

from mori_common.language.foreign_cues import ANNOUNCES, foreign_cues_in
from mori_common.language.sentences import length_in_words, split_sentences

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

# How people announce a rule, with what the judge adds for it, in log-odds. Real sessions hold too
# few of any one wording to learn it from.
_ANNOUNCEMENTS: dict[str, tuple[float, str]] = {
    "always, as an order": (
        3.6,
        rf"(?:{_CLAUSE}|\b(?:sure|remember|you) to )(?:always|never) {_ORDER}"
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
# Cues that match whole words, and have no fixed weight in the judge.
WORDS = {
    "choice": "(?:we(?:ll| will|re| are)|lets) (?:us(?:e|ing)|go with|keep(?! going)|stick|stay"
    "|switching|moving|dropping)|going with|^decided|elegimos|optamos|usaremos"
    "|vamos (?:con|a usar)",
    "warning": "heads[- ]up|(?:gotcha|note|important)(?=:)|watch out|beware|be aware|careful|fyi"
    r"|note that|turn(?:s|ed)? out|root cause|the (?:cause|culprit|trick|catch|fix|reason)\b.{0,50}"
    r"\b(?:was|is)|(?:got|been) (?:burned|bitten)|bit us|lesson|was caused by|ojo|cuidado|aviso"
    "|resulta que|resulto|la causa|el (?:problema|truco|fallo) (?:era|es)",
    "universal": "always|never|every|all new|only ever|whenever|any new|siempre|nunca|jamas|cada"
    "|todos? l[oa]s|todas las",
    "obligation": "must|mustnt|(?:has|have|needs?) to|(?:is|are) (?:required|mandatory|forbidden"
    "|banned|deprecated|frozen|not allowed|off[- ]limits)|requires?|should|shouldnt|cant|cannot"
    "|may not|debe[n]?|tienen? que|hay que|no se (?:puede|debe)n?|prohibido|obligatori[oa]",
    "contrast": "(?<=, )(?:not|never|no|nunca)|instead of|rather than|no longer|any ?more"
    "|en (?:vez|lugar) de|ya no",
    "reason": "because|since|otherwise|so that|(?<=, )so|or else|thats why|porque|ya que|asi que"
    "|si no|por eso",
    "question": "^(?:can|could|would|should|shall|might|what|why|how|where|which|who|is|are|does"
    "|did|do (?:we|you|i)) .*(?<![.!])$|^(?:puedes|podrias|por que|que tal|como|donde|cual)",
    "unsure": "what if|maybe|perhaps|might(?:ve)?|wonder(?:ing)?|not sure|suppose|imagine"
    "|thinking (?:about|of)|considering|(?:havent|not|hasnt|never) (?:yet )?(?:decided|agreed"
    "|chosen)|undecided|torn|if we(?:re|ve)?|i guess|(?:we|i) could|no idea|hypothetically|y si"
    "|quizas?|tal vez|supon|a lo mejor|no (?:se si|estoy segur[oa]|he(?:mos)? decidido)|podriamos",
    "for now": "for now|yet|right now|this (?:time|once|file|function|line|one|pr|commit|branch"
    "|run)s?|todays?|for the moment|just for|temporarily|never ?mind|first(?=[.,]|$)"
    "|again(?=[.!]|$)|por ahora|todavia|de momento|hoy|esta vez|este (?:archivo|fichero)",
    "order": "^(?:(?:please|now|ok|okay|also|then|and|just)[, ]+)*(?:add|fix|rename|run|write"
    "|create|make|remove|delete|update|show|list|explain|check|open|find|look|read|refactor|move"
    "|change|implement|revert|undo|try|print|summari[sz]e|generate|build|commit|push|rerun|help"
    "|give|tell|bump|replace|convert|anade|agrega|arregla|corrige|renombra|ejecuta|escribe|crea"
    "|haz|borra|elimina|actualiza|muestra(?:me)?|explica(?:me)?|revisa|busca|cambia|prueba)",
    "personal": "i|im|ive|id (?:like|rather|prefer|say)|me|my|you|youre|youll|your|yo|mi|mis|te|tu",
    "pointing": "^(?:this|that|thats|it|its|these|here|theres|eso|esto)|now|still|just|ahora",
    "chat": "^(?:hi|hello|hey|thanks|thank you|great|nice|cool|perfect|sorry|oops|hmm+|hola|gracias"
    "|perfecto|genial|vale)|carry on|go ahead|looks good|that works|i need to|i have to|ill"
    "|tengo que",
}
WEIGHTS = {name: weight for name, (weight, _) in _ANNOUNCEMENTS.items()}
PASSING = frozenset({"question", "unsure", "for now"})
_DECIDES = {"we decided", "choice"}
_GUIDES = {"warning", "universal", "obligation", "contrast", "henceforth", "in every case", "taste"}
_GUIDES |= {"general prohibition", "stop doing", "our practice", "we do not", ANNOUNCES}
_PATTERNS = {
    **{name: re.compile(pattern) for name, (_, pattern) in _ANNOUNCEMENTS.items()},
    **{name: re.compile(rf"(?<![\w-])(?:{words})(?![\w-])") for name, words in WORDS.items()},
}
# Words in quotes are mentioned, not meant: a button that says "Always ask".
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|`[^`]*`|(?<!\w)\'[^\']*\'(?!\w)')
_QUESTION = re.compile(
    r"(?i)\?[\W_]*$|[¿？]|^\W*(?:(?:so|and|but|wait|hmm+|ok|btw)\W+)*"
    r"(?:(?:(?:why|how|what|where) )?"
    r"(?:do|does|did|should|shall|can|could|would|are|is)(?:n['’]?t)? (?:we|you|i|it|there)\b"
    r"|i wonder|what if|why not)"
)


def spoken(sentence: str) -> str:
    """In lower case, without quotations, accents or the apostrophes that people leave out."""
    text = _QUOTED.sub("x", " ".join(sentence[:1_000].replace("’", "'").split())).lower()
    return re.sub("['*\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def is_question(text: str) -> bool:
    """Whether every sentence in the text is a question."""
    return all(_QUESTION.search(part) for part in split_sentences(text) or [""])


@lru_cache(1_000)
def cues_in(sentence: str) -> frozenset[str]:
    plain = spoken(sentence)
    found = {name for name, pattern in _PATTERNS.items() if pattern.search(plain)}
    found |= foreign_cues_in(_QUOTED.sub("x", sentence[:1_000]))
    if is_question(sentence):
        found.add("question")
    if length_in_words(plain) < 4:
        found.add("short")
    return frozenset(found)


def type_of(cues: Set[str]) -> str:
    """The type of the memory that a sentence with these cues would make."""
    return "decision" if cues & _DECIDES else "pattern" if cues & _GUIDES else "project"
