"""`Idempotency-Key`: the write and the record of its answer commit together."""

import json
from collections.abc import Callable

from rest_framework.request import Request
from rest_framework.response import Response

from governance.access.keys import sha256
from governance.models import Replay
from memories import audit
from mori_core.actors import Actor
from mori_core.errors import Unprocessable


def once(actor: Actor, request: Request, respond: Callable[[], Response]) -> Response:
    token = request.headers.get("Idempotency-Key")
    if not token or actor.key_id is None:
        return respond()
    digest = sha256(json.dumps(request.data, sort_keys=True))
    with audit.governed_write():
        if earlier := Replay.objects.filter(key=actor.key_id, token=sha256(token)).first():
            if earlier.request_digest != digest:
                raise Unprocessable("This Idempotency-Key was used with another body.")
            return Response(earlier.answer, earlier.status, headers={"Idempotency-Replay": "true"})
        response = respond()
        Replay.objects.create(
            key_id=actor.key_id,
            token=sha256(token),
            request_digest=digest,
            status=response.status_code,
            answer=response.data,
        )
    return response
