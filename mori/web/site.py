from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse


class MoriSite(admin.AdminSite):
    """Open to everyone who has signed in. Each page then shows what its actor may see."""

    site_title = site_header = "Mori"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def login(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        from governance.access.accounts import sign_in

        return sign_in(request)  # One form, so one throttle.

    def index(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> TemplateResponse:
        from mori.web.home import overview
        from mori_core.views import require_actor

        return TemplateResponse(
            request, "home.html", {"title": "Home", **overview(require_actor(request))}
        )

    def password_change(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> Any:
        return redirect("account")

    def app_index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return redirect("admin:index")
