"""An admin's pages for the model and for email."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dreaming.llm import budget, gateway
from governance.access.reauthentication import needs_confirmation, to_confirmation
from mori.web.settings_forms import EmailForm, ModelForm
from mori_core.actors import Actor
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
def email_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_admin()
    if request.method == "POST" and needs_confirmation(request):
        return to_confirmation(request)
    form = EmailForm(request.POST or None)
    if form.is_valid():
        messages.success(request, form.save(actor))
        return redirect("email-settings")
    return render(request, "settings/email.html", {"title": "Email", "form": form})
