from django.urls import include, path

from ingest import views
from ingest.capture import api as capture
from ingest.capture import intake
from ingest.documents import api as documents
from ingest.documents.views import ingestion_page, upload

api = [
    path("events", capture.EventList.as_view()),
    path("events/batch", capture.Batch.as_view()),
    path("events/raw", capture.Raw.as_view()),
    path("events/health", capture.EventHealth.as_view()),
    path("precompact", capture.PreCompact.as_view()),
    path("ingest/upload", documents.Upload.as_view()),
    path("ingest/status", documents.IngestionList.as_view()),
    path("ingest/files", documents.IngestedFiles.as_view()),
    path("ingest/job/<str:code>", documents.OneIngestion.as_view()),
    path("ingest/job/<str:code>/undo", documents.UndoIngestion.as_view()),
    path("git/ingest", documents.GitIngest.as_view()),
    path("git/watermark", documents.GitWatermark.as_view()),
]

urlpatterns = [
    path("ingest", upload, name="upload"),
    path("ingest/<slug:code>", ingestion_page, name="ingestion"),
    path("sessions/<id:pk>", views.session_page, name="session"),
    path("documents/<id:pk>", views.document_page, name="document"),
    path("intake/submissions", intake.Submissions.as_view()),
    path("intake/candidates", intake.Candidates.as_view()),
    path("api/", include(api)),
]
