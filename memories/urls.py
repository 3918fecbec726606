from django.urls import include, path

from memories import views
from memories.api import Audit, Export, Search

api = [
    path("search", Search.as_view()),
    path("export", Export.as_view()),
    path("audit", Audit.as_view()),
]

urlpatterns = [
    path("", views.browser, name="browser"),
    path("memories/<id:pk>/compare", views.compare, name="compare-memory"),
    path("api/", include(api)),
]
