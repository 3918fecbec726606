"""What every route shares: a key, a rate limit, tolerant JSON, and one shape for errors."""

import json
from collections.abc import Callable, Mapping
from typing import IO, Any, TypeVar, cast

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from governance import keys, throttle
from memories.actors import Actor
from memories.errors import Invalid, Refusal
from mori_client.common.text import clean, decode

MAX_DEPTH = 64
MAX_ID = 2**63 - 1
Handler = TypeVar("Handler", bound=Callable[..., Any])


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        headers = (request.META.get(name, "") for name in ("HTTP_X_API_KEY", "HTTP_AUTHORIZATION"))
        return None, keys.authenticate(keys.secret_in(*headers))


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "X-Api-Key"}


class TolerantJsonParser(JSONParser):
    """Takes a BOM, UTF-16 and raw control characters, as shell scripts and PowerShell send them."""

    def parse(self, stream: IO[Any], *args: Any, **kwargs: Any) -> Any:
        data = stream.read()
        try:
            parsed = json.loads(decode(data).strip() or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            raise Invalid(f"The body is not JSON: {error}") from error
        if not isinstance(parsed, dict):
            raise Invalid("The body must be a JSON object.")
        _check_depth(parsed)
        return parsed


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


class Text(serializers.CharField):
    """Cleans NULs, lone surrogates and terminal escapes, where DRF would refuse them."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return clean(data).strip()


def optional_text(limit: int = 300, **options: Any) -> Text:
    return Text(required=False, allow_blank=True, max_length=limit, **options)


def texts(limit: int = 300, most: int = 50) -> serializers.ListField:
    return serializers.ListField(child=Text(max_length=limit), required=False, max_length=most)


def number(low: int = 0, high: int = MAX_ID, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=low, max_value=high, **options)


class Input(serializers.Serializer[Any]):
    @classmethod
    def read(cls, data: Mapping[str, Any]) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class InProject(Input):
    project = optional_text(default="", help_text="A project's identity or short name.")


def shape(shape_name: str, /, **fields: Any) -> type[serializers.Serializer[Any]]:
    """Describes an answer for the schema. A field is a type, `[item]`, or `(type, None)`."""
    return type(shape_name, (serializers.Serializer,), {n: _field(k) for n, k in fields.items()})


def _field(kind: Any, **options: Any) -> Any:
    if isinstance(kind, tuple):
        return _field(kind[0], allow_null=True, required=False)
    if isinstance(kind, list):
        return serializers.ListField(child=_field(kind[0]), **options)
    simple = {
        str: serializers.CharField,
        int: serializers.IntegerField,
        float: serializers.FloatField,
        bool: serializers.BooleanField,
        dict: serializers.DictField,
    }
    return simple.get(kind, kind)(**options)


Error = shape("Error", error=str, detail=str)


def documented(
    answers: Any, *, query: Any = None, body: Any = None, **options: Any
) -> Callable[[Handler], Handler]:
    """`answers` is the shape of a 200, or shapes by status."""
    answers = answers if isinstance(answers, dict) else {200: answers}
    errors = dict.fromkeys((400, 401, 403, 404, 409, 413, 422, 429, 503), Error)
    parameters = [query] if query else None
    return extend_schema(request=body, parameters=parameters, responses=errors | answers, **options)


class Route(APIView):
    authentication_classes = (KeyAuthentication,)
    parser_classes: Any = (TolerantJsonParser,)
    content_negotiation_class = FirstChoice
    actor: Actor

    @property
    def body(self) -> dict[str, Any]:
        return cast(dict[str, Any], self.request.data)  # The parser lets only an object through.

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        assert isinstance(request.auth, Actor)  # noqa: S101 (KeyAuthentication raises otherwise)
        self.actor = request.auth
        throttle.limit_key(self.actor, writing=request.method not in ("GET", "HEAD", "OPTIONS"))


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


def complaints(detail: Any, where: str = "") -> list[str]:
    if isinstance(detail, dict):
        named = {
            ("" if key == "non_field_errors" else f"{key}"): value for key, value in detail.items()
        }
        return [c for key, v in named.items() for c in complaints(v, f"{where}.{key}".strip("."))]
    if isinstance(detail, list):
        return [complaint for item in detail for complaint in complaints(item, where)]
    return [clean(f"{where}: {detail}" if where else str(detail))]
