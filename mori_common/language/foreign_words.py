"""The stems of words that are not English. Only a text that has some imports this."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from threading import Lock

from mori_common.language.snowball.stop_words import STOP_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# What is said in any request, beyond Snowball's lists.
_OF_ANY_TASK = {
    "russian": "это пожалуйста спасибо нужно нужен нужна нужны сделай сделать давай добавь добавить"
    " исправь поправь почини проверь посмотри глянь покажи обнови напиши почему только просто еще"
    " всё её наш наши нашем который которые которая очень пусть новый новую новое новые каждый"
    " используй используем использовать работает должен должна должны пока этих какие какой",
    "german": "bitte danke mal mach machen füg füge hinzu schau zeig prüf prüfe kannst warum"
    " gibt geht immer nie neu neue neuen neuer neues gerade einfach kurz soll sollen müssen darf"
    " dürfen beim schreib bau baue nutzen benutzen verwenden funktioniert schon mehr gut wurde",
    "portuguese": "é pra pro aí favor obrigado valeu faz fazer faça adiciona adicione corrige"
    " arruma olha vê mostra porque sempre nunca novo nova agora aqui gente tá pode precisa deve"
    " devem usa usar use usamos ser ter vai tudo todo toda todos todas cada ainda coloca cria",
    "spanish": "favor gracias haz hacer hace añade agrega arregla mira muestra siempre nunca nuevo"
    " nueva ahora aquí puedes puede debe deben usa usar usamos ser cada solo va van pon crea así",
    "french": "merci fais faire ajoute corrige regarde montre toujours jamais nouveau nouvelle peux"
    " doit utilise utiliser tout tous cette plus",
}
# Japanese writes its grammar in hiragana, and Chinese has characters that only join others.
_GRAMMAR = re.compile(
    "[\u3040-\u309f]+|一下|一个|这个|那个|我们|帮我|帮忙|什么|怎么|为什么|可以|需要|应该|必须|不要|现在|已经"
    "|时候|所有|一律|直接|使用|[的了吗呢吧啊呀把是在和与我你他它们这那就都也还很给请别不个啥]"
)
_EASILY_MISTAKEN = ("portuguese", "spanish")
_KATAKANA = re.compile("([\u30a0-\u30ff]+)")
_stemming = Lock()


def stem_of(word: str, language: str) -> str:
    """Of a word in lower case. Empty for one that is too common to tell anything."""
    if word in _common_words(language):
        return ""
    with _stemming:
        return _stemmer(language)(word)


def pieces_of(characters: str) -> list[str]:
    """Chinese and Japanese have no spaces, so pairs of characters stand for their words."""
    pieces = []
    for run in _KATAKANA.sub(r" \1 ", _GRAMMAR.sub(" ", characters)).split():
        is_one_word = _KATAKANA.fullmatch(run) and len(run) < 5
        pieces += [run] if is_one_word else [run[i : i + 2] for i in range(len(run) - 1)]
    return pieces


def has_a_stemmer(language: str) -> bool:
    return language in STOP_WORDS


@cache
def _common_words(language: str) -> frozenset[str]:
    alike = _EASILY_MISTAKEN if language in _EASILY_MISTAKEN else (language,)
    return frozenset(" ".join(f"{STOP_WORDS[each]} {_OF_ANY_TASK[each]}" for each in alike).split())


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    module = import_module(f"mori_common.language.snowball.{language}_stemmer")
    return getattr(module, f"{language.title()}Stemmer")().stemWord  # type: ignore[no-any-return]
