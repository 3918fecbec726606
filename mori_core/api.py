"""What every route shares: a key, a rate limit, tolerant JSON, and one shape for errors."""

import json
import re
from collections.abc import Callable
from functools import wraps
from typing import IO, Any, TypeVar, cast

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ListSerializer
from rest_framework.views import APIView

from mori_common.encodings import decode_file
from mori_core.actors import Actor
from mori_core.errors import Invalid, Refusal
from mori_core.serializers import complaints, shape

MAX_DEPTH = 64
MAX_VALUES = 250_000
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
Handler = TypeVar("Handler", bound=Callable[..., Any])


class TolerantJsonParser(JSONParser):
    """Takes a BOM, UTF-16 and raw control characters, as shell scripts and PowerShell send them."""

    def parse(self, stream: IO[Any], *args: Any, **kwargs: Any) -> Any:
        try:
            text = decode_file(_within_limits(stream.read())).strip()
            parsed = json.loads(text or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            raise Invalid(f"The body is not JSON: {error}") from error
        if not isinstance(parsed, dict):
            raise Invalid("The body must be a JSON object.")
        _check_depth(parsed)
        return parsed


def _within_limits(data: bytes) -> bytes:
    """Limits the number of values before parsing, which makes `[[],[],…]` thirty times larger."""
    if _values_in(data) > MAX_VALUES and _values_in(_STRING.sub(b"", data)) > MAX_VALUES:
        raise Invalid(f"JSON may hold {MAX_VALUES:,} values at most.")
    return data


def _values_in(data: bytes) -> int:
    return sum(map(data.count, (b",", b"[", b"{")))


def _check_depth(document: object) -> None:
    level = [document]
    for _ in range(MAX_DEPTH):
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [c for nodes in children for c in nodes if isinstance(c, dict | list)]  # type: ignore[attr-defined]
        if not level:
            return
    raise Invalid(f"JSON may be nested {MAX_DEPTH} deep at most.")


class FirstChoice(BaseContentNegotiation):
    """`curl -d` calls its JSON a form, so a route's one parser and renderer are always used."""

    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


Error = shape("Error", error=str, detail=str)


def documented(
    answers: Any, *, query: Any = None, body: Any = None, **options: Any
) -> Callable[[Handler], Handler]:
    """`answers` is the serializer of a 200, or one for each status.

    It both renders what the handler responds with and describes it, so the schema cannot drift.
    """
    answers = answers if isinstance(answers, dict) else {200: answers}
    errors = dict.fromkeys((400, 401, 403, 404, 409, 413, 422, 429, 503), Error)
    parameters = [query] if query else None

    def decorate(handler: Handler) -> Handler:
        @wraps(handler)
        def respond(route: APIView, *args: Any, **kwargs: Any) -> Any:
            response = handler(route, *args, **kwargs)
            if (answer := answers.get(response.status_code)) is not None:
                is_list = isinstance(answer, ListSerializer)
                serializer = type(answer.child) if is_list else answer
                context = {"actor": route.request.auth}
                response.data = serializer(response.data, many=is_list, context=context).data
            return response

        describe = extend_schema(
            request=body, parameters=parameters, responses=errors | answers, **options
        )
        return describe(cast(Handler, respond))

    return decorate


class Route(APIView):
    parser_classes: Any = (TolerantJsonParser,)
    content_negotiation_class = FirstChoice
    read_methods: tuple[str, ...] = ("GET", "HEAD", "OPTIONS")  # The rest count as writes.
    actor: Actor

    @property
    def body(self) -> dict[str, Any]:
        return cast(dict[str, Any], self.request.data)  # The parser lets only an object through.

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        assert isinstance(request.auth, Actor)  # noqa: S101 (authentication raises otherwise)
        self.actor = request.auth


def explain_failure(error: Exception, context: object) -> Response | None:
    """Every refusal is `{"error", "detail"}`, with a `reason` where a program may need one."""
    if isinstance(error, exceptions.ValidationError):
        error = Invalid(" ".join(complaints(error.detail)))
    if isinstance(error, RequestDataTooBig | TooManyFilesSent | TooManyFieldsSent):
        return Response({"error": "Too large", "detail": str(error)}, 413)
    if isinstance(error, exceptions.APIException):
        return Response({"error": error.default_code, "detail": str(error)}, error.status_code)
    if not isinstance(error, Refusal):
        return None
    response = Response({"error": error.title, "detail": str(error), **error.extra}, error.status)
    if error.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if "retry_after" in error.extra:
        response["Retry-After"] = str(error.extra["retry_after"])
    return response
