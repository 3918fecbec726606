"""Words for a credential in other languages, respelled so that the rules for English apply."""

from __future__ import annotations

import re

from mori_common.redaction.secret_names import word_set

_PASSWORDS = word_set("""
    contraseña пароль пароля 密码 密碼 口令 パスワード 暗証番号 비밀번호 암호 hasło şifre lösenord
    jelszó κωδικός סיסמה पासवर्ड รหัสผ่าน 密钥 密鑰 秘钥 令牌 токен トークン 토큰
""") | {"contrasen\u0303a", "mật khẩu", "كلمة المرور", "كلمة السر", "رمز عبور"}
# With what stands for each, which is no longer than it. Those in ASCII are in `secret_names`.
_WORDS = {**dict.fromkeys(sorted(_PASSWORDS), "pw"), "секрет": "secret", "ключ": "key"}
_SIGNS = str.maketrans("＝，。；、“”「」\u3000", '=    """" ')


def in_english(text: str) -> str:
    """The same text, of the same length, so that what is found in it can be cut from the other."""
    lowered = text.lower()
    if not (present := [word for word in _WORDS if word in lowered]):
        is_named = "：" in text or "passw" in lowered
        return _with_ascii_values(text.translate(_SIGNS)) if is_named else text

    def respelled(found: re.Match[str]) -> str:
        word = _WORDS.get(found[1].lower(), "pw").rjust(len(found[0]), "_")
        return word.upper() if found[0].isupper() else word

    # With the words around it that only say whose it is: "API密钥", "пароль от базы:".
    name = (
        rf"(?i)[a-z]{{0,12}}({'|'.join(present)})(?:(?: [^\W\d]+){{1,3}}(?=:)|[为是為](?=[:：]))?"
    )
    english = re.sub(name, respelled, text).translate(_SIGNS)
    return _with_ascii_values(re.sub("(?<=pw)[为是為](?=[!-~])", "：", english))


def _with_ascii_values(text: str) -> str:
    """A value in another script is a password if it has a digit, or is all the rest of its line."""

    def in_ascii(found: re.Match[str]) -> str:
        return found[1] + found[2].encode("ascii", "replace").decode().replace("?", "k")

    value = r"[^\s\"']{0,40}\d[^\s\"']{0,40}|\w{7,40}(?=[\"']?$)"
    return re.sub(rf"(?im)((?:pw|password)[\"']? ?[:=：] ?[\"']?)({value})", in_ascii, text)
