"""Fields and serializers that every route uses."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from mori_client.common.text import clean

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


def complaints(detail: Any, where: str = "") -> list[str]:
    if isinstance(detail, dict):
        named = {
            ("" if key == "non_field_errors" else f"{key}"): value for key, value in detail.items()
        }
        return [c for key, v in named.items() for c in complaints(v, f"{where}.{key}".strip("."))]
    if isinstance(detail, list):
        return [complaint for item in detail for complaint in complaints(item, where)]
    return [clean(f"{where}: {detail}" if where else str(detail))]
