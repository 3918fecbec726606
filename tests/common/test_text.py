import pytest

from mori_common.text import decode

pytestmark = pytest.mark.no_database
TEXT = "# Café\n\nNever use “smart” quotes — „Gruß“ für 5 €.\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_alike_however_it_was_saved(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


@pytest.mark.parametrize("byte", [b"\xe9", b"\x92", b"\x81"])
@pytest.mark.parametrize("text", [TEXT, "超时 ", "café "])
def test_one_bad_byte_harms_no_other(text, byte):
    assert decode(text.encode() + byte + b" end") == f"{text}\ufffd end"
