from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from governance.admin.base import ManagedAdmin
from governance.gate.packs.installing import save_publisher
from governance.models import Publisher
from mori_core.forms import MergesByField
from mori_core.views import require_actor


class PublisherForm(MergesByField, forms.ModelForm[Publisher]):
    pass


@admin.register(Publisher)
class PublisherAdmin(ManagedAdmin):
    about = "Whose signed packs `mori pack install` takes. Each item is still reviewed."
    empty_message = "No publisher is trusted, so every pack is refused."
    form = PublisherForm
    list_display = ("name", "trusted", "installed")
    ordering = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related("packs")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("name",) if obj else ()

    @admin.display(description="packs")
    def installed(self, publisher: Publisher) -> str:
        return ", ".join(map(str, publisher.packs.all())) or "None"

    def save_model(self, request: HttpRequest, obj: Publisher, form: Any, change: bool) -> None:
        terms: dict[str, Any] = {"public_key": obj.public_key, "trusted": obj.trusted}
        obj.pk = save_publisher(actor=require_actor(request), name=obj.name, **terms).pk
