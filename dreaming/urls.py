from django.urls import include, path

from dreaming.api import CheckCards, Remember, RunDream
from dreaming.consult import api as consult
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
]

urlpatterns = [
    path("api/", include(api)),
]
