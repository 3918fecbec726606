from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from briefs.precedents.orders import LONGEST
from briefs.precedents.screening import are_wanted_by
from briefs.profile import entries
from mori_core.actors import Actor
from mori_core.errors import Refusal
from mori_core.views import page, posted


@page
def profile_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            messages.success(request, _change(request, actor))
            return redirect("profile")
        except Refusal as refusal:
            error = str(refusal)
    context = {
        "title": "Your profile",
        "preferences": entries.preferences_of(actor),
        "suggestions": entries.suggestions_for(actor),
        "wants_precedents": are_wanted_by(actor),
        "longest": LONGEST,
        "error": error,
    }
    return render(request, "accounts/profile.html", context)


def _change(request: HttpRequest, actor: Actor) -> str:
    given = posted(request, "text", "suggestion", "withdraw", "precedents")
    if given["withdraw"]:
        return entries.withdraw(actor=actor, handle=given["withdraw"])
    if given["precedents"]:
        entries.want_precedents(actor=actor, wanted=given["precedents"] == "on")
        return f"Precedents are {'on' if given['precedents'] == 'on' else 'off'} for your agents."
    entries.confirm(actor=actor, text=given["text"], suggestion=given["suggestion"])
    return "All your agents will be told that, in every project."
