from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.access.reauthentication import needs_confirmation, to_confirmation
from memories.models import Project
from memories.projects.lookups import get_project
from mori_core.actors import Actor
from mori_core.errors import Invalid, Refusal
from mori_core.runtime_settings import runtime_settings
from mori_core.views import page, posted, public_url, whole_number
from teamwork.notifications import channels
from teamwork.notifications.sending import send_test
from teamwork.notifications.topics import TOPICS


@page
def notifications_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    theirs, error, status = channels.channels_of(actor).select_related("project"), "", 200
    if request.POST.get("action") in ("subscribe", "add") and needs_confirmation(request):
        return to_confirmation(request)
    if request.method == "POST":
        try:
            messages.success(request, _change(request, actor))
            return redirect("notifications")
        except Refusal as refusal:
            error, status = str(refusal), refusal.status
    own, action = theirs.exclude(person=None).first(), request.POST.get("action")
    sent = request.POST.getlist("topics")
    context = {
        "title": "Notifications",
        "error": error,
        "own": own,
        "own_topics": sent if action == "subscribe" else own.topics if own else TOPICS,
        "chats": theirs.filter(person=None).order_by("pk"),
        "chat_topics": sent if action == "add" else TOPICS,
        "topics": [(name, topic.label) for name, topic in TOPICS.items()],
        "projects": Project.objects.visible_to(actor),
        "has_mail": bool(runtime_settings.MORI_SMTP_HOST),
    }
    return render(request, "settings/notifications.html", context, status=status)


def _change(request: HttpRequest, actor: Actor) -> str:
    given = posted(request, "action", "address", "label", "url", "of_project")
    topics, url = request.POST.getlist("topics"), public_url(request)
    match given["action"]:
        case "subscribe":
            channels.subscribe(actor=actor, address=given["address"], topics=topics, server_url=url)
            return f"Notifications will go to {given['address']}."
        case "add":
            project = get_project(actor, given["of_project"]) if given["of_project"] else None
            channel = channels.add_chat(
                actor=actor,
                label=given["label"],
                url=given["url"],
                project=project,
                topics=topics,
                server_url=url,
            )
            return f"Added {channel}. Send it a test."
        case "test" | "end":
            channel = channels.get_channel(actor, whole_number(request.POST.get("channel")) or 0)
            if given["action"] == "test":
                send_test(channel)
                return f"A test has gone to {channel}."
            channels.end(actor=actor, channel=channel)
            return f"Nothing more will go to {channel}."
    raise Invalid("The action must be subscribe, add, test or end.")
