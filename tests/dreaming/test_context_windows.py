"""Learning a model's context window, and fitting calls to it."""

from itertools import count

import pytest
from django.utils import timezone

from dreaming.documents.running import run_ingestion
from dreaming.llm import gateway
from ingest.models import Ingestion
from tests.ingest.support import ingest
from tests.support.models import completion, memories
from tests.support.replies import GOOD, SAID, answer, error, limit_of
from tests.support.server import SHOP, event


def tokens_in(request):
    return sum(len(message["content"].encode()) for message in request["messages"]) // 4


def a_long_session(alice):
    prompts = [
        f"Rename step {n} of the importer, then run all of its tests. " * 12 for n in range(30)
    ]
    pasted = " ".join(f"Line {n} of a pasted page says little." for n in range(350))
    alice.capture(*map(event, [*prompts, pasted, SAID]))
    return [*(f"step {n} " for n in range(30)), *(f" {n} " for n in range(350)), SAID]


TOO_LONG = {
    "vllm": error(
        400, "This model's maximum context length is 4096 tokens. However, you asked 9000."
    ),
    "llama.cpp": error(400, "request exceeds the available context size", n_ctx=4096),
    "lmstudio": (400, {"error": "The model is loaded with context length of only 4096 tokens"}, {}),
    "anthropic": error(400, "prompt is too long: 9000 tokens > 4096 maximum"),
    "gemini": error(
        400, "The input token count (9000) exceeds the number of tokens allowed (4096)."
    ),
    "mistral": error(400, "Prompt too large for model with 4096 maximum context length"),
    "xai": error(400, "This model's maximum prompt length is 4096 but the request contains 9000."),
    "groq": error(413, "Request too large, please reduce your message size and try again."),
}


@pytest.mark.parametrize("name", [*TOO_LONG, "ollama"])
def test_all_of_a_long_session_reaches_a_model_with_a_small_window(alice, provider, name):
    read = []

    def reply(request):
        if name == "ollama" and tokens_in(request) > 4_096:
            return answer({"content": memories()}, prompt_tokens=4_096, completion_tokens=9)
        if tokens_in(request) + limit_of(request) * (name == "vllm") > 4_096:
            return TOO_LONG[name]
        read.append(request["messages"][1]["content"])
        return completion(GOOD if SAID in read[-1] else memories())

    provider.replies, wanted = [reply], a_long_session(alice)
    done = alice.post("/api/dream/run", wait=1)
    assert (done["errors"], done["memories"]) == ([], 1)
    assert [piece for piece in wanted if piece not in " ".join(read)] == []
    assert len(provider.requests) - len(read) <= 3


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/v1/models", {"data": [{"id": "other"}, {"id": "scripted", "max_model_len": 8192}]}),
        ("/v1/models", {"data": [{"id": "scripted", "context_window": 8192}]}),
        ("/props", {"default_generation_settings": {"n_ctx": 8192}}),
        ("/api/ps", {"models": [{"name": "scripted:latest", "context_length": 8192}]}),
        ("/api/v0/models", {"data": [{"id": "scripted", "loaded_context_length": 8192}]}),
    ],
)  # fmt: skip
def test_set_up_learns_the_window_so_that_no_call_is_too_long(alice, provider, path, page):
    provider.pages = {"/v1/models": [None, 7], path: page}
    assert "window of 8,192 tokens" in gateway.try_out({})
    a_long_session(alice)
    alice.post("/api/dream/run", wait=1)
    assert 6_000 < max(tokens_in(r) + limit_of(r) for r in provider.requests) <= 8_192


def test_a_window_too_small_for_a_dream_is_refused_at_set_up(db, provider):
    provider.pages = {"/props": {"default_generation_settings": {"n_ctx": 512}}}
    with pytest.raises(gateway.ModelFailure, match="larger one"):
        gateway.try_out({})


@pytest.mark.parametrize("material", ["session", "document"])
def test_a_part_that_was_answered_is_not_paid_for_again(alice, provider, settings, material):
    settings.MORI_MODEL_WINDOW, turns, read = 4_096, count(), []

    def reply(request):
        if next(turns) % 2:
            return error(429, "Slow down")
        read.append(request["messages"][1]["content"].splitlines()[-1])
        return completion(memories())

    provider.replies = [reply]
    if material == "session":
        a_long_session(alice)
        assert any(alice.post("/api/dream/run", wait=1)["errors"] == [] for _ in range(20))
    else:
        text = "\n\n".join(f"Always check step {n} of the importer twice. " * 20 for n in range(40))
        ingest(alice, {"notes.md": text}, project=SHOP)
        for _ in range(20):
            Ingestion.objects.update(retry_at=timezone.now())
            run_ingestion(Ingestion.objects.get().pk)
        assert Ingestion.objects.get().status == "complete"
    assert len(read) == len(set(read)) > 5


def test_a_cut_is_noticed_at_a_window_that_someone_chose(alice, provider):
    provider.pages = {"/api/ps": {"models": [{"name": "scripted", "context_length": 5_000}]}}
    usage = {"completion_tokens": 9}
    provider.replies = [
        lambda r: answer({"content": memories()}, prompt_tokens=min(tokens_in(r), 5_000), **usage)
    ]
    a_long_session(alice)
    alice.post("/api/dream/run", wait=1)
    assert gateway.traits_for("dream").window == 5_000
    provider.replies = [error(503, "Loading")]
    with pytest.raises(gateway.ModelFailure):
        gateway.try_out({})
    assert gateway.traits_for("dream").window == 5_000
