import pytest

from mori_common.encodings import Decoded, decode_file, decoded
from mori_common.text import decode

pytestmark = pytest.mark.no_database
TEXT = "# Café\n\nNever use “smart” quotes — „Gruß“ für 5 €.\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_alike_however_it_was_saved(encoding):
    assert decode_file(TEXT.encode(encoding)) == TEXT


@pytest.mark.parametrize("byte", [b"\xe9", b"\x92", b"\x81"])
@pytest.mark.parametrize("text", [TEXT, "超时 ", "café "])
def test_one_bad_byte_harms_no_other(text, byte):
    assert decode(text.encode() + byte + b" end") == f"{text}\ufffd end"


@pytest.mark.parametrize(
    ("label", "codec", "words"),
    [
        ("gb2312", "gbk", "订单镕铸用分计价"),
        ("Shift_JIS", "cp932", "①価格は円で保存する"),
        ("ISO-2022-JP", "iso2022_jp", "価格は円で保存する"),
        ("windows-1251", "cp1251", "Цены хранятся в копейках"),
        ("iso-8859-2", "iso-8859-2", "Zażółć gęślą jaźń"),
        ("iso-8859-1", "cp1252", "“Café” für 5 €"),
        ("gb2312", "utf-8", "Saved again as UTF-8: 订单"),
    ],
)
def test_a_page_is_read_in_the_charset_that_it_declares(label, codec, words):
    for head in (f'<meta charset="{label}">', f'<meta content="text/html; charset={label}">'):
        read = decoded(f"<html><head>{head}</head><p>{words}</p>".encode(codec))
        assert (words in read.text, read.is_assumed) == (True, False)


def test_an_encoding_that_was_only_assumed_is_said_so_and_can_be_named():
    data = "金额一律用分".encode("gbk")
    assert decoded(data).is_assumed
    assert decoded(data, "gbk") == Decoded("金额一律用分", "gbk")
    assert decoded(TEXT.encode("utf-16"), "gbk").text == decoded(TEXT.encode(), "gbk").text == TEXT
    assert decoded(TEXT.encode("cp1252")) == Decoded(TEXT, "windows-1252", is_assumed=True)
    assert decoded(TEXT.encode() + b"\xe9", "utf-8").text.startswith(TEXT)


def test_one_bad_byte_undoes_neither_a_mark_nor_a_declaration():
    assert decode_file("Деньги ".encode("utf-8-sig") + b"\xe9 x") == "Деньги \ufffd x"
    page = '<meta charset="gb2312">订单用分计价 '.encode("gbk") + b"\xff"
    assert "订单用分计价" in decoded(page, "cp1251").text
    mention = 'José’s page has `<meta charset="windows-1251">`.'
    assert decode_file(mention.encode("cp1252")) == mention
