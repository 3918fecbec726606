from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import Group, User
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.access import people, second_factors, team_remotes
from governance.access.forms import RemotesField
from governance.access.rights import TRUSTED_GROUP
from governance.admin.base import ManagedAdmin
from governance.models import ExternalIdentity
from mori_core.admin import when
from mori_core.forms import MergesByField
from mori_core.views import public_url, require_actor

# The stock pages would change rights with no audit row.
admin.site.unregister([User, Group, Authenticator, EmailAddress])


class PersonForm(MergesByField, forms.ModelForm[User]):
    trusted = forms.BooleanField(
        label="Trusted dreamer",
        required=False,
        help_text=(
            "Approves proposals in every project that they can see. For just one, use that"
            " project's page."
        ),
    )
    is_superuser = forms.BooleanField(
        label="Admin",
        required=False,
        help_text="Manages people, keys and projects, and sees and reviews all.",
    )
    is_active = forms.BooleanField(
        label="Active",
        required=False,
        initial=True,
        help_text="If off, their keys stop too. They work again when it is back on.",
    )
    remotes = RemotesField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        example = team_remotes.example()
        self.fields["remotes"].help_text = (
            f"A list such as {example}. Only those are open to everyone here: any other"
            " repository stays with whoever brought it. You can change this under Settings."
        )
        self.initial["trusted"] = bool(self.instance.pk) and people.is_trusted(self.instance)

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if people.find_user(name):
            raise forms.ValidationError("Someone has that name already.")
        return name


@admin.register(User)
class PersonAdmin(ManagedAdmin):
    about = "Adding a person gives you a single-use link for them to choose a password."
    change_list_template = "admin/people_list.html"
    form = PersonForm
    list_display = ("username", "rights", "signs_in_with", when("last_login", "last signed in"))
    search_fields = ("username",)
    actions = ("invite", "reset_second_factors")

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        in_group = Group.objects.filter(name=TRUSTED_GROUP, user=OuterRef("pk"))
        return User.objects.annotate(
            in_group=Exists(in_group),
            has_identity=Exists(ExternalIdentity.objects.filter(user=OuterRef("pk"))),
            has_factor=Exists(Authenticator.objects.filter(user=OuterRef("pk"))),
        ).order_by("username")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        asked = ("remotes",) if obj is None and team_remotes.are_awaited() else ()
        return ("username", "trusted", "is_superuser", "is_active", *asked)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("username",) if obj else ()

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        return super().changelist_view(request, {"title": "People"})

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().add_view(request, extra_context={"title": "Add a person"})

    def rights(self, user: Any) -> str:
        held = {
            "admin": user.is_superuser,
            "trusted dreamer": user.in_group,
            "suspended": not user.is_active,
        }
        return ", ".join(name for name, has in held.items() if has) or "member"

    def signs_in_with(self, user: Any) -> str:
        held = {
            "password": user.has_usable_password(),
            "single sign-on": user.has_identity,
            "second factor": user.has_factor,
        }
        return ", ".join(name for name, has in held.items() if has) or "nothing yet"

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        actor = require_actor(request)
        if form.cleaned_data["remotes"] and team_remotes.are_awaited():
            team_remotes.name_remotes(actor=actor, patterns=form.cleaned_data["remotes"])
        obj.pk = obj.pk or people.ensure_user(actor=actor, name=obj.username).pk
        people.set_rights(
            actor=actor,
            user=obj,
            trusted=form.cleaned_data["trusted"],
            admin=obj.is_superuser,
            active=obj.is_active,
        )

    def response_add(
        self, request: HttpRequest, obj: User, post_url_continue: str | None = None
    ) -> HttpResponse:
        return self.invite(request, User.objects.filter(pk=obj.pk))

    @admin.action(description="Remove their second factors")
    def reset_second_factors(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            second_factors.remove_all(actor=require_actor(request), user=user)
            messages.success(request, f"{user} now has no second factor.")

    @admin.action(description="Make a new sign-in link")
    def invite(self, request: HttpRequest, queryset: QuerySet[User]) -> HttpResponse:
        actor, base = require_actor(request), public_url(request)
        for user in queryset.filter(is_active=False):
            messages.error(request, f"{user} is suspended, and gets no link.")
        active = queryset.filter(is_active=True)
        links = [(user, base + people.invite(actor=actor, user=user)) for user in active]
        return render(request, "accounts/invited.html", {"title": "Sign-in links", "links": links})
