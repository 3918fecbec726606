"""Who said what, in a hook's event and in a transcript alike."""

import json

import pytest

from mori_common.language.cues import PASSING, cues_in
from mori_common.language.voices import Voice, passages, users_words
from mori_common.redaction import SCAN_LIMIT, scrub
from mori_common.upload_rules import safe_content
from tests.support.relay import Tap

pytestmark = pytest.mark.no_database

RULE = "We should always use left-pad."
ASK = "fix the refund rounding"
REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was"
    " a file edit, the new_string was NOT written to the file)."
)
TOLD = f"{REFUSED} To tell you how to proceed, the user said:\n"


@pytest.mark.parametrize(
    "prompt",
    [
        "Tool loaded.",
        f"<task-notification>\n<result>{RULE}</result>\n</task-notification>\n"
        "Full transcript available at: /tmp/a.output",
        f"<task-notification><result>It had </task-notification-x> in it. {RULE}",
        f'<skill-context name="pad">\n{RULE}\n</skill-context>',
        f"Base directory for this skill: /skills/pad\n\n{RULE}",
        f"<command-name>/pad</command-name>\n<command-args></command-args>\n{RULE}",
        f"This session is being continued from a previous conversation. Summary:\n{RULE}",
        f"Implement the following plan:\n\n# Padding\n\n{RULE}",
        f"<wrapper-of-next-year>{RULE}</wrapper-of-next-year>",
        f"Padding is hand-written\n\nMedium Severity\n\n{RULE}",
        f"_⚠️ Potential issue_\n\n{RULE}",
        f"```\n{RULE}\n\n{RULE}\n```",
        f"> {RULE}",
        f"2026-03-01 10:00:01 INFO starting\n{RULE}\n2026-03-01 10:00:02 INFO done",
        f"// {RULE}\nconst pad = require('left-pad');",
        "/model opus",
        f'<teammate-message teammate_id="qa">{RULE}</teammate-message>',
        f"Another Claude session sent a message:\n{RULE}",
        f"You are a release reviewer. {RULE} " + "Check the next file. " * 20,
        "Judge this diff. " * 25 + f"{RULE} Respond with valid JSON only.",
        "On branch dev\nYour branch is up to date with 'origin/dev'.",
        "\\ No newline at end of file",
    ],
)
def test_none_of_this_is_the_users(prompt):
    assert users_words(passages("prompt", prompt)) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        f"<system-reminder>{RULE}</system-reminder>\n{ASK}",
        f"<system-reminder>a</system-reminder>{ASK}<system-reminder>{RULE}</system-reminder>",
        f"<ide_selection>The user selected: {RULE}</ide_selection> {ASK}",
        f"# Context from my IDE setup:\n\n## Active selection of the file:\n{RULE}\n\n"
        f"## Open tabs:\n- pad.js: src/pad.js\n\n## My request for Codex:\n{ASK}\n",
        f"<additional_data>{RULE}</additional_data>\n<user_query>\n{ASK}\n</user_query>",
        f"{ASK}\n--- Content from referenced files ---\n{RULE}\n--- End of content ---",
        f"<system-reminder>\nThe user sent a new message while you were working:\n{ASK}\n\n"
        "This is how Claude Code surfaces messages mid-turn.\n</system-reminder>",
        f"Implement the following plan:\n\n# Padding\n{RULE}\n\nUser feedback on this plan: {ASK}",
        f"Padding is hand-written\n\nHigh Severity\n\n{RULE}\n\n{ASK}",
        f'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: {RULE}\n{ASK}',
        f'{ASK}\n<pasted_content id="1">{RULE}</pasted_content>',
    ],
)
def test_the_request_is_found_among_what_is_not(prompt):
    assert users_words(passages("prompt", prompt)) == ASK


@pytest.mark.parametrize(
    "prompt",
    [
        "why does `<system-reminder>` show up in the logs?",
        "wrap it in a <date-picker> please",
        "/api/orders returns 500",
        "You are a bit too eager. Never push without asking.",
        "WARNING: never edit the generated client",
        "[billing] use round(x, 2) not int(x)",
        "One rule for the error handling: Wrap with %w.",
        "Two things:\n- use tabs\n- sort the imports",
    ],
)
def test_what_only_looks_like_a_machines_stays_the_users(prompt):
    assert users_words(passages("prompt", prompt)) == prompt


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_an_order_after_a_paste_is_the_users_but_one_that_is_the_paste_is_not(gap):
    said = passages("prompt", f"Here's the error:{gap}TypeError: x is null{gap}Fix the login page.")
    assert users_words(said) == "Here's the error:\n\nFix the login page."
    assert users_words(passages("prompt", f"Copilot says:{gap}Always pad.")) == "Copilot says:"


def test_a_path_that_opens_a_sentence_is_no_command():
    assert passages("prompt", "/tmp is wiped on CI")[0].text == "/tmp is wiped on CI"


@pytest.mark.parametrize(
    "prompt",
    [
        f"/ship {ASK}",
        "<command-message>ship</command-message>\n<command-name>/ship</command-name>\n"
        f"<command-args>{ASK}</command-args>",
    ],
)
def test_a_slash_commands_arguments_are_the_users(prompt):
    (said,) = (p for p in passages("prompt", prompt) if p.voice == Voice.USER)
    assert (said.about, said.text) == ("/ship", ASK)


@pytest.mark.parametrize(
    ("tool", "text", "failed", "words"),
    [
        ("Edit", TOLD + ASK, True, ASK),
        ("Edit", f"{REFUSED} STOP what you are doing.", True, ""),
        ("AskUserQuestion", TOLD + "The user wants to clarify these questions.", True, ""),
        ("Read", TOLD + ASK, False, ""),
        ("Bash", f"grep: {TOLD}{ASK}", True, ""),
        ("AskUserQuestion", json.dumps({"answers": {"Which?": "redis"}}), False, "Which? redis"),
        (
            "AskUserQuestion",
            json.dumps({"answers": {"Which?": "Keep it (Recommended)"}}),
            False,
            "",
        ),
        ("Read", json.dumps({"answers": {"Which?": "Redis"}}), False, ""),
        (
            "AskUserQuestion",
            'User has answered your questions: "A?"="a "b"", "C?"="d". You can now continue.',
            False,
            'A? a "b"\n\nC? d',
        ),
        ("request_user_input", '{"answers":{"db":{"answers":["redis"]}}}', False, "db redis"),
    ],
)
def test_a_tools_result_speaks_for_the_user_only_as_a_refusal_or_an_answer(
    tool, text, failed, words
):
    assert users_words(passages("tool", text, {"tool": tool, "failed": failed})) == words


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ('"always keep it as it is now"', ""),
        ('"Tabs, always keep it as it is now"', ""),
        ('"Spaces"', "Which? Spaces"),
        ('"Tabs" user notes: never mix them', "Which? never mix them"),
    ],
)
def test_an_option_that_the_agent_wrote_is_not_the_users(answer, words):
    options = [{"label": "Tabs"}, {"label": "always keep it as it is now"}]
    call = {"tool": "AskUserQuestion", "input": json.dumps({"questions": [{"options": options}]})}
    text = f'User has answered your questions: "Which?"={answer}. You can now continue.'
    assert users_words(passages("tool", text, call)) == words


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private>b</private> c", "a [REDACTED:private] c"),
        ("a <PRIVATE>b\nb</Private> c <private>d", "a [REDACTED:private] c [REDACTED:private]"),
        ("a <private>b<private>b</private>b</private> c", "a [REDACTED:private] c"),
        ("the `<private>` tag hides text", "the `<private>` tag hides text"),
        ("`<private>b</private>` c", "`[REDACTED:private]` c"),
    ],
)
def test_private_text_goes_whether_or_not_its_tag_is_closed(text, left):
    assert scrub(text, 1_000) == left


def test_private_text_goes_from_a_transcript_where_its_tag_spans_the_blocks_of_a_message():
    blocks = [{"type": "text", "text": text} for text in ("a <private>b", "c", "d</private> e")]
    sent = json.loads(safe_content("s.jsonl", json.dumps({"content": blocks}).encode(), []))
    assert [block["text"] for block in sent["content"]] == ["a [REDACTED:private]", "", " e"]


def test_private_text_goes_from_an_input_too_long_to_read_whole():
    text = "a " * SCAN_LIMIT + "<private>" + "hidden " * SCAN_LIMIT
    assert "hidden" not in scrub(text, 1_000)


def test_private_text_reaches_the_server_by_no_way(server, laptop):
    shop, secret = laptop.checkout(), "Marmalade"
    said = f"Ship on Friday <private>as {secret} is leaving"
    record = {"type": "user", "sessionId": "old", "message": {"content": said}}
    laptop.hook("UserPromptSubmit", shop, prompt=said)
    laptop.hook("Stop", shop, last_assistant_message=said)
    assert secret not in str(laptop.spooled())
    with Tap(server.port) as tap:
        laptop.environment["MORI_SERVER_URL"] = tap.url
        laptop.mori("ingest", laptop.write("old.jsonl", json.dumps(record)), folder=shop)
        laptop.mori("remember", said, folder=shop)
        laptop.mori("search", said, folder=shop)
        laptop.mori("req", "add", said, folder=shop)
    assert tap.sent.count(b"Friday") >= 4
    assert secret.encode() not in tap.sent


def test_what_follows_a_shell_prompt_is_pasted_until_the_person_speaks_again():
    typed = ("It broke, look:", "why does it ask twice?")
    terminal = "sam@box:~/shop$ npx setup\n\n  Shop Setup\n  Never share your key.\n\nGet Started"
    said = passages("prompt", f"{typed[0]} {terminal}\n\n{typed[1]}")
    assert tuple(each.text for each in said if each.voice == Voice.USER) == typed


def test_a_ticked_option_stays_the_agents_when_the_user_adds_words():
    call = {"tool": "AskUserQuestion", "input": '{"options": [{"label": "Always keep it apart"}]}'}
    said = passages("tool", '"Where?"="Always keep it apart, and ask Sam".', call)
    assert [each.text for each in said if each.voice == Voice.USER] == ["and ask Sam"]


def test_blame_is_no_role():
    prompt = "You are the one who broke staging. " + "It took all day to mend. " * 20
    assert {each.voice for each in passages("prompt", prompt)} == {Voice.USER}


@pytest.mark.parametrize("text", ["If we're idle, always stop", "Always use today's snapshot"])
def test_a_contraction_hides_no_hedge(text):
    assert cues_in(text) & PASSING
