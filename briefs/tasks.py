from celery import shared_task

from briefs.models import Precedent
from briefs.precedents import handles, upkeep, uses


@shared_task(name="briefs.find_precedents")
def find_precedents() -> None:
    upkeep.sweep()


@shared_task(name="briefs.propose_precedents")
def propose_precedents() -> None:
    handles.withdraw_late_proposals()
    uses.propose_proven(Precedent.objects.all())
