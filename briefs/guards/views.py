from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from briefs.guards.backtest import backtest, try_call
from memories.canon.guards import read_guards
from memories.canon.scopes import get_scope
from mori_common.text import split_list
from mori_core.actors import Actor
from mori_core.errors import Invalid
from mori_core.views import page, posted


@require_POST
@page
def try_guards(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The backtest of guards as they are being typed. It changes nothing."""
    given = posted(request, "guards", "scope", "paths", "call")
    context = {
        **given,
        "title": "Try a guard",
        "lines": given["guards"],
        "call": given["call"][:2_000],
    }
    try:
        guards, paths = read_guards(given["guards"]), split_list(given["paths"][:15_000])
    except Invalid as error:
        return render(request, "guards/try.html", {**context, "problem": str(error)}, status=400)
    context["guards"], context["verdict"] = guards, try_call(guards, paths, context["call"])
    if guards and "no_backtest" not in request.POST:
        context["backtest"] = backtest(actor, guards, get_scope(actor, given["scope"]), paths)
    return render(request, "guards/try.html", context)
