from django.urls import include, path

from briefs import api as routes
from briefs.views import preview_brief

api = [
    path("brief", routes.GetBrief.as_view()),
    path("recall", routes.Recall.as_view()),
    path("recall/canon", routes.Canon.as_view()),
    path("projects/relatives", routes.Relatives.as_view()),
    path("sessions/start", routes.StartSession.as_view()),
    path("sessions/handoff", routes.HandOver.as_view()),
    path("sessions/notices", routes.Notices.as_view()),
]

urlpatterns = [
    path("admin/briefs/briefreceipt/preview", preview_brief, name="preview-brief"),
    path("api/", include(api)),
]
