from django.urls import include, path

from dreaming.api import CheckCards, Remember, RunDream
from dreaming.consult import api as consult
from dreaming.ingestion import api as ingestion
from dreaming.ingestion.views import ingestion_page, upload
from dreaming.own_agent import api as own_agent

api = [
    path("dream/run", RunDream.as_view()),
    path("dream/agent", own_agent.OwnAgent.as_view()),
    path("dream/jobs", own_agent.Jobs.as_view()),
    path("dream/jobs/<id:job_id>", own_agent.OneJob.as_view()),
    path("pending/checkout", CheckCards.as_view()),
    path("remember", Remember.as_view()),
    path("consult", consult.StartConsult.as_view()),
    path("consult/<str:code>", consult.OneConsult.as_view()),
    path("ingest/upload", ingestion.Upload.as_view()),
    path("ingest/status", ingestion.IngestionList.as_view()),
    path("ingest/files", ingestion.IngestedFiles.as_view()),
    path("ingest/job/<str:code>", ingestion.OneIngestion.as_view()),
    path("ingest/job/<str:code>/undo", ingestion.UndoIngestion.as_view()),
    path("git/ingest", ingestion.GitIngest.as_view()),
    path("git/watermark", ingestion.GitWatermark.as_view()),
]

urlpatterns = [
    path("ingest", upload, name="upload"),
    path("ingest/<slug:code>", ingestion_page, name="ingestion"),
    path("api/", include(api)),
]
