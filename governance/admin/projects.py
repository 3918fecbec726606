from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.safestring import SafeString

from governance.access import people, project_groups, project_merging, projects
from governance.access.reauthentication import needs_confirmation, to_confirmation
from governance.admin.base import ManagedAdmin
from governance.models import Membership
from memories.models import Project
from mori_common.identity import normalise_project
from mori_core.actors import Access
from mori_core.errors import Conflict, Refusal
from mori_core.forms import MergesByField
from mori_core.views import require_actor, whole_number

_POLICY = (
    "share_sessions",
    "tell_precedents",
    "share_notes",
    "dreams_as_notes",
    "allow_model",
    "allow_bus",
)
_CAPTURE = ("capture", "capture_replies", "ignored_paths", "redaction_patterns", "retention_days")


class ProjectForm(MergesByField, forms.ModelForm[Project]):
    members = forms.ModelMultipleChoiceField(
        User.objects.order_by("username"), required=False, widget=forms.CheckboxSelectMultiple
    )
    dreamers = forms.ModelMultipleChoiceField(
        User.objects.order_by("username"),
        label="Trusted dreamers here",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    merge_into = forms.ModelChoiceField(
        Project.objects.filter(merged_into=None, is_group=False),
        required=False,
        help_text="Moves everything there, for good. You are shown what would change first.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        memberships = self.instance.memberships if self.instance.pk else Membership.objects.none()
        members = dict(memberships.values_list("user", "trusted"))
        self.initial = dict(self.initial) | {
            "members": list(members),
            "dreamers": [user for user in members if members[user]],
        }
        if isinstance(field := self.fields.get("projects"), forms.ModelMultipleChoiceField):
            field.queryset = Project.objects.filter(is_group=False, merged_into=None)

    def clean_identity(self) -> str:
        identity = normalise_project(self.cleaned_data["identity"])
        if Project.objects.filter(models.Q(name=identity) | models.Q(identity=identity)).exists():
            raise forms.ValidationError("That leads to another project already.")
        return identity

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            projects.check_project_name(name, self.instance)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
        return name

    def clean(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        outsiders = [u for u in given.get("dreamers", []) if u not in given.get("members", [])]
        if outsiders and given.get("access") != Access.OPEN:
            self.add_error(
                "dreamers",
                f"This would let {', '.join(map(str, outsiders))} into a closed project."
                " If you mean that, tick them under Members too.",
            )
        return super().clean()

    def validate_unique(self) -> None:
        """Skipped: `clean_identity` and `clean_name` check uniqueness, and allow for aliases."""


def _is_group(request: HttpRequest, project: Project | None) -> bool:
    return project.is_group if project and project.pk else "group" in request.GET


@admin.register(Project)
class ProjectAdmin(ManagedAdmin):
    about = "A project appears by itself when an agent first works in its repository."
    empty_message = "No projects yet. Connect an agent, and start it in a repository."
    form = ProjectForm
    change_list_template = "admin/project_list.html"
    list_display = ("name", "identity", "openness", "in_groups", "memory_count", "brief")
    search_fields = ("name", "identity")
    formfield_overrides = {
        models.TextField: {"widget": forms.Textarea({"rows": 3})},
        models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple},
    }

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Project]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if _is_group(request, obj):
            return [
                ("A group: its projects share its canon", {"fields": ("name", "projects")}),
                ("Who may see its canon", {"fields": ("access", "members", "dreamers")}),
                ("Policy", {"fields": ("allow_model", "allow_bus")}),
            ]
        return [
            (None, {"fields": ("name", "identity")}),
            ("Who may see it", {"fields": ("access", "members", "dreamers")}),
            ("Policy", {"fields": _POLICY}),
            ("Capture", {"fields": _CAPTURE}),
            *([("Merge", {"fields": ("merge_into",)})] if obj else []),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("identity",) if obj else ()

    @admin.display(description="access")
    def openness(self, project: Project) -> str:
        return project.access

    @admin.display(description="groups")
    def in_groups(self, project: Project) -> str:
        return "Is a group" if project.is_group else ", ".join(map(str, project.groups.all()))

    @admin.display(description="its page")
    def brief(self, project: Project) -> SafeString:
        return format_html('<a href="{}">Open</a>', project.get_absolute_url())

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        actor, given = require_actor(request), form.cleaned_data
        changed = [
            name for name in form.changed_data if name in ("name", "access", *_POLICY, *_CAPTURE)
        ]
        if _is_group(request, obj) and not change:
            made = project_groups.create_group(actor=actor, name=obj.name, access=obj.access)
            obj.pk, obj.identity, obj.is_group = made.pk, made.identity, True
        projects.save_project(actor=actor, project=obj, changed=changed)
        if obj.is_group:
            project_groups.set_projects(actor=actor, group=obj, projects=given["projects"])
        wanted = dict.fromkeys(given["members"], False) | dict.fromkeys(given["dreamers"], True)
        for user in {*wanted, *User.objects.filter(memberships__project=obj)}:
            people.set_membership(actor=actor, project=obj, user=user, trusted=wanted.get(user))

    def response_change(self, request: HttpRequest, obj: Project) -> HttpResponse:
        if target := whole_number(request.POST.get("merge_into")):
            return redirect("admin:merge-projects", obj.pk, target)
        return super().response_change(request, obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(_merge_page)
        merge = path("<id:source>/merge/<id:target>/", view, name="merge-projects")
        return [merge, *super().get_urls()]


def _merge_page(request: HttpRequest, source: int, target: int) -> HttpResponse:
    actor = require_actor(request)
    actor.require_admin()
    old, new = (get_object_or_404(Project, pk=pk) for pk in (source, target))
    if request.method != "POST":
        context = {"title": f"Merge {old} into {new}", "plan": project_merging.plan_merge(old, new)}
        return render(request, "projects/merge.html", context)
    if needs_confirmation(request):
        return to_confirmation(request)
    try:
        seen = request.POST.get("seen") or "nothing"
        done = project_merging.merge_projects(actor=actor, source=old, target=new, seen=seen)
    except Conflict as refusal:
        messages.error(request, str(refusal))
        return redirect(request.path)
    renamed = f" Renamed: {'; '.join(done.renamings())}." * bool(done.renamed)
    messages.success(request, f"{old} is now part of {new}.{renamed}")
    return redirect(new)
