"""Turns that the user rewound, as the harness reports them, count as never said."""

from collections.abc import Sequence
from itertools import pairwise

from governance.models import Proposal
from governance.review import leads, proposals
from ingest.models import Event, Session
from mori_common.events import prompt_mark
from mori_core.actors import Actor


def without_rewound(session: Session, events: Sequence[Event]) -> list[Event]:
    turns = _rewound_turns(session, after=events[0].number) if events else []
    return [event for event in events if not any(event.number in turn for turn in turns)]


def withdraw_rewound(actor: Actor, session: Session) -> int:
    """Withdraw what was proposed from turns since rewound. Call it inside a governed write."""
    turns = _rewound_turns(session, after=session.dreamed_through)
    if not turns:
        return 0
    links = {f"{session.get_absolute_url()}?at={n}#event-{n}" for turn in turns for n in turn}
    dreamed = Proposal.objects.undecided().filter(
        project=session.project_id, provenance__session_id=session.external_id, hand_picked=False
    )
    void = [p for p in dreamed if all(item.get("link") in links for item in p.evidence)]
    leads.drop([proposal for proposal in void if proposal.is_lead])
    cards = [proposal for proposal in void if proposal.is_pending]
    for card in cards:
        card.status_before, card.note = card.status, "Its author took that turn back."
        proposals.withdraw(actor=actor, proposal=card)
    return len(cards)


def _rewound_turns(session: Session, *, after: int) -> list[range]:
    """Each rewound turn's range of event numbers, as reported by the events after `after`."""
    reports = session.events.filter(number__gt=after, data__has_key="rewound")
    said = {
        m: number for number, data in reports.values_list("number", "data") for m in data["rewound"]
    }
    prompts = session.events.filter(kind=Event.Kind.PROMPT).order_by("number")
    turns = list(prompts.values_list("number", "text")) if said else []
    return [
        range(number, following)
        for (number, text), (following, _) in pairwise(turns)
        if said.get(prompt_mark(text), 0) > number
    ]
