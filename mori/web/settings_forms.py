"""Forms over the settings that an admin may change while the server runs."""

from email.utils import parseaddr
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.core.validators import validate_email
from django.utils.text import capfirst

from governance.access import team_remotes
from governance.access.forms import RemotesField
from memories import audit
from mori.config import SETTINGS, SMTP_SECURITIES
from mori_core.actors import Actor
from mori_core.forms import MergesByField
from mori_core.runtime_settings import runtime_settings

_SECRETS = ("MORI_API_KEY", "MORI_SMTP_PASSWORD")


def _as_shown(name: str, value: Any) -> Any:
    if name == "MORI_BASE_URL":  # It may hold a password, or a key in its query.
        parts = urlsplit(value)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return "" if name in _SECRETS else value


class SettingsForm(MergesByField, forms.Form):
    labels: dict[str, str] = {}
    # A secret, and the setting that says where it is sent.
    secret = destination = ""

    def __init__(self, data: Any = None) -> None:
        initial = {name: _as_shown(name, getattr(runtime_settings, name)) for name in self.labels}
        super().__init__(data, initial=initial, label_suffix="")
        for name, label in self.labels.items():
            self.fields[name] = field = self._field(name)
            field.label, field.required = label, False
            field.help_text = SETTINGS[name].about.replace("`", "")
            if name in settings.FROM_ENVIRONMENT:
                field.disabled, field.help_text = True, f"Locked: the environment sets {name}."

    def _field(self, name: str) -> forms.Field:
        current = getattr(runtime_settings, name)
        if isinstance(current, bool):
            return forms.BooleanField()
        if name in _SECRETS:
            hint = "Set, and never shown. Empty keeps it" if current else "None"
            attributes = {"placeholder": hint, "autocomplete": "new-password"}
            return forms.CharField(max_length=4_000, widget=forms.PasswordInput(attributes))
        return forms.CharField(max_length=500)

    def clean(self) -> dict[str, Any]:
        """Sets `self.changes` to the changed settings, parsed."""
        changes = {}
        for name in set(self.changed_data) & self.cleaned_data.keys():
            typed, setting = self.cleaned_data[name], SETTINGS[name]
            try:
                changes[name] = setting.parse(setting.default if typed == "" else str(typed))
            except ValueError as error:
                self.add_error(name, f"{capfirst(str(error))}.")
        if (
            self.destination in changes
            and getattr(runtime_settings, self.secret)
            and self.secret not in changes
        ):
            # Or whoever may edit this page could have a secret sent to a server of their own.
            if self.secret not in settings.FROM_ENVIRONMENT:
                changes[self.secret] = ""
            elif getattr(runtime_settings, self.destination):
                self.add_error(self.destination, f"Change it where {self.secret} is set.")
        self.changes = changes
        return self.cleaned_data

    def save(self, actor: Actor) -> str:
        """Stores and audits the changes. Returns the message to show."""
        actor.require_admin()
        plain = [name for name in self.changes if name not in _SECRETS]
        before = {name: _as_shown(name, getattr(runtime_settings, name)) for name in plain}
        said = [audit.changes(before, {n: _as_shown(n, self.changes[n]) for n in plain})]
        said += [
            f"{name} {'replaced' if value else 'removed'}"
            for name, value in self.changes.items()
            if name in _SECRETS
        ]
        detail = "; ".join(filter(None, said))
        with audit.governed_write():
            runtime_settings.store(self.changes, _SECRETS)
            if detail:
                audit.record(actor, "store.setting", "settings", detail=detail)
        for name, label in self.labels.items():
            detail = detail.replace(f"{name} ", f"“{label}” ")
        return f"In force now: {detail}." if detail else "Nothing was changed."


class ModelForm(SettingsForm):
    labels = {
        "MORI_BASE_URL": "Endpoint",
        "MORI_MODEL": "Model",
        "MORI_API_KEY": "Key",
        "MORI_DAILY_TOKENS": "Tokens a day",
        "MORI_DAILY_BUDGET": "Dollars a day",
        "MORI_PRICE_INPUT": "Input price",
        "MORI_PRICE_OUTPUT": "Output price",
    }
    secret, destination = "MORI_API_KEY", "MORI_BASE_URL"

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        is_off = self.changes.get("MORI_MODEL") == ""
        if runtime_settings.MORI_AGENT and (self.changes.get("MORI_BASE_URL") or is_off):
            if "MORI_AGENT" in settings.FROM_ENVIRONMENT and not is_off:
                self.add_error("MORI_BASE_URL", "MORI_AGENT is set, so no endpoint is used.")
            self.changes["MORI_AGENT"] = ""
        with runtime_settings.trying(self.changes):
            if runtime_settings.MORI_MODEL and not (
                runtime_settings.MORI_BASE_URL or runtime_settings.MORI_AGENT or self.errors
            ):
                self.add_error("MORI_BASE_URL", "A model needs an endpoint.")
            if (runtime_settings.MORI_PRICE_INPUT is None) != (
                runtime_settings.MORI_PRICE_OUTPUT is None
            ):
                self.add_error("MORI_PRICE_OUTPUT", "Give both prices, or neither.")
        return cleaned

    @property
    def needs_a_test(self) -> bool:
        is_another = self.changes.keys() & {"MORI_BASE_URL", "MORI_MODEL", "MORI_API_KEY"}
        return bool(is_another and self.changes.get("MORI_MODEL", runtime_settings.MORI_MODEL))


class TeamForm(forms.Form):
    remotes = RemotesField()

    def __init__(self, data: Any = None) -> None:
        patterns = team_remotes.remotes() or team_remotes.suggested_remotes()
        super().__init__(data, initial={"remotes": ", ".join(patterns)}, label_suffix="")
        if team_remotes.SETTING in settings.FROM_ENVIRONMENT:
            field = self.fields["remotes"]
            field.disabled = True
            field.help_text = f"Locked: the environment sets {team_remotes.SETTING}."


class ScheduleForm(SettingsForm):
    labels = {
        "MORI_DREAM_REST": "Minutes of rest",
        "MORI_DREAM_INTERVAL": "Minutes between dreams",
        "MORI_TIDY_HOUR": "Hour of consolidation",
        "MORI_DREAMS_PAUSED": "Paused",
    }


class EmailForm(SettingsForm):
    labels = {
        "MORI_SMTP_HOST": "Mail server",
        "MORI_SMTP_PORT": "Port",
        "MORI_SMTP_SECURITY": "Security",
        "MORI_SMTP_USER": "User",
        "MORI_SMTP_PASSWORD": "Password",
        "MORI_MAIL_FROM": "From",
        "MORI_DIGEST_HOUR": "Hour of the digest",
    }
    secret, destination = "MORI_SMTP_PASSWORD", "MORI_SMTP_HOST"

    def _field(self, name: str) -> forms.Field:
        if name == "MORI_SMTP_SECURITY":
            return forms.ChoiceField(choices=[(each, each) for each in SMTP_SECURITIES])
        if name == "MORI_MAIL_FROM":
            return forms.CharField(validators=[lambda text: validate_email(parseaddr(text)[1])])
        return super()._field(name)
