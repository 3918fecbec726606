"""The list of projects, and all about one of them on a page."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from briefs.brief.composing import compose
from dreaming.status import dream_status
from governance.access import joining
from governance.access.projects import save_project
from governance.access.reauthentication import needs_confirmation, to_confirmation
from governance.access.rights import TRUSTED_GROUP
from governance.models import Flag, Proposal
from handoffs.actions import list_handoffs
from handoffs.models import Handoff
from handoffs.offering import undelivered
from handoffs.wording import goal_of, size
from ingest.models import Session
from memories.canon import pins
from memories.models import Memory, Project
from mori.web.chosen_project import choose
from mori_core.actors import Access, Actor
from mori_core.errors import NotFound
from mori_core.views import page, parameter, whole_number

_SHOWN = 8
_POLICY = {
    "capture": "Sessions are captured",
    "capture_replies": "The agent's replies are captured",
    "share_sessions": "Members read each other's sessions",
    "tell_precedents": "Agents are told precedents",
    "share_notes": "Briefs list everyone's notes",
    "dreams_as_notes": "Dreams land as working notes",
    "allow_model": "May use the model",
}


@page
def project_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    words, projects = parameter(request, "q"), Project.objects.visible_to(actor)
    projects = projects.filter(Q(name__icontains=words) | Q(identity__icontains=words))
    shown = Paginator(projects, 50).get_page(parameter(request, "page"))
    cards = Proposal.objects.filter(actor.reviews(), project__in=list(shown)).at_the_desk()
    context = {
        "title": "Projects",
        "page": shown,
        "waiting": dict(cards.values_list("project").annotate(Count("pk")).order_by()),
    }
    return render(request, "projects/list.html", context)


@page
def project_page(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    project = Project.objects.filter(actor.sees(""), pk=pk).first()
    if project is None:
        raise NotFound("There is no such project.")
    if project.merged_into_id:
        return redirect("project", project.merged_into_id)
    choose(request, project)
    canon = Memory.objects.visible_to(actor).canon().true_in(project).select_related("project")
    pinned = list(canon.filter(pinned=True))
    cards = Proposal.objects.filter(actor.reviews(), project=project).at_the_desk()
    handoffs = list_handoffs(actor, project.identity).filter(state__in=["open", "offered"])
    sessions = Session.objects.visible_to(actor).filter(project=project)
    brief = compose(actor, project.identity).text
    context = {
        "title": project.name,
        "project": project,
        "can_review": actor.can_review(pk),
        "pinned": pinned,
        "pin_bytes": sum(map(pins.size_of, pinned)),
        "pin_budget": pins.BUDGET,
        "canon": canon.filter(pinned=False).order_by("-updated_at")[:_SHOWN],
        "canon_count": canon.count(),
        "cards": cards.by_worth().only("title")[:_SHOWN],
        "waiting": cards.count(),
        "flagged": Flag.objects.to_review_by(actor).filter(memory__project=project).memory_count(),
        "handoffs": [(each, goal_of(each.content)) for each in handoffs[:_SHOWN]],
        "lost": undelivered(Handoff.objects.visible_to(actor).filter(project=project)).count(),
        "brief": brief,
        "brief_bytes": size(brief),
        "dream": dream_status(actor, project),
        "last_heard": sessions.aggregate(at=Max("received_at"))["at"],
        "join_requests": joining.requests_for(actor).filter(project=project),
        "people": _people(project),
        "related": (project.projects if project.is_group else project.groups).visible_to(actor),
        "policy": [(label, getattr(project, name)) for name, label in _POLICY.items()],
    }
    return render(request, "projects/project.html", context)


@require_POST
@page
def answer_joining(request: HttpRequest, actor: Actor) -> HttpResponse:
    if needs_confirmation(request):
        return to_confirmation(request)
    asking, admit = whole_number(request.POST.get("request")), bool(request.POST.get("admit"))
    messages.success(request, joining.answer(actor=actor, request_id=asking, admit=admit))
    return redirect("admin:index")


@require_POST
@page
def choose_sharing(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    actor.require_admin()
    if needs_confirmation(request):
        return to_confirmation(request)
    if not (project := Project.objects.visible_to(actor).filter(pk=pk).first()):
        raise NotFound("There is no such project.")
    project.share_sessions = bool(request.POST.get("share"))
    save_project(actor=actor, project=project, changed=["share_sessions"])
    outcome = "are shared with its people" if project.share_sessions else "stay private"
    messages.success(request, f"The sessions of {project.name} {outcome}.")
    return redirect(project)


def _people(project: Project) -> list[tuple[str, str]]:
    """Its members, and whoever else reviews it."""
    in_group = Q(groups__name=TRUSTED_GROUP)
    if project.access == Access.RESTRICTED:
        in_group &= Q(memberships__project=project)
    trusted_here = Q(memberships__project=project, memberships__trusted=True)
    reviewers = Q(is_superuser=True) | in_group | trusted_here
    names = User.objects.filter(is_active=True).values_list("username", flat=True)
    roles = dict.fromkeys(names.filter(memberships__project=project), "Member")
    return sorted((roles | dict.fromkeys(names.filter(reviewers), "Trusted dreamer")).items())
