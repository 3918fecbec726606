"""Which language a text is in, by its script and its commonest words. A hook imports this."""

from __future__ import annotations

ENGLISH, OTHER = "english", "other"
# None of the others' words is also English, or usual in code.
_COMMONEST = {
    ENGLISH: "the and is are to of it that this with for not you we be on can should please when"
    " add fix remove always never i my our why what how from at by if or all new make run",
    "german": "der das und ist nicht ein eine einen einem mit für auf den dem wir ich bitte wird"
    " werden sind nur immer nie niemals wenn oder auch bei beim zum zur nach noch aus mal kannst"
    " keine kein soll muss dass warum über im zu vor wie mach",
    "portuguese": "não uma que com para por são é pra sempre nunca você isso esse essa este nos"
    " dos das quando mais está tem ao na da de em um pelo pela só gente deve mas aqui já faz",
    "spanish": "que con para por una los las siempre nunca cuando más está hay esto este ese"
    " eso pero aquí debe el la en un se de al lo y qué hace ahora",
    "french": "les des une est pas pour dans avec sur nous vous toujours jamais qui que cette"
    " sont être doit le la du et de un au ne",
}
_VOTES: dict[str, list[str]] = {}
for _language, _words in _COMMONEST.items():
    for _word in _words.split():
        _VOTES.setdefault(_word, []).append(_language)
_TELLING_LETTERS = {"german": "äöüß", "portuguese": "ãõç", "spanish": "ñ¿¡", "french": "èùœ"}
_LOOKED_AT = 400  # Characters.


def language_of(text: str) -> str:
    """English, if nothing shows otherwise. Names in code are Latin in every language."""
    sample = text[:_LOOKED_AT].lower()
    words = {word.lower() for word in text[:_LOOKED_AT].split() if not word[1:].isupper()}  # "MIT".
    votes = dict.fromkeys(_COMMONEST, 0.0)
    for word in words:
        for language in _VOTES.get(word.strip(".,:;!?¿¡()"), ()):
            votes[language] += 1 if len(word) > 2 or language == ENGLISH else 0.6
    if not sample.isascii():
        for language, letters in _TELLING_LETTERS.items():
            votes[language] += 0.6 * any(letter in sample for letter in letters)
        foreign = [letter for letter in sample if letter >= "\u0370" and letter.isalpha()]
        is_more_than_symbols = len(foreign) > 3 or min(foreign, default="") >= "\u3040"
        if is_more_than_symbols and len(foreign) > 1 + 8 * votes[ENGLISH]:
            return _by_script("".join(foreign))
    likeliest = max(votes, key=votes.__getitem__)
    return likeliest if votes[likeliest] >= 1 else ENGLISH


def _by_script(letters: str) -> str:
    if any("\u3040" <= letter <= "\u30ff" for letter in letters):
        return "japanese"
    usual = sorted(letters)[len(letters) // 2]
    if "\u0400" <= usual <= "\u04ff":
        return "russian"
    return "chinese" if "\u4e00" <= usual <= "\u9fff" else OTHER


def is_english(text: str) -> bool:
    return language_of(text) == ENGLISH
