"""Reads a text file as a person saved it, with Beautiful Soup's `UnicodeDammit`."""

from __future__ import annotations

import codecs
import json
import logging
import warnings
from dataclasses import dataclass

from mori_common.errors import ClientError

# What is labelled so is written in the wider code page, as browsers know.
_WIDER = {
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("shift_jis", "shift-jis", "x-sjis"), "cp932"),
    **dict.fromkeys(("iso-8859-1", "latin1"), "windows-1252"),
    **{"euc-kr": "cp949", "ks_c_5601-1987": "cp949", "big5": "cp950"},
}


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str = "utf-8"
    is_assumed: bool = False  # It is not UTF-8, and nothing said what it is.


def decoded(data: bytes, otherwise: str = "") -> Decoded:
    """As Unicode if it is that; else as `otherwise`, its declared charset or Windows-1252."""
    unicode = json.detect_encoding(data)  # It also knows UTF-16 that has no mark.
    if data.isascii() and unicode == "utf-8":  # Most files and requests, which so import nothing.
        return Decoded(data.decode())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That CSS selectors are absent from the client.
        from bs4 import dammit

    dammit.chardet_module = None  # A statistical guess misreads Windows-1252.
    dammit.UnicodeDammit.CHARSET_ALIASES.update(_WIDER)
    logging.getLogger("bs4.dammit").disabled = True  # The caller reports what was lost.
    read = dammit.UnicodeDammit(data, is_html=True, user_encodings=[unicode])
    if read.original_encoding in (unicode, read.detector.sniffed_encoding):
        is_assumed = read.contains_replacement_characters
    else:
        is_assumed = read.original_encoding != read.find_codec(read.declared_html_encoding or "")
    if otherwise and (is_assumed or not str(read.original_encoding).startswith("utf")):
        return Decoded(data.decode(otherwise, "replace"), otherwise)
    return Decoded(read.unicode_markup or "", read.original_encoding or unicode, is_assumed)


def decode_file(data: bytes) -> str:
    return decoded(data).text


def known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except LookupError as error:
        raise ClientError(f"{name!r} is no encoding. Try gbk, shift_jis or cp1251.") from error
    return codecs.lookup(name).name
