import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.redaction import is_right, samples
from mori_common.encodings import decode_file
from mori_common.redaction import Redacted, redact, scrub
from mori_common.text import clean
from tests.support.server import event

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
    ("text", "secret"),
    [
        ("Server=db;Uid=sa;Pwd={};Encrypt=true", "wombat"),
        ("- name: DB_PASSWORD\n  value: {}", "wombat"),
        ('{{"name": "API_TOKEN", "value": "{}"}}', "wombat1234"),
        ("<password>{}</password>", "wombat"),
        ('<add key="ClearTextPassword" value="{}" />', "wombat"),
        ("echo '{}' | docker login -u ci --password-stdin", "Dk39sLq0Zp"),
        ("gh secret set STRIPE --body '{}'", "Zq81LmXw0Pk4Rt"),
        ("docker login -u ci -p {} registry.example.com", "wombat"),
        ("DB_PASSWORD_PROD={}", "wombat"),
        ("postgres://app:{}@db.example.com/app", "wom/bat+7"),
        ("amqp://app:{}@db:5672/", "wom@bat#7"),
        ("redis-cli -h cache -a {} ping", "wombat"),
        ("CREATE USER app IDENTIFIED BY '{}';", "wom bat"),
        ("Log in as dana with {} and look", "Wombat7919"),
    ],
)
def test_a_password_goes_whole_from_each_kind_of_place(text, secret):
    redacted = redact(text.format(secret))
    assert not any(part.lower() in redacted.lower() for part in ("wom", "bat"))
    assert redacted.endswith(text.format("\0").partition("\0")[2])
    assert redact(redacted) == redacted


def test_the_samples_that_the_rules_were_tuned_on_stay_right():
    tuned_on = samples(held_out=False)
    assert len([each["text"] for each in tuned_on if not is_right(each)]) <= 5
    assert [each for each in tuned_on if redact(once := redact(each["text"])) != once] == []


def test_a_repository_or_a_session_may_have_a_name_that_starts_like_a_key(alice):
    project, sessions = "github.com/acme/sk-learn-pipeline-2024", [f"ses_{n}{SECRET}" for n in "ab"]
    sent = [
        event("hi", session=each, project=project, branch="sk-1234-fix-login-redirect")
        for each in sessions
    ]
    assert alice.capture(*sent)["accepted"] == 2
    stored = alice.get("/api/events")["events"]
    assert {(e["session_id"], e["branch"]) for e in stored} == {
        (e["session_id"], e["branch"]) for e in sent
    }
    assert alice.capture(event(project=f"github.com/acme/ghp_{SECRET}"))["rejected"]


@pytest.mark.parametrize(
    "text",
    [
        "fetch(url, { credentials: 'same-origin' })",
        'CACHE_KEY = "user-profile"',
        "git checkout -b sk-1234-fix-login-redirect",
        "--- PASS: TestSliceFromLine_ZeroReturnsAll (0.00s)",
        "connect(user=user, password=db_password)",
        "def as_uri(self, include_password=False):",
        "PASSWORD_FILE=/run/secrets/db2024",
        "https://example.com:8443/users/@dana",
        "mkdir -p build2024 && docker run -p 8080:80 app",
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
    assert clean(decode_file("Señor’s café\r\n".encode(encoding))) == "Señor’s café\n"


def test_text_is_scanned_once_but_what_is_made_from_it_is_scanned_again():
    token = f"ghp_{SECRET}"
    checked = Redacted(f"ACME-12 {token}")
    assert scrub(checked, 100, [r"ACME-\d+"]) == f"[REDACTED:custom] {token}"
    assert [made for made in (checked[1:], f"{checked}!") if token in redact(made)] == []
