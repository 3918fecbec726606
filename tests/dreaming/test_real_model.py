import json
import os
from dataclasses import replace

import jsonschema
import pytest

from dreaming.distillers.model.prompting import INSTRUCTIONS, SCHEMA
from dreaming.llm import gateway, traits
from dreaming.llm.failures import TooLong
from dreaming.models import ModelTraits
from mori.config import endpoint
from tests.support.llama import Llama, Ollama
from tests.support.services import NoKey

pytestmark = pytest.mark.no_database


def test_llama_cpp_takes_the_dreams_schema_and_answers_in_it(db, settings):
    """The model is tiny, so only the wire format is judged, on a list short enough to finish."""
    schema = json.loads(json.dumps(SCHEMA))
    schema["properties"]["memories"] |= {"minItems": 1, "maxItems": 1}
    said = json.dumps({"from": "user", "text": "We chose Redis because jobs must be replayable."})
    with Llama() as llama:
        settings.MORI_BASE_URL, settings.MORI_MODEL = f"http://127.0.0.1:{llama.port}/v1", "smol"
        question = gateway.Question(
            "dream", "", None, None, INSTRUCTIONS, said, "dream", 3_000, schema
        )
        reply = gateway.ask(question)
    jsonschema.validate(json.loads(reply.text), schema)
    assert reply.call.output_tokens > 10


def prose(words):
    text = "Refunds for order {} go out within nine days. "
    said = "".join(text.format(chr(97 + number % 26)) for number in range(words // 9))
    return gateway.Question("dream", "", None, None, "Answer OK.", said, max_tokens=5)


def fills_the_window():
    question = prose(9_000)
    room = traits.question_room(gateway.traits_for("dream"), question.max_tokens)
    return replace(question, material=question.material[: room - len(question.instructions)])


def test_llama_cpp_tells_its_window_and_refuses_what_is_longer(db, settings):
    with Llama(2_048) as llama:
        settings.MORI_BASE_URL, settings.MORI_MODEL = f"http://127.0.0.1:{llama.port}/v1", "smol"
        assert "window of 2,048 tokens" in gateway.try_out({})
        ModelTraits.objects.all().delete()
        with pytest.raises(TooLong):
            gateway.ask(prose(9_000))
        assert gateway.traits_for("dream").window == 2_048
        assert 1_000 < gateway.ask(fills_the_window()).call.input_tokens < 2_048


def test_ollama_tells_its_window_and_its_silent_cut_is_noticed(db, settings):
    with Ollama() as ollama:
        ollama.add_model("smol")
        settings.MORI_BASE_URL, settings.MORI_MODEL = f"http://127.0.0.1:{ollama.port}/v1", "smol"
        assert "window of 2,048 tokens" in gateway.try_out({})
        ModelTraits.objects.all().delete()
        with pytest.raises(TooLong, match="cut the call"):
            gateway.ask(prose(2_100))
        assert gateway.traits_for("dream").window == 2_048
        assert 1_000 < gateway.ask(fills_the_window()).call.input_tokens < 2_048


def test_a_hosted_provider_distils_a_decision(alice, reviewer, settings):
    given = [os.environ.get(f"MORI_TEST_{name}") for name in ("PROVIDER", "MODEL", "API_KEY")]
    if not all(given):
        raise NoKey(
            "There is no key: set MORI_TEST_PROVIDER, MORI_TEST_MODEL and MORI_TEST_API_KEY."
        )
    settings.MORI_BASE_URL = endpoint(given[0])
    settings.MORI_MODEL, settings.MORI_API_KEY = given[1:]
    gateway.try_out({})
    said = "We are going with Redis streams for all queues, because jobs must be replayable."
    assert alice.say(said)["errors"] == []
    assert "Redis" in reviewer.pending()[0]["body"]
