from django.urls import include, path

from governance.access import (
    accounts,
    oauth_consent,
    openapi,  # noqa: F401 (importing it registers the key's scheme)
    sso,
)
from governance.curation import api as curation
from governance.curation import flag_views
from governance.curation import views as memory
from governance.gate import api as gate
from governance.gate.views import gate_page
from governance.review import api as review
from governance.review import desk

api = [
    path("memories", curation.MemoryList.as_view()),
    path("memories/<str:name>", curation.OneMemory.as_view()),
    path("memories/<str:name>/history", curation.History.as_view()),
    path("memories/<str:name>/rollback", curation.RollBack.as_view()),
    path("memories/<str:name>/restore", curation.Restore.as_view()),
    path("memories/<str:name>/protect", curation.Protect.as_view()),
    path("memories/<str:name>/pin", curation.Pin.as_view()),
    path("memories/<str:name>/supersede", curation.Supersede.as_view()),
    path("memories/<str:name>/unsupersede", curation.Unsupersede.as_view()),
    path("memories/<str:name>/feedback", curation.GiveFeedback.as_view()),
    path("memories/<str:name>/approve", review.Decide.as_view(verb="approve")),
    path("memories/<str:name>/reject", review.Decide.as_view(verb="reject")),
    path("pending", review.PendingSummary.as_view()),
    path("pending/json", review.Pending.as_view()),
    path("pending/mine", review.MyProposals.as_view()),
    path("pending/decide", review.DecideMany.as_view()),
    path("pending/<id:write_id>", review.OneProposal.as_view()),
    path("eviction", curation.FlagList.as_view()),
    path("eviction/<id:queue_id>/decide", curation.DecideFlag.as_view()),
    path("gate/policy", gate.Policy.as_view()),
    path("gate/verdicts", gate.Verdicts.as_view()),
    path("gate/waivers", gate.Waivers.as_view()),
    path("gate/waivers/<id:pk>/revoke", gate.RevokeWaiver.as_view()),
]

urlpatterns = [
    path("memories/new", memory.edit, name="new-memory"),
    path("memories/<id:pk>", memory.show, name="memory"),
    path("memories/<id:pk>/edit", memory.edit, name="edit-memory"),
    path("memories/<id:pk>/act", memory.act, name="act-on-memory"),
    path("review", desk.desk, name="review"),
    path("review/flags", flag_views.flagged, name="flags"),
    path("review/checks", flag_views.checks, name="checks"),
    path("gate", gate_page, name="gate"),
    path("login", accounts.sign_in, name="login"),
    path("login/sso", sso.begin, name="sso"),
    path("login/sso/done", sso.finish, name="sso-done"),
    path("connect/app", oauth_consent.consent, name="consent"),
    path(".well-known/oauth-protected-resource", oauth_consent.protected_resource),
    path(".well-known/oauth-protected-resource/mcp", oauth_consent.protected_resource),
    path(".well-known/oauth-authorization-server", oauth_consent.authorization_server),
    path("logout", accounts.sign_out, name="logout"),
    path("confirm", accounts.confirm, name="confirm"),
    path("account", accounts.account, name="account"),
    path("account/second-factors/", include("allauth.mfa.urls")),
    # The names by which django-allauth knows our pages.
    path("login", accounts.sign_in, name="account_login"),
    path("logout", accounts.sign_out, name="account_logout"),
    path("setup/<slug:token>", accounts.set_up, name="setup"),
    path("api/", include(api)),
]
