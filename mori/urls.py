from django.contrib import admin
from django.templatetags.static import static
from django.urls import include, path, register_converter
from django.urls.converters import IntConverter
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from dreaming import api as dreaming
from dreaming.ingestion import api as ingestion
from dreaming.ingestion.views import ingestion_page, upload
from governance.api import curation, export, gate, memories, review, search, team
from governance.views import accounts, browser, desk, flags, memory, sso
from governance.views.gate import gate_page
from governance.views.requirements import requirements_page
from handoffs import api as handoffs
from handoffs.messaging import api as messaging
from handoffs.views import preview_brief
from ingest import api as ingest
from ingest import intake
from ingest.views import document_page, session_page
from mori.web import views
from mori.web.metrics import metrics


class IdConverter(IntConverter):
    regex = "[0-9]{1,18}"  # What a database can hold.


register_converter(IdConverter, "id")

api = [
    path("whoami", views.WhoAmI.as_view()),
    path("projects", views.ProjectList.as_view()),
    path("status", views.Status.as_view()),
    path("events", ingest.EventList.as_view()),
    path("events/batch", ingest.Batch.as_view()),
    path("events/raw", ingest.Raw.as_view()),
    path("events/health", ingest.EventHealth.as_view()),
    path("precompact", ingest.PreCompact.as_view()),
    path("dream/run", dreaming.RunDream.as_view()),
    path("remember", dreaming.Remember.as_view()),
    path("consult", dreaming.StartConsult.as_view()),
    path("consult/<str:code>", dreaming.OneConsult.as_view()),
    path("ingest/upload", ingestion.Upload.as_view()),
    path("ingest/status", ingestion.IngestionList.as_view()),
    path("ingest/job/<str:code>", ingestion.OneIngestion.as_view()),
    path("ingest/job/<str:code>/undo", ingestion.UndoIngestion.as_view()),
    path("git/ingest", ingestion.GitIngest.as_view()),
    path("git/watermark", ingestion.GitWatermark.as_view()),
    path("smoke", views.Smoke.as_view()),
    path("export", export.Export.as_view()),
    path("search", search.Search.as_view()),
    path("memories", memories.MemoryList.as_view()),
    path("memories/<str:name>", memories.OneMemory.as_view()),
    path("memories/<str:name>/history", curation.History.as_view()),
    path("memories/<str:name>/rollback", curation.RollBack.as_view()),
    path("memories/<str:name>/restore", curation.Restore.as_view()),
    path("memories/<str:name>/protect", curation.Protect.as_view()),
    path("memories/<str:name>/supersede", curation.Supersede.as_view()),
    path("memories/<str:name>/unsupersede", curation.Unsupersede.as_view()),
    path("memories/<str:name>/feedback", curation.GiveFeedback.as_view()),
    path("memories/<str:name>/approve", review.Decide.as_view(verb="approve")),
    path("memories/<str:name>/reject", review.Decide.as_view(verb="reject")),
    path("pending", review.PendingSummary.as_view()),
    path("pending/json", review.Pending.as_view()),
    path("pending/mine", review.MyProposals.as_view()),
    path("pending/decide", review.DecideMany.as_view()),
    path("eviction", review.FlagList.as_view()),
    path("eviction/<id:queue_id>/decide", curation.DecideFlag.as_view()),
    path("audit", review.Audit.as_view()),
    path("brief", handoffs.GetBrief.as_view()),
    path("recall", handoffs.Recall.as_view()),
    path("sessions/start", handoffs.StartSession.as_view()),
    path("handoffs", handoffs.HandoffList.as_view()),
    path("handoffs/finalize", handoffs.Finalize.as_view()),
    path("handoffs/<str:code>", handoffs.OneHandoff.as_view()),
    path("handoffs/<str:code>/accept", handoffs.AcceptHandoff.as_view()),
    path("handoffs/<str:code>/cancel", handoffs.CancelHandoff.as_view()),
    path("sessions/notices", messaging.Notices.as_view()),
    path("sessions/live", messaging.LiveSessions.as_view()),
    path("messages", messaging.MessageList.as_view()),
    path("messages/<str:code>", messaging.Thread.as_view()),
    path("tasks/claim", messaging.ClaimTask.as_view()),
    path("tasks/<str:code>/finish", messaging.FinishTask.as_view()),
    path("requirements", team.RequirementList.as_view()),
    path("requirements/import", team.ImportRequirements.as_view()),
    path("requirements/<str:name>/status", team.RequirementStatus.as_view()),
    path("skills", team.SkillList.as_view()),
    path("devices", team.ReportDevice.as_view()),
    path("updates", team.Updates.as_view()),
    path("bus", team.Bus.as_view()),
    path("bus/ping", team.PingBus.as_view()),
    path("gate/policy", gate.Policy.as_view()),
    path("gate/verdicts", gate.Verdicts.as_view()),
    path("gate/waivers", gate.Waivers.as_view()),
    path("gate/waivers/<id:pk>/revoke", gate.RevokeWaiver.as_view()),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
]

urlpatterns = [
    path("", browser.browser, name="browser"),
    path("memories/new", memory.edit, name="new-memory"),
    path("memories/<id:pk>", memory.show, name="memory"),
    path("memories/<id:pk>/edit", memory.edit, name="edit-memory"),
    path("memories/<id:pk>/compare", memory.compare, name="compare-memory"),
    path("memories/<id:pk>/act", memory.act, name="act-on-memory"),
    path("review", desk.desk, name="review"),
    path("review/flags", flags.flagged, name="flags"),
    path("review/checks", flags.checks, name="checks"),
    path("sessions/<id:pk>", session_page, name="session"),
    path("admin/handoffs/briefreceipt/preview", preview_brief, name="preview-brief"),
    path("documents/<id:pk>", document_page, name="document"),
    path("ingest", upload, name="upload"),
    path("ingest/<slug:code>", ingestion_page, name="ingestion"),
    path("requirements", requirements_page, name="requirements"),
    path("gate", gate_page, name="gate"),
    path("connect", views.connect, name="connect"),
    path("retention", views.retention_page, name="retention"),
    path("login", accounts.sign_in, name="login"),
    path("login/sso", sso.begin, name="sso"),
    path("login/sso/done", sso.finish, name="sso-done"),
    path("logout", accounts.sign_out, name="logout"),
    path("confirm", accounts.confirm, name="confirm"),
    path("setup/<slug:token>", accounts.set_up, name="setup"),
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/", include(api)),
    path("mori.pyz", views.client_file, name="client-file"),
    path("favicon.ico", RedirectView.as_view(url=static("mori/icon.svg"))),
    path("intake/submissions", intake.Submissions.as_view()),
    path("intake/candidates", intake.Candidates.as_view()),
    path("metrics", metrics),
    path("health", views.health),
    path("ready", views.ready),
]
handler403, handler404, handler500 = views.forbidden, views.not_found, views.server_error
