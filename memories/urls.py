from django.urls import include, path

from memories import views
from memories.api import Audit, Export, Pins, Search, UsageReport

api = [
    path("search", Search.as_view()),
    path("export", Export.as_view()),
    path("usage", UsageReport.as_view()),
    path("pins", Pins.as_view()),
    path("audit", Audit.as_view()),
]

urlpatterns = [
    path("", views.browser, name="browser"),
    path("memories/<id:pk>/compare", views.compare, name="compare-memory"),
    path("usage", views.usage_page, name="usage"),
    path("api/", include(api)),
]
