"""The base of the admin's pages that grant access."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.access.reauthentication import needs_confirmation, to_confirmation
from mori_core.admin import MoriAdmin
from mori_core.errors import Refusal
from mori_core.views import require_actor


class ManagedAdmin(MoriAdmin):
    """For models that grant access: only an admin edits them, after a recent sign-in."""

    def is_open_to(self, request: HttpRequest) -> bool:
        return require_actor(request).can_administer

    def has_add_permission(self, request: HttpRequest) -> bool:
        return require_actor(request).can_administer

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return require_actor(request).can_administer

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if self.has_change_permission(request) and needs_confirmation(request):
            return to_confirmation(request)
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(request.get_full_path())

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        if request.method == "POST" and needs_confirmation(request):
            return to_confirmation(request)
        return super().changelist_view(request, extra_context)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, *args, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and hasattr(field.widget, "can_add_related"):
            field.widget = field.widget.widget  # Without the icons that open pop-ups.
        return field

    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        """Skips Django's LogEntry: the change is in Mori's audit log."""

    log_change = log_addition
