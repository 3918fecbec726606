"""How a hosted MCP client finds Mori's OAuth, and the page on which a person lets it in."""

from urllib.parse import urlencode, urlsplit

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from governance.access import oauth_grants
from governance.access.reauthentication import needs_confirmation, to_confirmation
from memories.models import Project
from memories.projects.lookups import get_project
from mori_core.actors import Actor
from mori_core.errors import Invalid
from mori_core.views import page, posted, public_url


@require_safe
def protected_resource(request: HttpRequest) -> HttpResponse:
    """RFC 9728."""
    url = public_url(request)
    facts = {"resource": f"{url}/mcp", "resource_name": "Mori", "authorization_servers": [url]}
    return JsonResponse({**facts, "scopes_supported": oauth_grants.SCOPES})


@require_safe
def authorization_server(request: HttpRequest) -> HttpResponse:
    """RFC 8414."""
    url, methods = public_url(request), ["none", "client_secret_post", "client_secret_basic"]
    return JsonResponse(
        {
            "issuer": url,
            "authorization_endpoint": f"{url}/oauth/authorize",
            "token_endpoint": f"{url}/oauth/token",
            "registration_endpoint": f"{url}/oauth/register",
            "revocation_endpoint": f"{url}/oauth/revoke",
            "scopes_supported": oauth_grants.SCOPES,
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": methods,
            "revocation_endpoint_auth_methods_supported": methods,
        }
    )


@page
def consent(request: HttpRequest, actor: Actor) -> HttpResponse:
    asked, url = oauth_grants.Request.read(request.GET.get("request", "")), public_url(request)
    if asked.resource and asked.resource.rstrip("/").lower() not in (
        url.lower(),
        f"{url}/mcp".lower(),
    ):
        raise Invalid(f"The app asks for another server than {url}/mcp. See MORI_INSTANCE_URL.")
    target = urlsplit(asked.redirect_uri)
    context = {"title": "Connect an app", "asked": asked, "host": target.hostname}
    if request.method != "POST":
        projects = Project.objects.visible_to(actor)
        return render(request, "accounts/consent.html", {**context, "projects": projects})
    given, answer = posted(request, "answer", "rights", "of_project"), {"error": "access_denied"}
    if given["answer"] == "allow":
        actor.require_write()
        if needs_confirmation(request):
            return to_confirmation(request)
        project = get_project(actor, given["of_project"]) if given["of_project"] else None
        may_write = given["rights"] == "write"
        answer = {"code": oauth_grants.code_for(actor, asked, may_write=may_write, project=project)}
    answer |= {} if asked.state is None else {"state": asked.state}
    back = f"{asked.redirect_uri}{'&' if target.query else '?'}{urlencode(answer)}"
    response = render(request, "accounts/consent.html", {**context, "back": back})
    response["Refresh"] = f"0; url={back}"  # The content policy lets no form redirect elsewhere.
    return response
