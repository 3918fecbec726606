"""One sentence's claim: its words in order, what it denies, and where it applies.

Search drops words such as "before" and ignores order. Here they are the point.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, pairwise

from mori_common.language.search_terms import terms_of

NOT = "not"
_CONTRAST = "\0"  # Stands for "rather than": what comes before it is the alternative.

_BECAUSE = r"(?:because|since(?! \d)|so that|porque|ya que)\b"
_REASON = re.compile(
    rf"(?i)^\W*{_BECAUSE}([^,]*),|\b{_BECAUSE}(.*?)(?=;|, but\b| (?:unless|except|salvo)\b"
    r"|, (?:and |so )?(?:always|never|only|use|do not|don['’]?t)\b|$)"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:\W*(?:remember|reminder|note|again|actually|also|and|but|so|well|yes|ok|okay|now)"
    r"(?:[,:.!]| that\b)|\W*(?:ok|okay|and|so(?! that)|also) )+"
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (
            r"\b((?:prefer|favou?r|cho[os]|pick|decid|opt|settl|(?:going|go|went) with)\w*"
            r" .{1,60}?) over\b",
            r"\1, not",
        ),
        (
            r"\b(?:from (?:now|here) on|going forward|in (?:the )?future|for the record|by the way"
            r"|(?:as|like) (?:i|we) said|keep in mind|make sure"
            r"|(?<!n[o'’]t )(?<!nt )(?<!never )(?:need|have|has|want)s? to"
            r"|(?:in|for) (?:this|our) (?:repo|repository|project|codebase)|a partir de ahora"
            r"|(?:go(?:ing)?|went|stick(?:ing)?) with|(?:settled|standardi[sz]ed|agreed) on"
            r"|(?:decided|agreed|chose|chosen|opted|going) (?:to|on|for))\b",
            " ",
        ),
        (r"^\W*no(?=[,.!])", ""),
        (r"\b(?:switch|mov|migrat)\w* (?:away )?(?:from|off) (.{1,60}?) to (.*)", r"\2, not \1"),
        (r"\b(?:switch|mov|migrat)\w* to (.{1,60}?) (?:away )?from (.*)", r"\1, not \2"),
        (r"\breplac\w+ (.{1,60}?) (?:with|by) (.*)", r"\2, not \1"),
        (r"\b(prefer\w* (?!to\b)\S+) to\b", r"\1, not"),
        (
            r"(?:, ?(?:and )?not|\b(?:instead of|rather than|en (?:vez|lugar) de))\b",
            f" {_CONTRAST} ",
        ),
        (
            r"\b(?:cannot|(?:ca|wo|do|does|did|should|must|is|are)n['’]?t|never|no longer|avoid\w*"
            r"|stop(?:ped)?(?= \w+ing\b)|used to(?= \w)|no|nunca)(?![\w-])",
            " not ",
        ),
    )
]
_TOKEN = re.compile(r"\0|[<>!=]=|(?<!\S)[<>](?!\S)|[,;:](?!\S)|[^\s,;:\0]+(?:[,:][^\s,;:\0]+)*")
_SPECIFIC = re.compile(r"`[^`]+`|\S*[\d_/]\S*|(?<=[a-z,] )[A-Z]\w+|\w+\.\w+")
# Operators, flags and signs, in which one character or its case changes the sense.
_SYMBOL = re.compile(r"(?<![\w-])--?[A-Za-z0-9][\w-]*|!=+|\?[?.](?=[\s`\w])|[=<>^~&|+%]+")
_FILLER = frozenset(
    terms_of(
        """use using going go decided decide choose chose chosen pick prefer opt adopt always
        remember note please now must need just like said again yes ok okay well really let
        instead reminder turn anymore ever every actually also but"""
    )
)
# Words that two sentences may differ in, and still say the same.
_HARMLESS = frozenset(
    """a an the we i you our is are be do does always must should please use uses using prefer chose
    choose we're we've let's lets""".split()  # noqa: SIM905
)
_SAME_AS = {"can": "may", "could": "may", "into": "to", "onto": "to"}
_MEANINGFUL = frozenset(["before", "after", "some", "or", "may", NOT])
_LIMITS = frozenset(
    ["some", "may", "unless", *terms_of("only except without deprecated banned forbidden")]
)
_ADMITS_SEVERAL = frozenset(terms_of("support allow accept test work expose"))
_DIRECTIONS = frozenset(["before", "after", "than", "to", "from", "then", "over", "above", "below"])
_QUALIFIERS = frozenset(
    ["for", "in", "on", "when", "during", "within", "inside", "at", "under", "if", "as", "to"]
) | frozenset(["with", "from", "before", "after", "unless", "while", "para", "en"])
_RELATIONS = _MEANINGFUL | _DIRECTIONS | _QUALIFIERS | {"by", "<", ">", "<=", ">=", "==", "!="}
_WEAK = frozenset(
    word for word in _RELATIONS - _MEANINGFUL if word.isalpha() and not terms_of(word)
)

_OPPOSITES = """on enable activate true / off disable deactivate false; before / after
    ; allow permit safe support / forbid forbidden deny ban prohibit block deprecated
    ; required mandatory / optional; include / exclude skip omit; with / without; to / from
    ; keep add retain / remove delete drop discard; increase raise / decrease lower reduce
    ; max maximum most more above over > >= / min minimum least less fewer below under < <=
    ; first oldest ascending / last newest descending; open / closed; public / private
    ; show visible / hide hidden; accept / reject refuse; start / stop end; sync / async
    ; automatic automatically / manual manually; local locally / remote remotely; == / !=
    ; internal / external; inside / outside; uppercase upper / lowercase lower; pass / fail
    ; inclusive / exclusive; explicit / implicit; eager eagerly / lazy lazily; left / right
    ; parallel concurrently / serial sequential sequentially; absolute / relative; up / down
    ; singular / plural; stateful / stateless; antes / despues; con / sin"""
_NEGATING_PREFIXES = ("un", "dis", "non", "in", "im", "no", "de")
_FIRM = re.compile(r"(?i)(?<!n[o'’]t )(?<!nt )\b(?:always|never|must)\b")
_SOFT = re.compile(r"(?i)\b(?:avoid|prefer|favou?r)|n[o'’]?t always")
_LONGEST = 60  # Words that are compared for order.


def _words(chunk: str) -> list[str]:
    bare = chunk.strip(".!?\"'()`*").lower()
    if (bare := _SAME_AS.get(bare, bare)) in _RELATIONS:
        return [bare]
    terms = terms_of(chunk)
    return [] if len(terms) == 1 and terms[0] in _FILLER else terms


_SIDES = [
    [{word for chunk in side.split() for word in _words(chunk)} for side in pair.split("/")]
    for pair in _OPPOSITES.split(";")
]


def _wording(chunks: list[str]) -> tuple[str, ...]:
    """Plain words without their case or a last "s", and anything else as it is written."""
    found = []
    for chunk in chunks:
        word = NOT if chunk == _CONTRAST else chunk.rstrip(".!").strip("\"'“”`").replace("’", "'")
        if word not in ",;:" and word.lower() not in _HARMLESS:
            is_plain = word.isalpha() and not chunk.startswith("`")
            found.append(word.lower().removesuffix("s") if is_plain else word)
    return tuple(found)


def are_opposites(one: str, other: str) -> bool:
    short, long = sorted((one.rstrip("e"), other.rstrip("e")), key=len)  # Stems: safe, unsaf.
    if len(short) > 2 and long.endswith(short) and long[: -len(short)] in _NEGATING_PREFIXES:
        return True
    return any((one in a and other in b) or (one in b and other in a) for a, b in _SIDES)


@dataclass(frozen=True)
class Claim:
    words: tuple[str, ...]  # Stems in order, with the small words that relate them.
    denied: frozenset[str]  # "npm" in "pnpm, not npm".
    scope: frozenset[str]  # "sessions" in "never use Redis for sessions".
    specifics: frozenset[str]  # Numbers, names and identifiers.
    symbols: frozenset[str]
    wording: tuple[str, ...]  # Every word that could matter, however small.
    force: int  # 1 for "never", -1 for "avoid", and else 0.
    fronted: int  # How many words of `wording` come before the first comma.
    reason: "Claim | None"  # What follows "because" or "so that".

    @classmethod
    def of(cls, sentence: str) -> "Claim":
        force = bool(_FIRM.search(sentence)) - bool(_SOFT.search(sentence))
        reasons = " ".join(map("".join, _REASON.findall(sentence)))
        sentence = _LEAD_IN.sub("", _REASON.sub("", sentence))
        for pattern, replacement in _REWRITES:
            sentence = pattern.sub(replacement, sentence)
        words: list[str] = []
        denied: set[str] = set()
        scope: set[str] = set()
        clause: set[str] = set()
        into = clause
        for chunk in (chunks := _TOKEN.findall(sentence)):
            if chunk in ",;:":
                into = clause = set()
                continue
            for word in [NOT] if chunk == _CONTRAST else _words(chunk):
                words.append(word)
                if word == NOT and (chunk == _CONTRAST or chunk.isalpha()):
                    # The subject limits a denial: "workers must not use Redis".
                    scope |= set() if chunk == _CONTRAST else clause
                    into = denied
                elif word in _QUALIFIERS:
                    into = into if into is denied and not denied else scope
                else:
                    into.add(word)
        specifics = frozenset(terms_of(" ".join(_SPECIFIC.findall(" ".join(sentence.split())))))
        symbols = frozenset(_SYMBOL.findall(sentence))
        return cls(
            tuple(words),
            frozenset(denied),
            frozenset(scope),
            specifics,
            symbols,
            _wording(chunks),
            force,
            len(_wording(chunks[: chunks.index(",")])) if "," in chunks else 0,
            cls.of(re.sub(f"(?i)\\b{_BECAUSE}", "for", reasons)) if reasons.strip() else None,
        )

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(self.words) - _WEAK - {NOT}

    @property
    def sets_a_limit(self) -> bool:
        return bool(_LIMITS.intersection(self.words))

    def overlap(self, other: "Claim") -> float:
        return len(self.terms & other.terms) / (len(self.terms | other.terms) or 1)

    def adds_nothing_to(self, other: "Claim") -> bool:
        """The same words in the same order, but for a phrase that has moved to the front."""
        if not (self._orders() & other._orders() and self.is_same(other)):
            return False
        if self.force * other.force < 0:
            return False
        if not (self.reason and other.reason):
            return self.reason is None
        return self.reason.adds_nothing_to(other.reason)

    def _orders(self) -> set[tuple[str, ...]]:
        return {self.wording, self.wording[self.fronted :] + self.wording[: self.fronted]}

    def is_same(self, other: "Claim") -> bool:
        """Whether the main words and the stance match. The reasons are not compared."""
        same_stance = (self.denied, NOT in self.words) == (other.denied, NOT in other.words)
        same_words = (self.terms, self.symbols) == (other.terms, other.symbols)
        return same_words and same_stance and not self._is_reversed(other)

    def may_conflict(self, other: "Claim") -> bool:
        """Any sign that the two differ in sense, however alike their words."""
        ours, theirs = self.reason, other.reason
        if ours and theirs and ours.overlap(theirs) >= 0.25 and ours.may_conflict(theirs):
            return True
        return not self.is_same(other) and self._differs_in_sense(other)

    def _differs_in_sense(self, other: "Claim") -> bool:
        limits = (self.terms ^ other.terms) & _LIMITS
        one_is_negative = (NOT in self.words) != (NOT in other.words)
        if limits or (one_is_negative and not (self.denied or other.denied)):
            return True
        ours, theirs = self.symbols - other.symbols, other.symbols - self.symbols
        if (ours and theirs) or ((ours or theirs) and self.terms == other.terms):
            return True
        return self._denies(other) or other._denies(self) or self._is_reversed(other)

    def contradicts(self, old: "Claim") -> bool:
        """Both cannot hold, and this one leaves nothing of the old one standing."""
        if self.reason and old.reason and self.is_same(old):
            return self.reason.contradicts(old.reason)
        opposites = self._opposites(old)
        extra = self.terms - old.terms - {word for word, _ in opposites}
        is_reversed = self._changes_direction(old) or bool(opposites and self._reorders(old))
        reversals = len(opposites) + is_reversed  # Two cancel out: "A before B", "B after A".
        if reversals:
            same_polarity = (NOT in self.words) == (NOT in old.words)
            return reversals == 1 and same_polarity and not extra and self._is_about(old, opposites)
        if self._rules_out(old) or old._rules_out(self):
            return self.scope <= old.terms
        # Another amount: "keep logs 30 days", then "90 days". Two names may both hold.
        changed = (*extra, *(old.terms - self.terms))
        are_numbers = len(changed) == 2 and all(term[0].isdigit() for term in changed)
        is_exclusive = len(extra) == 1 and not self.terms & _ADMITS_SEVERAL
        return are_numbers and is_exclusive and self.overlap(old) >= 0.5

    def _is_about(self, old: "Claim", opposites: list[tuple[str, str]]) -> bool:
        return not old.terms - self.terms - old.scope - {word for _, word in opposites}

    def _denies(self, other: "Claim") -> bool:
        return bool(self.denied & (other.terms - other.denied))

    def _rules_out(self, other: "Claim") -> bool:
        asserted = other.terms - other.denied
        covers_it = not asserted - other.scope - self.terms
        return bool(self.denied) and self.denied | self.scope <= asserted and covers_it

    def _is_reversed(self, other: "Claim") -> bool:
        return bool(self._opposites(other)) or self._changes_direction(other) or self._swaps(other)

    def _opposites(self, other: "Claim") -> list[tuple[str, str]]:
        ours, theirs = Counter(self.words[:_LONGEST]), Counter(other.words[:_LONGEST])
        pairs = ((a, b) for a in ours - theirs for b in theirs - ours if are_opposites(a, b))
        return list(dict(pairs).items())

    def _changes_direction(self, other: "Claim") -> bool:
        """Whether the order is reversed, as in `A before B` and `B before A`."""
        shared = self.terms & other.terms - _RELATIONS
        ours, theirs = (claim._objects(shared) for claim in (self, other))
        return any(not ours[word] & theirs[word] for word in ours.keys() & theirs.keys())

    def _objects(self, shared: frozenset[str]) -> dict[str, set[str]]:
        """The shared terms that directly follow each word of direction."""
        objects: dict[str, set[str]] = {}
        for direction, word in pairwise(self.words):
            if direction in _DIRECTIONS and word in shared:
                objects.setdefault(direction, set()).add(word)
        return objects

    def _swaps(self, other: "Claim") -> bool:
        """Two words trade places around a third. Moving a phrase to the front does not do that."""
        return any(a > b > c for a, b, c in combinations(self._places_in(other), 3))

    def _reorders(self, other: "Claim") -> bool:
        return any(a > b for a, b in pairwise(self._places_in(other, but=_WEAK)))

    def _places_in(self, other: "Claim", but: frozenset[str] = frozenset()) -> list[int]:
        order = {word: place for place, word in enumerate(dict.fromkeys(other.words[:_LONGEST]))}
        words = dict.fromkeys(self.words[:_LONGEST])
        return [order[word] for word in words if word in order and word not in but]
