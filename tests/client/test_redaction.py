import pytest
from hypothesis import given
from hypothesis import strategies as st

from mori_client.common.redaction import redact, scrub
from mori_client.common.text import clean, decode

pytestmark = pytest.mark.no_database
SECRET = "Zq8x" * 10


@pytest.mark.parametrize(
    "text",
    [
        f"sk-ant-api03-{SECRET}",
        f"ghp_{SECRET}",
        f"ghp_{SECRET[:8]}\u200b{SECRET}",
        f"xoxb-12-{SECRET}",
        f"mori_{SECRET}",
        f"eyJ{SECRET}.{SECRET}.{SECRET}",
        f"postgres://app:{SECRET}@db/app",
        f"Authorization: Bearer {SECRET}",
        f"export AWS_SECRET_ACCESS_KEY={SECRET}",
        f'{{\\"password\\": \\"{SECRET}\\"}}',
        f"the password is {SECRET}.",
        f"curl -u admin:{SECRET} https://example.com",
        f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}\n{SECRET}",
    ],
)
def test_a_secret_goes_and_a_second_pass_changes_nothing(text):
    redacted = redact(f"Use {text} today")
    assert "Zq8x" not in redacted
    assert redacted.startswith("Use ")
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "The password is required, and the token expires hourly.",
        "token = get_token(request)",
        "A risk-assessment-framework-for-tasks; bearer of bad news",
        "API_KEY=${API_KEY} git@github.com:acme/shop.git",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    ],
)
def test_plain_prose_and_code_survive(text):
    assert redact(text) == text


PIECES = ["token", "=", '"', "\\", " ", "sk-", "://", "@", ":", "\x1b[", "\0", "\ud800", "A1", "\n"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60).map("".join))
def test_any_text_comes_out_storable_and_within_its_limit(text):
    safe = scrub(text, 100)
    assert len(safe) <= 100
    assert clean(safe).encode().decode() == safe


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_text_reads_the_same_in_each_encoding(encoding):
    assert clean(decode("Señor’s café\r\n".encode(encoding))) == "Señor’s café\n"
