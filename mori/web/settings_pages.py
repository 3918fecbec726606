"""An admin's pages for the model, the team's repositories and email."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dreaming.llm import budget, gateway
from governance.access import team_remotes
from governance.access.reauthentication import needs_confirmation, to_confirmation
from memories.models import Project
from mori.web.settings_forms import EmailForm, ModelForm, TeamForm
from mori_core.actors import Access, Actor
from mori_core.errors import Refusal
from mori_core.runtime_settings import runtime_settings
from mori_core.views import page

_TEST = {"MORI_LLM_CALL_TIMEOUT": 60}  # Someone is waiting for the page.


@page
def model_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_admin()
    if request.method == "POST" and needs_confirmation(request):
        return to_confirmation(request)
    form, error = ModelForm(None if "test" in request.POST else request.POST or None), ""
    try:
        if "test" in request.POST:
            messages.success(request, gateway.try_out(_TEST))
            return redirect("settings")
        if form.is_valid():
            learned = gateway.try_out({**form.changes, **_TEST}) if form.needs_a_test else ""
            messages.success(request, f"{learned} {form.save(actor)}".strip())
            return redirect("settings")
    except Refusal as refusal:
        error = str(refusal) + " Nothing was stored." * form.is_bound
    context = {
        "title": "Model and budget",
        "form": form,
        "error": error,
        "model": runtime_settings.MORI_MODEL,
        "agent": runtime_settings.MORI_AGENT,
        "spend": budget.spent_today(),
    }
    return render(request, "settings/model.html", context)


@page
def team_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_admin()
    if request.method == "POST" and needs_confirmation(request):
        return to_confirmation(request)
    form = TeamForm(request.POST or None)
    if form.is_valid() and not form.fields["remotes"].disabled:
        team_remotes.name_remotes(actor=actor, patterns=form.cleaned_data["remotes"])
        messages.success(request, f"In force now: {', '.join(team_remotes.remotes()) or 'none'}.")
        return redirect("team-settings")
    others = Project.objects.filter(Q(needs_consent=True) | Q(is_provisional=True))
    context = {
        "title": "Repositories",
        "form": form,
        "is_suggested": team_remotes.are_awaited() and form.initial["remotes"],
        "others": others.visible_to(actor).exclude(access=Access.OPEN)[:100],
    }
    return render(request, "settings/team.html", context)


@page
def email_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_admin()
    if request.method == "POST" and needs_confirmation(request):
        return to_confirmation(request)
    form = EmailForm(request.POST or None)
    if form.is_valid():
        messages.success(request, form.save(actor))
        return redirect("email-settings")
    return render(request, "settings/email.html", {"title": "Email", "form": form})
