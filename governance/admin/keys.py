from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.access import key_holders, keys
from governance.admin.base import ManagedAdmin
from governance.models import ApiKey
from memories.models import Project
from mori_core.admin import when
from mori_core.errors import Invalid, Refusal
from mori_core.forms import MergesByField
from mori_core.views import public_url, require_actor, whole_number

_OVERLAPS = {0: "Not at all", 1: "For an hour", 24: "For a day", 168: "For a week"}


class DateWithOptionalTime(forms.SplitDateTimeField):
    def compress(self, data_list: Any) -> Any:
        return super().compress((data_list[0], data_list[1] or time()) if data_list else None)


class KeyForm(MergesByField, forms.ModelForm[ApiKey]):
    widen = forms.BooleanField(
        label="All projects",
        required=False,
        help_text="With no project chosen above: open it to all that its owner may see.",
    )

    @contextmanager
    def _errors_on(self, field: str, advice: str = "") -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.add_error(field, f"{refusal}{advice}")

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        with self._errors_on("name"):
            keys.check_key_name(name)
        return name

    def clean(self) -> dict[str, Any] | None:
        given, key = self.cleaned_data, self.instance
        owner = key.owner if key.pk else given.get("owner")
        role, projects = given.get("role", ""), given.get("projects", [])
        if key.expires_at and given.get("expires_at") == key.expires_at.replace(microsecond=0):
            given["expires_at"] = key.expires_at  # The form shows whole seconds.
        if given.get("expires_at") != key.expires_at:
            with self._errors_on("expires_at"):
                keys.check_expiry(given.get("expires_at"))
        with self._errors_on("projects"):
            if key.confined and not projects and not given.get("widen"):
                raise Invalid("It would reach nothing. Choose a project, or tick All projects.")
            if owner:
                keys.check_reach(owner, projects)
        if owner:
            with self._errors_on("role", " See People."):
                key_holders.check_may_review(owner, role, projects)
        return super().clean()


@admin.register(ApiKey)
class KeyAdmin(ManagedAdmin):
    about = "A key acts for its owner, with no more rights than its role. Its secret is shown once."
    empty_message = "No keys yet. Make one on the Connect an agent page."
    form = KeyForm
    formfield_overrides = {
        models.DateTimeField: {
            "form_class": DateWithOptionalTime,
            "help_text": "In UTC. With no time, it stops as that day begins.",
        }
    }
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
    actions = ("rotate", "revoke", "resume")

    def is_open_to(self, request: HttpRequest) -> bool:
        return True

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiKey]:
        actor = require_actor(request)
        seen = models.Prefetch("projects", Project.objects.visible_to(actor), "seen_projects")
        rows = ApiKey.objects.select_related("owner").prefetch_related("projects", seen)
        return rows if actor.can_administer else rows.filter(owner=actor.user_id)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if not self.has_change_permission(request):
            return ("name", "role", "project_names", "expires_at")
        widen = ("widen",) if obj and obj.confined else ()
        return ("name", "owner", "role", "projects", *widen, "expires_at")

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs["queryset"] = Project.objects.filter(merged_into=None)
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("name", "owner") if obj else ()

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"owner": request.user.pk}

    @admin.display(description="projects")
    def project_names(self, key: Any) -> str:
        return keys.reach_in_words(key, getattr(key, "seen_projects", ()))

    @admin.display(description="status")
    def status_text(self, key: ApiKey) -> str:
        if key.expires_at and key.status == "active":
            return f"until {key.expires_at:%Y-%m-%d}"
        return key.status

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        actor = require_actor(request)
        terms: dict[str, Any] = {
            "role": obj.role,
            "projects": list(form.cleaned_data["projects"]),
            "expires_at": obj.expires_at,
        }
        if change:
            keys.change_key(actor=actor, key=obj, widen=form.cleaned_data["widen"], **terms)
        else:
            request.META["mori.secret"] = keys.create_key(
                actor=actor, name=obj.name, owner=obj.owner, **terms
            )[1]

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        """`save_model` has stored the projects."""

    def response_add(
        self, request: HttpRequest, obj: ApiKey, post_url_continue: str | None = None
    ) -> HttpResponse:
        return _show_secret(request, obj, request.META["mori.secret"])

    @admin.action(description="Rotate the selected key")
    def rotate(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> HttpResponse | None:
        key, *others = queryset[:2] or [None]
        hours = whole_number(request.POST.get("hours"))
        if key is None or others:
            messages.error(request, "Tick one key: each new secret is shown once, on its own.")
            return None
        if hours is None:
            context = {"title": f"Rotate {key}", "key": key, "overlaps": _OVERLAPS}
            return render(request, "accounts/rotate.html", context)
        overlap = timedelta(hours=hours)
        secret = keys.rotate_key(actor=require_actor(request), key=key, overlap=overlap)
        return _show_secret(request, key, secret)

    @admin.action(description="Revoke the selected keys")
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        for key in queryset:
            keys.revoke_key(actor=require_actor(request), key=key)
            messages.success(request, f"Revoked {key.name}.")

    @admin.action(description="Resume the selected keys, after a restore", permissions=["change"])
    def resume(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        for key in queryset:
            keys.set_suspended(actor=require_actor(request), key=key, suspended=False)
            key.suspended_at = None
            messages.success(request, f"{key.name} is {key.status}.")


def _show_secret(request: HttpRequest, key: ApiKey, secret: str) -> HttpResponse:
    context = {"title": f"Key {key}", "key": key, "secret": secret, "url": public_url(request)}
    return render(request, "accounts/new_key.html", context)
