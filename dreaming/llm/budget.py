"""The daily cap. A call's worst case is reserved before it is made, then corrected."""

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from dreaming.models import DailySpend, ModelCall
from mori_core.errors import TooMany
from mori_core.runtime_settings import runtime_settings

BYTES_PER_TOKEN = 3  # On the low side for English and code; close for CJK.


class OverBudget(TooMany):
    pass


def estimate_tokens(size_in_bytes: int) -> int:
    return size_in_bytes // BYTES_PER_TOKEN + 50


def price(input_tokens: int, output_tokens: int) -> float | None:
    """None unless both prices are configured."""
    prices = runtime_settings.MORI_PRICE_INPUT, runtime_settings.MORI_PRICE_OUTPUT
    if None in prices:
        return None
    return float(input_tokens * prices[0] + output_tokens * prices[1]) / 1_000_000


def reserve(call: ModelCall) -> None:
    """Store the call in the ledger, or raise if it could break today's cap."""
    tokens = call.input_tokens + call.output_tokens
    call.dollars = price(call.input_tokens, call.output_tokens)
    with transaction.atomic():
        DailySpend.objects.get_or_create(day=call.at.date())
        today = DailySpend.objects.filter(day=call.at.date())
        if call.dollars is None:
            room = today.filter(tokens__lte=runtime_settings.MORI_DAILY_TOKENS - tokens)
            cap = f"{runtime_settings.MORI_DAILY_TOKENS:,} tokens (MORI_DAILY_TOKENS)"
        else:
            room = today.filter(dollars__lte=runtime_settings.MORI_DAILY_BUDGET - call.dollars)
            cap = f"${runtime_settings.MORI_DAILY_BUDGET:.2f} (MORI_DAILY_BUDGET)"
        if room.update(tokens=F("tokens") + tokens, dollars=F("dollars") + (call.dollars or 0)):
            call.save()
            return
        today.update(ran_out=True)
    raise OverBudget(f"Today's cap of {cap} leaves no room for this call. It resets at 00:00 UTC.")


def settle(call: ModelCall, input_tokens: int, output_tokens: int, outcome: str) -> None:
    dollars = price(input_tokens, output_tokens)
    extra_tokens = input_tokens + output_tokens - call.input_tokens - call.output_tokens
    extra_dollars = (dollars or 0) - (call.dollars or 0)
    with transaction.atomic():
        day = DailySpend.objects.filter(day=call.at.date())
        day.update(tokens=F("tokens") + extra_tokens, dollars=F("dollars") + extra_dollars)
        call.input_tokens, call.output_tokens, call.dollars = input_tokens, output_tokens, dollars
        call.outcome = outcome[:300]
        call.save()


def settle_unanswered(call: ModelCall, cause: str, *, may_be_billed: bool) -> None:
    """A refused call costs nothing. One whose response was lost is charged in full."""
    settle(call, call.input_tokens * may_be_billed, call.output_tokens * may_be_billed, cause)


def spent_today() -> DailySpend:
    return DailySpend.objects.filter(day=timezone.now().date()).first() or DailySpend()
