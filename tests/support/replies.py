"""A provider's replies, for the scripted one to send."""

from tests.support.models import memories

SAID = "Refunds go out within nine days"

GOOD = memories(SAID)


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}, {}


def answer(message, ending="stop", **usage):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": ending}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 500, **usage}}, {}


def limit_of(request):
    return request.get("max_completion_tokens") or request["max_tokens"]
