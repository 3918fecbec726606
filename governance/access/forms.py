"""The field in which an admin names the team's repositories."""

from typing import Any

from django import forms
from django.utils.text import capfirst

from mori_common.identity import parse_remotes


class RemotesField(forms.CharField):
    def __init__(self) -> None:
        about = "Patterns such as github.com/acme/*, with commas between."
        label = "The team's repositories"
        super().__init__(label=label, help_text=about, required=False, max_length=4_000)
        self.widget.attrs["class"] = "vTextField"  # The admin's full width.

    def clean(self, value: Any) -> list[str]:
        try:
            return parse_remotes(super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(f"{capfirst(str(error))}.") from error
