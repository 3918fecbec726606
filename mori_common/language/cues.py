"""Words that mark a sentence as lasting or passing, in English and Spanish.

Each cue has a weight in log-odds. `judge` adds what the sentence means.
"""

import re
import unicodedata


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?<![\w-])(?:{' '.join(pattern.split()).replace(' |', '|').replace('| ', '|')})(?![\w-])"
    )


_LASTING = {
    "decision": r"""we(?:'re|are) (?:going with|using|sticking|moving|switching|dropping|keeping
        |not going)|we(?:'ve|have)? (?:decided|agreed|chose|chosen|picked|settled
        |standardi[sz]ed|switched|moved|went with|dropped|adopted|opted)|we(?:'ll|will) (?:use
        |go with|keep|stay|stick)|let'?s (?:go with|stick|standardi[sz]e|settle|stay|use|keep)
        |(?:i|i've|i have) (?:decided|chose|chosen)|decision(?=:)|decided(?= to|on|that|:)
        |going with|the (?:decision|plan) is|decidimos|decidido|acordamos|acordado|elegimos
        |elegido|optamos|nos quedamos con|vamos (?:con|a usar)|usaremos""",
    "henceforth": r"""from now on|going forward|in (?:the )?future|for future reference
        |next time|from here on|(?:keep|bear) in mind|remember(?= that|:|,|we|the|to always)
        |for the record|note to self|as a rule|by convention|(?:our|the|team
        |house) (?:convention|policy|rule|standard)s?(?= is|here|:|are)|(?:convention|policy
        |rule)(?=:)|a partir de ahora|de ahora en adelante|en adelante|de aqui en adelante
        |para (?:el futuro|la proxima)|recuerda que|ten en cuenta|que conste|por convencion
        |la (?:regla|norma|convencion)""",
    "warning": r"""heads[- ]up|gotcha(?=:)|watch out|beware|be aware|careful|fyi|note that
        |note(?=:)|important(?=:)|turns? out|turned out|root cause|the (?:cause|culprit|trick
        |catch|fix|reason)\b.{0,50}\b(?:was|is)|(?:got|been) (?:burned|bitten)|bit us|lesson
        |was caused by|ojo|cuidado|resulta que|resulto|la causa|el (?:problema|truco
        |fallo) (?:era|es)|aviso""",
    "universal": r"""always|never|every|all new|only ever|whenever|any new|siempre|nunca|jamas
        |cada|todos? l[oa]s|todas las""",
    "obligation": r"""must|mustn't|(?:has|have|needs?) to|(?:is|are) (?:required|mandatory
        |forbidden|banned|deprecated|frozen|not allowed|off[- ]limits)|requires?|should
        |shouldn't|can't|cannot|may not|debe[n]?|tienen? que|hay que|no se (?:puede|debe)n?
        |prohibido|obligatori[oa]""",
    "house": r"""in this (?:repo|repository|codebase|project|team|service|monorepo|app)|(?:use
        |uses|are|is|we) .{0,40}here|around here|our|we (?:use|don't|do not|never|always|only
        |prefer|keep|run|deploy|store|write|follow|support|avoid|pin)|i (?:prefer|always|never)
        |en este (?:repo|repositorio|proyecto|equipo|codigo|servicio)|aqui|usamos|preferimos
        |prefiero|nuestr[oa]s?""",
    "contrast": r"""(?<=, )(?:not|never|no|nunca)|instead of|rather than|no longer|any ?more
        |en (?:vez|lugar) de|ya no""",
    "reason": r"""because|since|otherwise|so that|(?<=, )so|or else|that's why|porque|ya que
        |asi que|si no|por eso""",
    "correction": r"""^(?:no|nope|wrong|actually)(?=[,.:])|^(?:stop|quit) \w+ing|(?:don't
        |do not) (?:ever|use|mock|edit|import|call|put|store|log)|no (?:uses|edites|toques)""",
}
_PASSING = {
    "question": r"""^(?:can|could|would|should|shall|might|what|why|how|where|which|who|is|are
        |does|did|do (?:we|you|i)) .*(?<![.!])$|^(?:puedes|podrias|por que|que tal|como|donde
        |cual)""",
    "unsure": r"""what if|maybe|perhaps|might|wonder(?:ing)?|not sure|suppose|imagine
        |hypothetically|thinking (?:about|of)|considering|(?:haven't|not|hasn't
        |never) (?:yet )?(?:decided|agreed|chosen)|undecided|torn|if we|i guess|(?:we|i) could
        |no idea|y si|quiza[s]?|tal vez|a lo mejor|no (?:se si|estoy segur[oa]|he decidido
        |hemos decidido)|supon|podriamos""",
    "for now": r"""for now|yet|right now|this (?:time|once|file|function|line|one|pr|commit
        |branch|run)|today|for the moment|just for|temporarily|never ?mind|first(?=[.,]|$)
        |again(?=[.!]|$)|por ahora|todavia|de momento|hoy|esta vez|este (?:archivo|fichero)""",
    "order": r"""^(?:(?:please|now|ok|okay|also|then|and|just)[, ]+)*(?:add|fix|rename|run|write
        |create|make|remove|delete|update|show|list|explain|check|open|find|look|read|refactor
        |move|change|implement|revert|undo|try|print|summari[sz]e|generate|build|commit|push
        |rerun|help|give|tell|bump|replace|convert|anade|agrega|arregla|corrige|renombra|ejecuta
        |escribe|crea|haz|borra|elimina|actualiza|muestra(?:me)?|explica(?:me)?|revisa|busca
        |cambia|prueba)""",
    "personal": r"""i|i'm|i'd|me|my|you|you're|your|yo|mi|mis|te|tu""",
    "pointing": r"""^(?:this|that|that's|it|it's|these|here|there's|eso|esto)|now|still|just
        |ahora""",
    "chat": r"""^(?:hi|hello|hey|thanks|thank you|great|nice|cool|perfect|sorry|oops|hmm+|hola
        |gracias|perfecto|genial|vale)|carry on|go ahead|looks good|that works|i need to
        |i have to|i'll|tengo que""",
}
LASTING_CUES = frozenset(_LASTING)
_PATTERNS = {name: _cue(pattern) for name, pattern in (_LASTING | _PASSING).items()}
WEIGHTS = {
    "decision": 3.5,
    "henceforth": 4.0,
    "warning": 3.0,
    "universal": 1.5,
    "obligation": 1.3,
    "house": 1.6,
    "contrast": 1.3,
    "reason": 1.0,
    "correction": 1.5,
    "question": -6.0,
    "unsure": -5.0,
    "for now": -2.5,
    "order": -2.5,
    "chat": -1.5,
    "short": -2.5,
    # These count only beside a sentence's meaning: see `judge`.
    "personal": 0,
    "pointing": 0,
    "long": 0,
}
BIAS = -2.0
_ACCENTS = re.compile("[\u0300-\u036f]")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|`[^`]*`|(?<!\w)\'[^\']*\'(?!\w)')


def cues_in(sentence: str) -> set[str]:
    # Words in quotes are mentioned, not meant: a button that says "Always ask".
    spoken = _QUOTED.sub("it", " ".join(sentence[:1_000].replace("’", "'").split())).lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", spoken))
    found = {name for name, pattern in _PATTERNS.items() if pattern.search(plain)}
    if plain.rstrip(")*_").endswith("?") or "¿" in plain:
        found.add("question")
    if len(plain.split()) < 4:
        found.add("short")
    if len(plain.split()) > 9:
        found.add("long")
    return found


def cue_score(sentence: str) -> float:
    """Log-odds that the sentence is worth keeping, from its cues alone."""
    return BIAS + sum(WEIGHTS[cue] for cue in cues_in(sentence))
