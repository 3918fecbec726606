from django.urls import include, path

from briefs import api as routes
from briefs.guards.views import try_guards
from briefs.profile import api as profile
from briefs.profile.views import profile_page
from briefs.questions import api as questions
from briefs.questions.views import digest_page, why_page
from briefs.views import preview_brief

api = [
    path("brief", routes.GetBrief.as_view()),
    path("recall", routes.Recall.as_view()),
    path("recall/canon", routes.Canon.as_view()),
    path("precedents", routes.PrecedentsForMarks.as_view()),
    path("precedents/withdraw", profile.Withdraw.as_view()),
    path("profile", profile.OwnProfile.as_view()),
    path("why", questions.Why.as_view()),
    path("digest", questions.GetDigest.as_view()),
    path("source", questions.OpenSource.as_view()),
    path("projects/relatives", routes.Relatives.as_view()),
    path("sessions/start", routes.StartSession.as_view()),
    path("sessions/handoff", routes.HandOver.as_view()),
    path("sessions/notices", routes.Notices.as_view()),
]

urlpatterns = [
    path("admin/briefs/briefreceipt/preview", preview_brief, name="preview-brief"),
    path("guards/try", try_guards, name="try-guards"),
    path("profile", profile_page, name="profile"),
    path("projects/<id:pk>/why", why_page, name="why"),
    path("projects/<id:pk>/digest", digest_page, name="digest"),
    path("api/", include(api)),
]
