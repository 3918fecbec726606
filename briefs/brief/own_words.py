"""What the reader has said themselves: their profile, and orders that nobody has reviewed yet."""

from collections.abc import Collection, Mapping, Sequence

from briefs.brief.sections import Item, Section
from briefs.models import Precedent
from briefs.precedents import screening
from briefs.precedents.orders import is_a_repeat
from briefs.precedents.wording import day_of
from briefs.profile import entries as profile
from briefs.recall.catalogue import Catalogue, catalogue_for
from memories.models import Project
from mori_common.language.already_said import is_said
from mori_common.language.statements import Statement
from mori_core.actors import Actor

MAX_ORDERS = 5
_CONSIDERED, _SCREENED = 80, 15
_HALF_LIFE = 25  # Later orders. Counting days would empty the brief of someone back from leave.
_PROFILE = "The user's own preferences, which they have confirmed"
_ORDERS = (
    "What the user said here earlier: quotes, not approved rules, and some were only for that"
    " task. If they take one back, call `precedent_withdraw`"
)


def sections_for(actor: Actor, project: Project | None, loaded: Collection[str]) -> list[Section]:
    """`loaded` are the marks of what instruction files have said already."""
    confirmed = list(profile.preferences_of(actor))
    unsaid = (p for p in confirmed if not is_said(p.text, loaded))
    preferences = [Item(f"- {each.text} [{each.handle}]") for each in unsaid]
    sections = [Section(_PROFILE, preferences, 12, is_fenced=False, keeps_order=False)]
    if project and screening.are_wanted(actor, project):
        own = Precedent.objects.standing().filter(project=project, owner=actor.user_id or 0)
        latest = own.filter(kind=Precedent.Kind.ORDER).defer("vector").order_by("-at", "-pk")
        orders = screening.undecided(project, screening.allowed(project, latest[:_CONSIDERED]))
        in_profile = {each.text for each in confirmed}
        orders = [order for order in orders if order.said not in in_profile]
        items = _items(orders, catalogue_for(actor, project), loaded) if orders else []
        sections.append(Section(_ORDERS, items, 3, keeps_order=False))
    return sections


def _items(orders: Sequence[Precedent], canon: Catalogue, loaded: Collection[str]) -> list[Item]:
    """An order is never told without the later words that may take it back."""
    later = {order.amends_id: order for order in reversed(orders) if order.amends_id}
    chosen: dict[Precedent, str] = {}
    for order in _by_weight(orders)[:_SCREENED]:
        chain = _with_later_words(order, later)
        if len({*chosen, *chain}) <= MAX_ORDERS and (first := _quote(order, canon, loaded)):
            chosen |= {each: _dated(each) for each in chain if each not in chosen} | {order: first}
    items = []
    for order in (o for o in chosen if o not in [later.get(each.pk) for each in chosen]):
        chain = _with_later_words(order, later)
        text = "\n  Later, perhaps instead: ".join(chosen[each] for each in chain)
        items.append(Item(f"- {text}", precedents=[each.pk for each in chain]))
    return items


def _with_later_words(order: Precedent, later: Mapping[int, Precedent]) -> list[Precedent]:
    return [order, *(_with_later_words(later[order.pk], later) if order.pk in later else [])]


def _by_weight(orders: Sequence[Precedent]) -> list[Precedent]:
    """The surer, the later and the more often said come first. A repeat stands for the rest."""
    weights: dict[Precedent, float] = {}
    said = {order: Statement(order.said) for order in orders}
    for place, order in enumerate(order for order in orders if order.chance):
        same = (other for other in weights if is_a_repeat(said[order], said[other]))
        latest = next(same, order)
        weights[latest] = weights.get(latest, 0) + order.chance * 0.5 ** (place / _HALF_LIFE)
    return sorted(weights, key=lambda order: -weights[order])


def _quote(order: Precedent, canon: Catalogue, loaded: Collection[str]) -> str:
    """Empty if canon or an instruction file has it, or canon has said otherwise since."""
    if is_said(order.said, loaded) or screening.is_in_canon(canon, order):
        return ""
    against = screening.canon_against(canon, order)
    if any(at > order.at for _, at in (*against, *screening.canon_on(canon, order))):
        return ""
    doubt = f" Approved memory {against[0][0]} differs: ask the user." if against else ""
    return _dated(order) + doubt


def _dated(order: Precedent) -> str:
    return f"{day_of(order)}: “{order.said}” [{order.handle}]"
