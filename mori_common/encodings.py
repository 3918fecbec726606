"""Reads a text file as a person saved it, with Beautiful Soup's `UnicodeDammit`."""

from __future__ import annotations

import json
import logging
import warnings
from dataclasses import dataclass

from mori_common.errors import ClientError

# What is labelled so is written in the wider code page, as browsers know.
_WIDER = {
    **dict.fromkeys(("gb2312", "gbk", "x-gbk"), "gb18030"),
    **dict.fromkeys(("shift_jis", "shift-jis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("iso-8859-1", "latin1"), "windows-1252"),
    **{"euc-kr": "cp949", "ks_c_5601-1987": "cp949", "big5": "cp950"},
    **{"windows-874": "cp874", "iso-8859-8-i": "iso-8859-8"},
}


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str = "utf-8"
    is_assumed: bool = False  # It is not UTF-8, and nothing said what it is.


def decoded(data: bytes, otherwise: str = "") -> Decoded:
    """As Unicode if it is that; else in its declared charset, `otherwise` or Windows-1252."""
    unicode = json.detect_encoding(data)  # It also knows UTF-16 that has no mark.
    is_shifted = b"\x1b$" in data  # ISO-2022 spells Japanese and Korean in ASCII's bytes.
    if data.isascii() and unicode == "utf-8" and not is_shifted:
        return Decoded(data.decode())  # Most files and requests, which so import nothing.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That CSS selectors are absent from the client.
        from bs4 import dammit

    dammit.chardet_module = None  # A statistical guess misreads Windows-1252.
    dammit.UnicodeDammit.CHARSET_ALIASES.update(_WIDER)
    logging.getLogger("bs4.dammit").disabled = True  # The caller reports what was lost.
    read = dammit.UnicodeDammit(data, is_html=data.lstrip()[:1] == b"<", user_encodings=[unicode])
    label = read.detector.find_declared_encoding(read.markup, is_html=True) if read.is_html else ""
    declared = _known(read.find_codec(label or ""))
    named = read.detector.sniffed_encoding or declared or otherwise
    is_whole = not (read.contains_replacement_characters or (is_shifted and "2022" in named))
    if is_whole and read.original_encoding in (unicode, named):
        return Decoded(read.unicode_markup or "", read.original_encoding or unicode)
    # One bad byte makes the library give up on an encoding, though the file has named it.
    encoding = named or "windows-1252"
    return Decoded(read.markup.decode(encoding, "replace"), encoding, is_assumed=not named)


def decode_file(data: bytes) -> str:
    return decoded(data).text


def _known(name: str | None) -> str:
    try:
        b"a".decode(name or "unnamed", "replace")
    except LookupError:
        return ""
    return name or ""


def known_encoding(name: str) -> str:
    if not _known(name := _WIDER.get(name.lower(), name)):
        raise ClientError(f"{name!r} is no encoding. Try gbk, shift_jis or cp1251.")
    return name
