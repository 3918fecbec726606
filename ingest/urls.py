from django.urls import include, path

from ingest import views
from ingest.capture import api as capture
from ingest.capture import intake

api = [
    path("events", capture.EventList.as_view()),
    path("events/batch", capture.Batch.as_view()),
    path("events/raw", capture.Raw.as_view()),
    path("events/health", capture.EventHealth.as_view()),
    path("precompact", capture.PreCompact.as_view()),
]

urlpatterns = [
    path("sessions/<id:pk>", views.session_page, name="session"),
    path("documents/<id:pk>", views.document_page, name="document"),
    path("intake/submissions", intake.Submissions.as_view()),
    path("intake/candidates", intake.Candidates.as_view()),
    path("api/", include(api)),
]
