"""The form for a memory's content, on its own page and at the desk."""

from typing import Any, cast

from django import forms

from memories.canon.content import Content
from memories.canon.guards import read_guards
from memories.canon.scopes import GLOBAL, scope_of
from memories.models import MemoryType, Project, Tier
from mori_common.guards.wording import as_line
from mori_common.text import split_list
from mori_common.types import Guard
from mori_core.actors import Actor
from mori_core.errors import Invalid


class ListField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return ", ".join(f'"{item}"' if len(split_list(item)) > 1 else item for item in value)

    def clean(self, value: Any) -> list[str]:
        return split_list(super().clean(value))


class GuardsField(forms.CharField):
    """One guard a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(as_line, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[Guard]:
        try:
            return read_guards(super().clean(value))
        except Invalid as error:
            raise forms.ValidationError(str(error)) from error


class BodyField(forms.CharField):
    def clean(self, value: Any) -> str:
        return _plain(super().clean(value))


class ScopeField(forms.ChoiceField):
    """A project's identity, or `GLOBAL`. A project may itself be called "global"."""

    def clean(self, value: Any) -> str:
        is_global = value == GLOBAL or (value == "global" and not self.valid_value(value))
        return GLOBAL if is_global else scope_of(super().clean(value))


def _plain(value: object) -> str:
    return str(value or "").replace("\r\n", "\n").strip()


class ContentForm(forms.Form):
    title = forms.CharField(max_length=300)
    body = BodyField(
        required=False,
        widget=forms.Textarea({"rows": 7}),
        help_text="Markdown. Link another memory as [[name]].",
    )
    description = forms.CharField(label="Why it holds", required=False, max_length=4_000)
    guards = GuardsField(
        required=False,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text="Checks that bind agents, one a line. “command: git push --force”, “command:"
        " gh pr create; after: make test”, “edit: db/0001_*”, “edit: *.ts; adds: node:fs”, “edit:"
        " a.conf; with: a.example.conf”. Add “; action: warn” to only warn.",
    )
    scope = ScopeField()
    tier = forms.ChoiceField(
        choices=[(tier.value, tier.label) for tier in (Tier.CANONICAL, Tier.WORKING)]
    )
    type = forms.ChoiceField(choices=MemoryType.choices)
    name = forms.CharField(required=False, max_length=200, help_text="Empty: made from the title.")
    tags = ListField(required=False, help_text="With commas between.")
    paths = ListField(
        label="Only in these paths", required=False, help_text="Empty: the whole project."
    )
    anchors = ListField(label="Files it cites", required=False, help_text="path, or path#symbol")
    pinned = forms.BooleanField(required=False, help_text="In every brief, whole.")

    def __init__(self, actor: Actor, data: Any, content: Content, project: Project | None) -> None:
        initial = {**content, "scope": project.identity if project else GLOBAL}
        super().__init__(data, initial=initial, label_suffix="")
        self.actor = actor
        if content.get("tier") == Tier.EPHEMERAL:  # Or the browser would choose another.
            tier = cast(forms.ChoiceField, self.fields["tier"])
            tier.choices = [(each.value, each.label) for each in reversed(Tier)]
        scopes = [
            (each.identity, f"Group: {each}" if each.is_group else each.name)
            for each in Project.objects.visible_to(actor).order_by("is_group", "name")
        ]
        cast(forms.ChoiceField, self.fields["scope"]).choices = [
            *scopes,
            (GLOBAL, "Global: every project"),
        ]

    def content(self) -> Content:
        values = {name: self.cleaned_data[name] for name in Content.__annotations__}
        return cast(
            Content, {name: value for name, value in values.items() if name != "name" or value}
        )

    def typed(self) -> dict[str, Any]:
        """The fields that differ from how the form was filled in, as they were sent."""
        sent = {name: self[name].data for name in self.fields} if self.is_bound else {}
        return {
            name: value
            for name, value in sent.items()
            if value is not None and _plain(value) != _plain(self._as_shown(name))
        }

    def edits(self) -> Content:
        """Only what was changed, so that a save undoes nobody else's work."""
        self.is_valid()
        changed = self.typed().keys() & self.cleaned_data.keys() & Content.__annotations__.keys()
        return cast(Content, {name: self.cleaned_data[name] for name in changed})

    def new_scope(self) -> str:
        """For `get_scope`; "" if it was left alone."""
        self.is_valid()
        return str(self.cleaned_data.get("scope", "")) if "scope" in self.typed() else ""

    def carried_onto(self, content: Content, project: Project | None) -> "ContentForm":
        """A form for what is there now, that keeps what was typed into this one."""
        fresh = ContentForm(self.actor, None, content, project)
        shown = {name: fresh._as_shown(name) for name in self.fields}
        return ContentForm(self.actor, shown | self.typed(), content, project)

    def _as_shown(self, name: str) -> Any:
        return self.fields[name].prepare_value(self.initial.get(name))

    def complaint(self) -> str:
        return " ".join(
            f"{self[name].label}: {errors[0]!s}" for name, errors in self.errors.items()
        )
