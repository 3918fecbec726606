"""Forms that two people may have open at once."""

import json
from typing import Any, cast

from django import forms
from django.core.serializers.json import DjangoJSONEncoder
from django.http import QueryDict
from django.utils.safestring import SafeString

from mori_core.errors import Invalid

_SHOWN = "as_shown"


class MergesByField(forms.BaseForm):
    """Saves only what was changed on the screen, so an old page undoes nobody's change.

    The template includes `shown_input`. A request without it sets every field.
    """

    def shown_input(self) -> SafeString:
        shown = {each.name: _as_data(each) for each in self}
        text = self.data.get(_SHOWN) or json.dumps(shown, cls=DjangoJSONEncoder)
        return forms.HiddenInput().render(_SHOWN, text)

    def full_clean(self) -> None:
        shown = self._shown()
        known = [each for each in self if each.name in shown and not each.field.disabled]
        untouched = [
            each.field for each in known if not each.field.has_changed(shown[each.name], each.data)
        ]
        for each in known:
            if each.field not in untouched and _has_many(each):
                self._merge_choices(each, set(shown[each.name]))
        for field in untouched:  # Django gives a disabled field the value that is stored now.
            field.disabled = True
        super().full_clean()
        if known:
            self.changed_data  # noqa: B018 (cached while they are disabled)
        for field in untouched:
            field.disabled = False

    def _shown(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.data.get(_SHOWN) or "{}"))
        except (ValueError, TypeError) as error:
            raise Invalid("This form is damaged. Open the page again.") from error

    def _merge_choices(self, choices: forms.BoundField, shown: set[str]) -> None:
        ticked, now = set(choices.data), set(_as_data(choices))
        self.data = merged = cast(QueryDict, self.data).copy()
        merged.setlist(choices.html_name, sorted((now | (ticked - shown)) - (shown - ticked)))


def _has_many(each: forms.BoundField) -> bool:
    return isinstance(each.field, forms.ModelMultipleChoiceField)


def _as_data(each: forms.BoundField) -> Any:
    """Its stored value, as a browser would send it back."""
    value, widget = each.field.prepare_value(each.initial), each.field.widget
    if _has_many(each):
        return list(map(str, value or []))
    if isinstance(widget, forms.MultiWidget):
        return widget.decompress(value)
    return "\r\n".join(value.splitlines()).strip() if isinstance(value, str) else value
