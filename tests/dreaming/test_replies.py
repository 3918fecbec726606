"""The JSON in a model's reply, as weak models write it."""

import json

import pytest

from dreaming.llm.replies import find_items, find_object

pytestmark = pytest.mark.no_database
ITEMS = [
    {"body": 'Match \\d+ with "re", never as [{a}].', "quotes": ["a}]", "b"]},
    {"body": "Never deploy on Fridays unless it is a hotfix.", "quotes": ["</think>"]},
]
PLAIN = [{"body": "Use pnpm."}, {"body": "Never deploy on Fridays."}]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("answer", [{"memories": ITEMS}, ITEMS])
def test_a_reply_that_is_cut_anywhere_gives_only_finished_items(answer, indent):
    text = json.dumps(answer, indent=indent)
    found = [find_items(text[:end], "memories", "body") for end in range(len(text))]
    assert [items for items, _ in found if items != ITEMS[: len(items)]] == []
    assert [items for items, is_whole in found if is_whole and items != ITEMS] == []
    assert {len(items) for items, _ in found} == {0, 1, 2}
    assert find_items(text, "memories", "body") == (ITEMS, True)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace('."}', '.",}'),
        lambda text: text.replace('"', "'"),
        lambda text: f"Here [1] it is:\n```json\n{text}\n```\nSee {{this}}.",
        lambda text: f"{text} Hope that helps :-[",
        lambda text: f"It has {{'a': 1 in it.\n```json\n{text}\n```",
        lambda text: f'{{"memories": [{{"body" Sorry, again: {text}',
        lambda text: f'The form is {{"memories": []}}. Mine: {text}',
        lambda text: f'<think>{{"memories": [{{"body": "A draft."}}]}}</think>{text}',
    ],
)
def test_slips_of_syntax_and_words_around_it_lose_nothing(spoil):
    assert find_items(spoil(json.dumps({"memories": PLAIN})), "memories", "body") == (PLAIN, True)


@pytest.mark.parametrize(
    ("reply", "is_whole"),
    [("[]", True), ('{"memories": []}', True), ("Nothing.", False), ('{"a":' * 5_000, False)],
    ids=["bare", "named", "prose", "deep"],
)
def test_only_an_empty_list_says_that_there_is_nothing(reply, is_whole):
    assert find_items(reply, "memories", "body") == ([], is_whole)


def test_half_an_object_is_no_answer():
    assert find_object('{"state": "The tests pass unless', "state") is None


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ("{'memories': [{'body': 'Never close }]} unless", ([], False)),
        ('As {"memories": [{"body": ...}]} asks: {"memories": []}', ([], True)),
        ('{"memories": [{"body": "Use uv."}, {"', ([{"body": "Use uv."}], False)),
    ],
)
def test_repair_invents_no_finding(reply, found):
    assert find_items(reply, "memories", "body") == found
