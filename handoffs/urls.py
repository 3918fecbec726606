from django.urls import include, path

from handoffs import api as handoff

api = [
    path("handoffs", handoff.HandoffList.as_view()),
    path("handoffs/finalize", handoff.Finalize.as_view()),
    path("handoffs/<str:code>", handoff.OneHandoff.as_view()),
    path("handoffs/<str:code>/accept", handoff.AcceptHandoff.as_view()),
    path("handoffs/<str:code>/cancel", handoff.CancelHandoff.as_view()),
    path("handoffs/<str:code>/send", handoff.SendHandoff.as_view()),
    path("handoffs/<str:code>/close", handoff.CloseHandoff.as_view()),
    path("handoffs/<str:code>/reopen", handoff.ReopenHandoff.as_view()),
]

urlpatterns = [
    path("api/", include(api)),
]
