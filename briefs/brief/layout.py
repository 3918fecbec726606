"""Fits a brief into its budget, cutting only between items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from briefs.brief.sections import Item, Section, share
from briefs.brief.selection import PINNED, Selection
from handoffs.models import Handoff
from handoffs.wording import size
from memories.canon import wording
from memories.models import Memory, Project
from mori_common.text import count, one_line, wrap_injected

BUDGET = 9_500
HANDOFF_BUDGET = 4_000
INVITATION = (
    "When you are corrected, or learn something lasting that the code does not show, call"
    " `memory_propose` alongside your next tool call."
)
_CLIENT_WARNING = 420  # Left free for a warning that the client may add.
_FOOTER = 500
_LARGEST_BODY = 3_000  # One huge memory is listed, so that it cannot crowd out the rest.
_INDEX = "Also approved"
_CANON_WEIGHT, _NOTES_WEIGHT = 6, 1


@dataclass
class Page:
    parts: list[str] = field(default_factory=list)
    room: int = BUDGET - _CLIENT_WARNING - _FOOTER
    shown: list[int] = field(default_factory=list)
    listed: list[int] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    requirements: list[int] = field(default_factory=list)
    precedents: list[int] = field(default_factory=list)
    versions: dict[int, int] = field(default_factory=dict)  # Each memory's version, by its id.

    def add(self, text: str, *, keep_free: int = 0) -> bool:
        if size(text) + 1 > self.room - keep_free:
            return False
        self.parts.append(text)
        self.room -= size(text) + 1
        return True

    def add_under(self, heading: str, text: str, *, keep_free: int = 0) -> bool:
        line = f"\n## {heading}"
        if line in self.parts:
            return self.add(text, keep_free=keep_free)
        return size(line + text) + 2 <= self.room - keep_free and self.add(line) and self.add(text)

    def finish(self, footer: Sequence[str]) -> str:
        ending = " ".join(footer).encode()[: _FOOTER - 40].decode(errors="ignore")
        return wrap_injected("\n".join([*self.parts, "", ending] if footer else self.parts))


@dataclass
class Brief:
    project: Project | None
    text: str
    page: Page
    cut: list[int] = field(default_factory=list)
    cut_count: int = 0
    withheld: int = 0
    pending: int = 0
    handoff: Handoff | None = None
    reusable_text: str = ""  # Without the handoff: what a client may cache and show again.
    is_delta: bool = False
    reusable_shown: list[int] = field(default_factory=list)
    others: int = 0  # Open handoffs that it does not give in full.


def start_page(project: Project | None, reference: str) -> Page:
    page = Page()
    name = project.identity if project else one_line(reference, 200) or "no project"
    page.add(f"# Mori: team memory for {name}")
    return page


def entry(memory: Memory, project: Project | None, doubt: str = "") -> str:
    warning = f"[STALE? {doubt}] " if doubt else ""
    return f"- {warning}{wording.statement(memory)} {_label(memory, project)}"


def _label(memory: Memory, project: Project | None) -> str:
    if memory.project_id in (None, project and project.pk) or memory.project is None:
        return wording.label(memory)
    kind = "group" if memory.project.is_group else "project"
    return wording.label(memory, source=f"{kind} {memory.project}")


def _title_only(memory: Memory, project: Project | None, doubt: str) -> Item:
    text = f"- {one_line(memory.title, 100)} {_label(memory, project)}{' [STALE?]' * bool(doubt)}"
    return Item(text, memory.pk, _INDEX, in_full=False)


def pinned_section(
    memories: Sequence[Memory], project: Project | None, doubts: Mapping[int, str]
) -> Section:
    """Pinned memories, oldest first. A doubt is only marked: their budget has no room for why."""
    items = [
        Item(entry(memory, project) + " [STALE?]" * (memory.pk in doubts), memory.pk)
        for memory in sorted(memories, key=lambda memory: memory.pk)
    ]
    return Section(PINNED, items, 1, is_fenced=False, keeps_order=False)


def size_of_pins(selection: Selection, project: Project | None, doubts: Mapping[int, str]) -> int:
    return BUDGET - share(BUDGET, [pinned_section(selection.sections[PINNED], project, doubts)])


def lay_out(
    page: Page,
    selection: Selection,
    project: Project | None,
    doubts: Mapping[int, str],
    *,
    with_index: bool,
    news: Sequence[Section],
    own: Sequence[Section],
) -> None:
    """Fill the page: pinned memories first, then the other sections share the bytes left."""
    pins = pinned_section(selection.sections[PINNED], project, doubts)
    headed = [(m, h) for h, memories in selection.sections.items() if h != PINNED for m in memories]
    items = []
    for memory, heading in sorted(headed, key=lambda pair: -selection.ranks.get(pair[0].pk, -1)):
        doubt = doubts.get(memory.pk, "")
        if size(text := entry(memory, project, doubt)) <= _LARGEST_BODY:
            items.append(Item(text, memory.pk, heading))
        elif with_index:
            items.append(_title_only(memory, project, doubt))
    canon = Section("", items, _CANON_WEIGHT, is_fenced=False, keeps_order=False)
    lines = [
        Item(f"- {one_line(note.title, 100)} ({note.name}): {one_line(note.body, 200)}", note.pk)
        for note in selection.notes
    ]
    notes = Section("Working notes, unreviewed", lines, _NOTES_WEIGHT, keeps_order=False)
    page.room = share(share(page.room, [pins]), [*news, canon, *own, notes])

    headings = [heading for heading in (*selection.sections, _INDEX) if heading != PINNED]
    texts = [*(s.text() for s in (*news, pins)), *map(canon.text, headings)]
    texts += [section.text() for section in (*own, notes)]
    page.precedents += [pk for s in own for item in s.taken for pk in item.precedents]
    page.parts += [f"\n{text}" for text in texts if text]
    for item in (*pins.taken, *canon.taken, *notes.taken):
        (page.shown if item.in_full else page.listed).append(int(item.key))
    for key in (item.key for section in news for item in section.taken if item.key):
        page.messages += [key] if isinstance(key, str) else []
        page.requirements += [key] if isinstance(key, int) else []
    page.versions |= {memory.pk: memory.version for memory in selection.memories}


def footer_for(page: Page, selection: Selection) -> list[str]:
    cut = selection.total - len(page.shown) - len(page.listed)
    memories, others = ("memory", "memories"), selection.others_notes
    has_canon = selection.known or selection.elsewhere or any(selection.sections.values())
    sentences = {
        "Nothing is approved for this project yet.": not has_canon,
        f"Left out for space: {count(cut, *memories)}; find them with `memory_search`.": cut,
        f"Not shown: {count(others, 'working note')} of other people.": others,
        f"Awaiting review: {count(selection.pending, 'proposal')}.": selection.pending,
        f"Withheld as out of scope: {count(selection.withheld, *memories)}.": selection.withheld,
    }
    return [sentence for sentence, applies in sentences.items() if applies]
