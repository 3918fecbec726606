from django.conf import settings
from django.contrib import admin
from django.templatetags.static import static
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from mori.web import errors, projects, settings_pages, views
from mori.web.api import CapturedProjects, JoinProject, ProjectList, Smoke, Status, WhoAmI
from mori.web.dreams import dreams_page
from mori.web.metrics import metrics

api = [
    path("whoami", WhoAmI.as_view()),
    path("projects", ProjectList.as_view()),
    path("projects/captured", CapturedProjects.as_view()),
    path("projects/join", JoinProject.as_view()),
    path("status", Status.as_view()),
    path("smoke", Smoke.as_view()),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
]

urlpatterns = [
    *(path("", include(f"{app}.urls")) for app in settings.APPS),
    path("connect", views.connect, name="connect"),
    path("projects", projects.project_list, name="projects"),
    path("projects/<id:pk>", projects.project_page, name="project"),
    path("projects/<id:pk>/sharing", projects.choose_sharing, name="share-sessions"),
    path("projects/requests", projects.answer_joining, name="answer-joining"),
    path("dreams", dreams_page, name="dreams"),
    path("settings", settings_pages.model_page, name="settings"),
    path("settings/repositories", settings_pages.team_page, name="team-settings"),
    path("settings/email", settings_pages.email_page, name="email-settings"),
    path("retention", views.retention_page, name="retention"),
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/", include(api)),
    path("mori.pyz", views.client_file, name="client-file"),
    path("favicon.ico", RedirectView.as_view(url=static("mori/icon.svg"))),
    path("metrics", metrics),
    path("health", views.health),
    path("ready", views.ready),
]
handler403, handler404, handler500 = errors.forbidden, errors.not_found, errors.server_error
handler400 = errors.bad_request
