"""A precedent as an agent is told it: who said it, when, and the handle that opens the rest."""

from collections.abc import Sequence
from datetime import timedelta

from briefs.models import Precedent
from briefs.precedents.quoting import shortened
from handoffs.wording import size
from mori_common.language.titles import anchors_in
from mori_common.text import one_line
from mori_common.types import ToldPrecedent
from mori_core.fence import fence

Kind = Precedent.Kind
ROOM = 2_250  # Bytes. The client's heading and marks bring it to at most 2,500.


def day_of(precedent: Precedent) -> str:
    return f"{precedent.at + timedelta(minutes=precedent.utc_offset):%Y-%m-%d}"


def source_of(precedent: Precedent) -> str:
    person, day = one_line(precedent.person, 40), day_of(precedent)
    if precedent.kind == Kind.COMMIT:
        made = f"by {person}, {day}" if person else f"ingested {day}"
        return f"Commit {precedent.origin[:8]} {made}: {one_line(precedent.subject, 160)}"
    if precedent.kind == Kind.THREAD:
        return f"{one_line(precedent.subject, 160)}, {day}"
    if precedent.kind == Kind.FIX:
        return f"{person}'s session met this error on {day}. {precedent.subject}"
    is_its_own = precedent.said[:40] in precedent.subject and precedent.said
    about = (
        "" if is_its_own or not precedent.subject else f", on “{one_line(precedent.subject, 90)}”"
    )
    return f"{person}'s session, {day}{about}"


def describe(precedent: Precedent, characters: int) -> str:
    """The two voices share `characters`, and one takes what the other leaves."""
    for_the_person = max(characters - len(precedent.answer), characters * 2 // 5)
    said = shortened(precedent.said, for_the_person)
    answer = shortened(precedent.answer, characters - len(said))
    speaker = f"{one_line(precedent.person, 40)}: " * bool(precedent.session_id)
    lines = [f"[{precedent.handle}] {source_of(precedent)}"]
    lines += [f"{speaker}{said}"] * bool(said) + [f"The agent: {answer}"] * bool(answer)
    return "\n".join(lines)


def as_told(precedents: Sequence[Precedent]) -> list[ToldPrecedent]:
    """Together within `ROOM`. A short one leaves more of it to the other."""
    texts, room = {}, ROOM
    for place, precedent in enumerate(sorted(precedents, key=lambda each: size(each.text))):
        share = characters = room // (len(precedents) - place)
        while size(text := fence(describe(precedent, characters))) > share and characters > 100:
            characters = characters * 19 // 20
        if size(text) <= share:
            texts[precedent], room = text, room - size(text) - 1
    return [
        ToldPrecedent(
            id=each.pk,
            text=texts[each],
            is_the_last_word=each.is_the_last_word,
            said=each.said,
            files=each.files,
            named=[path for path in anchors_in(each.said) if "/" in path],
        )
        for each in precedents
        if each in texts
    ]
