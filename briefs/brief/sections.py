"""The sections of a brief, and how they share its bytes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from handoffs.wording import size
from mori_core.fence import fence

_MORE = "\nAnd {:,} more."


@dataclass(frozen=True)
class Item:
    text: str
    key: int | str = ""  # A memory's id, or a message's.
    heading: str = ""  # Its subheading, in a section that has several.
    in_full: bool = True
    precedents: Sequence[int] = ()


@dataclass
class Section:
    heading: str
    items: Sequence[Item]  # The most pressing first.
    claim: int  # Its weight in sharing the bytes, when there are too few.
    is_fenced: bool = True
    total: int = 0  # The full list's length, if `items` is only its start: "And N more."
    keeps_order: bool = True  # If False, a smaller item may replace one that does not fit.
    taken: list[Item] = field(default_factory=list)

    def cost(self, item: Item) -> int:
        frame, body = 0, size(item.text) + 1
        if self.is_fenced:
            body = size(fence(item.text)) - size(fence(""))
            frame = size(fence("")) + 1 + len(_MORE.format(self.total)) * bool(self.total)
        is_first = all(other.heading != item.heading for other in self.taken)
        return body + (size(f"\n## {item.heading or self.heading}\n") + frame) * is_first

    def text(self, heading: str = "") -> str:
        """The items that fitted, under their heading. Empty if none did."""
        lines = "\n".join(item.text for item in self.taken if item.heading == heading)
        more = _MORE.format(self.total - len(self.taken)) if self.total > len(self.taken) else ""
        body = fence(lines) if self.is_fenced else lines
        return lines and f"## {heading or self.heading}\n{body}{more}"


def share(room: int, sections: Sequence[Section]) -> int:
    """Share `room` bytes among sections, in proportion to `claim`. Returns the bytes left."""
    waiting = {number: list(section.items) for number, section in enumerate(sections)}
    used = dict.fromkeys(waiting, 0)
    while waiting := {number: items for number, items in waiting.items() if items}:
        number = min(waiting, key=lambda number: used[number] / sections[number].claim)
        section, item = sections[number], waiting[number].pop(0)
        if (cost := section.cost(item)) <= room:
            section.taken.append(item)
            room, used[number] = room - cost, used[number] + cost
        elif section.keeps_order:
            del waiting[number]
    return room
