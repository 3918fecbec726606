"""What a name says of its value: `DB_PASSWORD_PROD` holds a password, `PASSWORD_FILE` does not."""

from __future__ import annotations

import re
from functools import lru_cache


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PASSWORD, SECRET, TOKEN, MAYBE = "password", "secret", "token", "maybe"

_KINDS = {
    **dict.fromkeys(("password", "passwd", "pwd", "pass", "pw", "passphrase", "psk"), PASSWORD),
    **dict.fromkeys(("passwort", "passe", "passcode", "passord", "kennwort", "mdp"), PASSWORD),
    **dict.fromkeys(("senha", "contrasena", "contrasenya", "wachtwoord", "parola"), PASSWORD),
    **dict.fromkeys(("haslo", "heslo", "sifre", "salasana", "losenord", "adgangskode"), PASSWORD),
    **dict.fromkeys(("secret", "pepper", "apikey", "secreto", "segredo", "clave", "chave"), SECRET),
    **dict.fromkeys(
        ("token", "credential", "credentials", "creds", "auth", "authorization"), TOKEN
    ),
    **dict.fromkeys(("key", "salt", "cookie", "pat"), MAYBE),
}
# As the end of a word that is written with no breaks: `PGPASSWORD`, `requirepass`, `masterauth`.
_ENDINGS = ("password", "passwd", "pass", "pwd", "secret", "token", "apikey", "key", "auth")
_OTHER_WORDS = ("bypass", "compass", "surpass", "oldpwd", "oauth", "monkey", "hotkey", "pubkey")
_SECRET_KEY_QUALIFIERS = word_set("""
    api access account secret private signing encryption auth master client license app admin
    subscription shared service jwt hmac write deploy application
""")
_NOT_SECRET = word_set("""
    public pub publishable cache storage idempotency primary foreign sort partition object row
    page next continuation cancellation site translation host gpg kms s3 issue project
""")
# Suffixes after which a name still holds the credential: `PASSWORD_PROD`.
_VARIANTS = word_set("""
    prod production stage staging dev development test qa uat live local old new previous backup
    admin root material ro rw base data value string b64 base64 hex raw plain confirmation v
    db bd banco
""")
# Suffixes after which it holds only something about the credential: `PASSWORD_FILE`.
_ABOUT = word_set("""
    file path dir name names id ids url uri type kind length len size field header label policy
    ttl expiry expires count prefix ref env var endpoint regex pattern min max hash hasher
    digest arn version format method mode error message hint reset limit fingerprint stdin user
    username input provider store manager algorithm encoder required
""")


@lru_cache(5_000)
def kind_of(name: str) -> str:
    """Empty for a name that holds no credential."""
    words = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    for place in reversed(range(len(words))):
        if kind := _kind_of_word(words[place], words[:place], name):
            after = words[place + 1 :]
            if _VARIANTS.issuperset(after):
                return kind
            if [*words[place:]] == ["secret", "id"]:  # HashiCorp Vault's word for a password.
                return MAYBE
            return "" if _ABOUT.intersection(after) else MAYBE
    return ""


def _kind_of_word(word: str, before: list[str], name: str) -> str:
    if word not in _KINDS:
        ending = next((each for each in _ENDINGS if word.endswith(each)), "")
        if not ending or word in _OTHER_WORDS:
            return ""
        word, before = ending, [*before, word.removesuffix(ending)]
    kind = _KINDS[word]
    if kind in (MAYBE, TOKEN) and _NOT_SECRET.intersection(before[-2:]) and "secret" not in before:
        return ""
    if word == "key" and before and before[-1] in _SECRET_KEY_QUALIFIERS:
        return SECRET
    return PASSWORD if name == "keyMaterial" else kind  # Windows' name for a Wi-Fi password.
