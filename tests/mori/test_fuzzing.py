"""Our own parsers raise only their own errors, whatever they are given."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreaming.distillers.local import LocalDistiller
from dreaming.findings import Material, Segment
from dreaming.llm.replies import find_items
from ingest.documents import parsers
from memories.canon.markdown_files import from_markdown
from mori_client.gate.lockfiles import read_lockfile
from mori_common.errors import ClientError
from mori_common.events import TEXT_LIMITS, scrub_event
from mori_common.harnesses import NAMES, get_harness
from mori_common.playbooks.parsing import parse_playbook
from mori_common.playbooks.semver import Range
from mori_common.upload_rules import safe_content
from tests.gate.test_gate import PLAYBOOK
from tests.gate.test_lockfiles import SAMPLES

pytestmark = pytest.mark.no_database
WORDS = """type user assistant message content text tool_use tool_result input id payload name
response_item function_call function_call_output arguments output command cwd sha subject prompt
tool_name tool_input tool_response toolResult toolCall result snapshot messages parts todos task
file_path files metadata memories body session_id workspace_roots TaskCreate"""
NAMES_AND_TEXT = st.sampled_from(WORDS.split()) | st.text(max_size=5)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | NAMES_AND_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES_AND_TEXT, inner, max_size=6),
    max_leaves=20,
)
OBJECTS = st.dictionaries(st.sampled_from(WORDS.split()), JSON, max_size=8)
MARKDOWN = ["---\n", "# ", "## Decision\n", "## Context\n", "\n", "```", "globs: ", "[", '"', "a b"]
MARKDOWN += ['Chosen option: "x", because ', "status: ", "We decided to always ", "*", "&a ", ": "]


@st.composite
def damaged(draw, text):
    start = draw(st.integers(0, len(text)))
    end = draw(st.integers(start, min(start + 12, len(text))))
    return text[:start] + draw(st.text('\n "[]{}:@,=1a/', max_size=4)) + text[end:]


@settings(max_examples=150)
@given(OBJECTS)
def test_hook_payloads(payload):
    for harness in map(get_harness, NAMES):
        assert {type(harness.session_id(payload)), type(harness.folder(payload))} == {str}
        for name in harness.events:
            for event in harness.read(name, payload):
                assert len(scrub_event(event)["text"]) <= TEXT_LIMITS[event["kind"]]


@given(st.lists(OBJECTS, max_size=4), st.sampled_from(["user", "assistant", "response_item"]))
def test_transcripts_and_commits(records, kind):
    text = "\n".join(json.dumps({"type": kind, "message": r, "payload": r, **r}) for r in records)
    with suppress(ClientError):
        assert parsers.parse("a.jsonl", safe_content("a.jsonl", text.encode(), [])).parts


@given(
    st.lists(st.sampled_from(MARKDOWN), max_size=20).map("".join),
    st.sampled_from(["a.md", "AGENTS.md", "a.py"]),
)
def test_documents(text, name):
    assert from_markdown(text.encode(), "name")[0]["name"]
    with suppress(ClientError):
        parts = parsers.parse(name, safe_content(name, text.encode(), [])).parts
        segments = [
            Segment("document", p.text, "", "", heading=p.heading, form=p.form) for p in parts
        ]
        assert all(
            f.quotes for f in LocalDistiller().distil(Material(None, 1, "", segments)).findings
        )


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES).flatmap(lambda s: st.tuples(st.just(s[0]), damaged(s[1]))))
def test_lockfiles(sample):
    with suppress(ClientError):
        assert read_lockfile(sample[0], sample[1].encode()).ecosystem == "npm"


@given(damaged(PLAYBOOK))
def test_playbooks(playbook):
    with suppress(ClientError):
        assert parse_playbook(playbook).rules


@given(st.text("0123.xX*^~<>=|- +va", max_size=15))
def test_a_range_that_parses_can_only_gain_by_an_alternative(wanted):
    try:
        alone = Range(wanted)
    except ValueError:
        return
    widened, one, other = Range(f"{wanted} || 9.9.9"), (1, 0, 0, 1, ()), (9, 9, 9, 1, ())
    assert (one in widened, other in widened) == (one in alone, True)


@given(JSON.map(json.dumps).flatmap(damaged), st.sampled_from(["", "<think>", "```json\n"]))
def test_model_replies(reply, opening):
    find_items(opening + reply, "memories", "body")
    answer = json.dumps({"memories": [{"body": reply}]})
    assert find_items(f"<think>{{[</think>{answer}", "memories", "body") == (
        [{"body": reply}],
        True,
    )
