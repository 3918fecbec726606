from django.urls import include, path
from django.views.generic import RedirectView

from teamwork.live_updates import api as live_updates
from teamwork.messages import api as messages
from teamwork.notifications.views import notifications_page
from teamwork.requirements import api as requirements
from teamwork.requirements.views import requirements_page
from teamwork.skills import api as skills

api = [
    path("requirements", requirements.RequirementList.as_view()),
    path("requirements/import", requirements.ImportRequirements.as_view()),
    path("requirements/<str:name>/status", requirements.RequirementStatus.as_view()),
    path("skills", skills.SkillList.as_view()),
    path("devices", skills.ReportDevice.as_view()),
    path("updates", live_updates.Updates.as_view()),
    path("bus", live_updates.Bus.as_view()),
    path("bus/ping", live_updates.PingBus.as_view()),
    path("sessions/live", messages.LiveSessions.as_view()),
    path("messages", messages.MessageList.as_view()),
    path("messages/<str:code>", messages.Thread.as_view()),
    path("tasks/claim", messages.ClaimTask.as_view()),
    path("tasks/<str:code>/finish", messages.FinishTask.as_view()),
]

urlpatterns = [
    path("requirements", requirements_page, name="requirements"),
    path("settings/notifications", notifications_page, name="notifications"),
    # Stored evidence links to a message by this address.
    path(
        "admin/handoffs/message/<path:object_id>/change/",
        RedirectView.as_view(pattern_name="admin:teamwork_message_change"),
    ),
    path("api/", include(api)),
]
