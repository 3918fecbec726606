from django.urls import include, path

from handoffs.brief import api as brief
from handoffs.brief.views import preview_brief
from handoffs.handoff import api as handoff
from handoffs.messaging import api as messaging

api = [
    path("brief", brief.GetBrief.as_view()),
    path("recall", brief.Recall.as_view()),
    path("recall/canon", brief.Canon.as_view()),
    path("projects/relatives", brief.Relatives.as_view()),
    path("sessions/start", brief.StartSession.as_view()),
    path("sessions/handoff", brief.HandOver.as_view()),
    path("handoffs", handoff.HandoffList.as_view()),
    path("handoffs/finalize", handoff.Finalize.as_view()),
    path("handoffs/<str:code>", handoff.OneHandoff.as_view()),
    path("handoffs/<str:code>/accept", handoff.AcceptHandoff.as_view()),
    path("handoffs/<str:code>/cancel", handoff.CancelHandoff.as_view()),
    path("handoffs/<str:code>/send", handoff.SendHandoff.as_view()),
    path("handoffs/<str:code>/close", handoff.CloseHandoff.as_view()),
    path("handoffs/<str:code>/reopen", handoff.ReopenHandoff.as_view()),
    path("sessions/notices", messaging.Notices.as_view()),
    path("sessions/live", messaging.LiveSessions.as_view()),
    path("messages", messaging.MessageList.as_view()),
    path("messages/<str:code>", messaging.Thread.as_view()),
    path("tasks/claim", messaging.ClaimTask.as_view()),
    path("tasks/<str:code>/finish", messaging.FinishTask.as_view()),
]

urlpatterns = [
    path("admin/handoffs/briefreceipt/preview", preview_brief, name="preview-brief"),
    path("api/", include(api)),
]
