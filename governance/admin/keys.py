from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.access import keys, people
from governance.admin.base import ManagedAdmin
from governance.models import ApiKey
from mori.core.actors import Actor
from mori.core.admin import when
from mori.core.errors import Refusal
from mori.core.forms import MergesByField
from mori.core.views import public_url, require_actor


class KeyForm(MergesByField, forms.ModelForm[ApiKey]):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            keys.check_key_name(name)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
        return name

    def clean(self) -> dict[str, Any] | None:
        owner = self.instance.owner if self.instance.pk else self.cleaned_data.get("owner")
        role, projects = self.cleaned_data.get("role", ""), self.cleaned_data.get("projects", [])
        try:
            if owner:
                people.admit_key_holder(
                    actor=Actor.console(), owner=owner, role=role, projects=projects, promote=False
                )
        except Refusal as refusal:
            self.add_error("role", f"{refusal} See People.")
        return super().clean()


@admin.register(ApiKey)
class KeyAdmin(ManagedAdmin):
    about = "A key acts for its owner, with no more rights than its role. Its secret is shown once."
    empty_message = "No keys yet. Make one on the Connect an agent page."
    form = KeyForm
    fields = ("name", "owner", "role", "projects", "expires_at")
    list_display = (
        "name",
        "owner",
        "role",
        "project_names",
        "status_text",
        when("last_used_at", "last used"),
    )
    list_filter = ("role",)
    search_fields = ("name", "owner__username")
    actions = ("revoke",)

    def is_open_to(self, request: HttpRequest) -> bool:
        return True

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiKey]:
        actor, rows = (
            require_actor(request),
            ApiKey.objects.select_related("owner").prefetch_related("projects"),
        )
        return rows if actor.can_administer else rows.filter(owner=actor.user_id)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("name", "owner") if obj else ()

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"owner": request.user.pk}

    @admin.display(description="projects")
    def project_names(self, key: ApiKey) -> str:
        return ", ".join(map(str, key.projects.all())) or "none" if key.confined else "all"

    @admin.display(description="status")
    def status_text(self, key: ApiKey) -> str:
        return (
            f"until {key.expires_at:%Y-%m-%d}"
            if key.expires_at and key.status == "active"
            else key.status
        )

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        actor = require_actor(request)
        terms: dict[str, Any] = {
            "role": obj.role,
            "projects": list(form.cleaned_data["projects"]),
            "expires_at": obj.expires_at,
        }
        if change:
            keys.change_key(actor=actor, key=obj, **terms)
        else:
            request.META["mori.secret"] = keys.create_key(
                actor=actor, name=obj.name, owner=obj.owner, **terms
            )[1]

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        """`save_model` has stored the projects."""

    def response_add(
        self, request: HttpRequest, obj: ApiKey, post_url_continue: str | None = None
    ) -> HttpResponse:
        context = {
            "title": f"Key {obj.name}",
            "secret": request.META["mori.secret"],
            "url": public_url(request),
        }
        return render(request, "accounts/new_key.html", context)

    @admin.action(description="Revoke the selected keys")
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        for key in queryset:
            keys.revoke_key(actor=require_actor(request), key=key)
            messages.success(request, f"Revoked {key.name}.")
