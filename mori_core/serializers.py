"""Fields and serializers that every route uses."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, cast, get_origin, is_typeddict

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from mori_common.text import clean

MAX_ID = 2**63 - 1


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


class InZone(Input):
    tz = optional_text(60, default="", help_text="Of dates: +08:00 or Asia/Taipei. Default: UTC.")


class Answer(serializers.Serializer[Any]):
    """What a route answers with."""


class Moment(serializers.DateTimeField):
    format = None  # Left to the renderer, so that a caller in Python gets a `datetime`.


def typed(hint: Any, **options: Any) -> serializers.JSONField:
    """For stored JSON, which passes as it is. The schema shows its type, such as a `TypedDict`."""
    schema = resolve_type_hint(hint)  # type: ignore[no-untyped-call]
    field = extend_schema_field(schema)(type("Typed", (serializers.JSONField,), {}))
    return cast(serializers.JSONField, field(**options))


def shape(shape_name: str, /, **fields: Any) -> type[Answer]:
    """Builds a response serializer. A field is a type, a serializer, `[item]` or `(type, None)`."""
    return type(shape_name, (Answer,), {name: _field(kind) for name, kind in fields.items()})


def _field(kind: Any, **options: Any) -> Any:
    if isinstance(kind, serializers.Field):
        return kind
    if isinstance(kind, tuple):
        return _field(kind[0], allow_null=True, required=False)
    if isinstance(kind, list):
        return serializers.ListField(child=_field(kind[0]), **options)
    if is_typeddict(kind) or get_origin(kind):
        return typed(kind, **options)
    simple = {
        str: serializers.CharField,
        int: serializers.IntegerField,
        float: serializers.FloatField,
        bool: serializers.BooleanField,
        dict: serializers.DictField,
        datetime: Moment,
    }
    return simple.get(kind, kind)(**options)


def project_identity() -> serializers.CharField:
    return serializers.CharField(source="project.identity", allow_null=True)


def complaints(detail: Any, where: str = "") -> list[str]:
    if isinstance(detail, dict):
        named = {"" if key == "non_field_errors" else key: value for key, value in detail.items()}
        return [c for key, v in named.items() for c in complaints(v, f"{where}.{key}".strip("."))]
    if isinstance(detail, list):
        return [complaint for item in detail for complaint in complaints(item, where)]
    return [clean(f"{where}: {detail}" if where else str(detail))]
