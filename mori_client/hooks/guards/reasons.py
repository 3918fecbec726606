"""What an agent, or its user, is told of a guard."""

from __future__ import annotations

from mori_client.hooks.guards import STOPPED
from mori_common.guards.wording import in_words
from mori_common.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from mori_client.hooks.guards.breaches import Breach
    from mori_client.hooks.recall.canon_cache import Canon

_MOST_RULES = 3


def refusal(canon: Canon, breaches: Sequence[Breach], code: str) -> str:
    return (
        f"{STOPPED}, and none of it ran. It breaks an approved team rule:\n"
        f"{_rules(canon, breaches)}\n"
        "Do what the rule says instead, and do not look for a way around it. If the user wants an"
        f" exception, they can run `mori guard pass {code}` in their own terminal."
    )


def question(canon: Canon, breaches: Sequence[Breach]) -> str:
    return f"An approved team rule leaves this call to the user:\n{_rules(canon, breaches)}"


def warning(canon: Canon, breaches: Sequence[Breach], *, has_run: bool = False) -> str:
    what = "The last call ran, but it broke" if has_run else "Your call goes against"
    ending = (
        "Tell the user, and put it right if you can." if has_run else "Follow it if it applies."
    )
    return f"{what} an approved team rule:\n{_rules(canon, breaches)}\n{ending}"


def objection(canon: Canon, breaches: Sequence[Breach]) -> str:
    return (
        f"The changes so far break an approved team rule:\n{_rules(canon, breaches)}\n"
        "Put that right, or tell the user why it does not apply."
    )


def reserved(use: str, *, asks: bool) -> str:
    if asks:
        return f"Mori: {use}. That is for the user to decide, and not for an agent."
    return f"{STOPPED}: {use}. Ask the user to run it in their own terminal."


def _rules(canon: Canon, breaches: Sequence[Breach]) -> str:
    firsts = {binding["id"]: (binding, path) for binding, path in reversed(breaches)}
    lines = []
    for binding, path in list(reversed(firsts.values()))[:_MOST_RULES]:
        guard, file = binding["guard"], one_line(path, 200)
        remedy = f" The file is `{file}`." if path else ""
        if "after" in guard:
            remedy = f" Run `{guard['after']}` first, and see it pass."
        elif "with" in guard:
            remedy = f" You have changed `{file}`, so change `{guard['with']}` too."
        lines.append(f"- {canon.rule(binding)} m:{binding['id']}\n  {in_words(guard)}{remedy}")
    return "\n".join(lines)
