import json

import jsonschema
import pytest

from dreaming.distillers.model import INSTRUCTIONS, SCHEMA
from dreaming.llm import gateway
from tests.support.llama import Llama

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
