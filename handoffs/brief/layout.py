"""Fits a brief into its budget, cutting only between items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dreaming.distillers.prose.wording import NO_REASON
from handoffs.brief.selection import Selection
from handoffs.handoff.wording import size
from memories.formats import summary_of
from memories.models import Memory, Project
from mori.core.fence import fence
from mori_client.common.text import count, one_line, wrap_injected

BUDGET = 9_500
HANDOFF_BUDGET = 4_000
INVITATION = (
    "When you are corrected, or learn something lasting that the code does not show, call"
    " `memory_propose` alongside your next tool call."
)
_CLIENT_WARNING = 420  # Left free for a warning that the client may add.
_FOOTER = 620
_INDEX = 1_000  # Kept back from bodies, when there is more to list.
_LARGEST_BODY = 3_000  # One huge memory is listed, so that it cannot crowd out the rest.


@dataclass
class Page:
    parts: list[str] = field(default_factory=list)
    room: int = BUDGET - _CLIENT_WARNING - _FOOTER
    shown: list[int] = field(default_factory=list)
    listed: list[int] = field(default_factory=list)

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
        ending = (
            ["", " ".join(footer).encode()[: _FOOTER - 40].decode(errors="ignore")]
            if footer
            else []
        )
        return wrap_injected("\n".join([*self.parts, *ending]))


def start_page(project: Project | None, reference: str, opening: Sequence[str]) -> Page:
    page = Page()
    name = project.identity if project else one_line(reference, 200) or "no project"
    page.add(f"# Mori: team memory for {name}")
    for text in opening:
        page.add(f"\n{text}")
    return page


def entry(memory: Memory, project: Project | None, doubt: str = "") -> str:
    facts = [memory.name, f"{memory.updated_at:%Y-%m-%d}"]
    facts += [f"only in {', '.join(memory.paths[:5])}"] if memory.paths else []
    foreign = memory.project_id and (project is None or memory.project_id != project.pk)
    facts += [f"project {memory.scope_label}"] if foreign else []
    body = summary_of(memory.type, memory.body)
    lines = [f"### {memory.title} ({'; '.join(facts)})", f"[STALE? {doubt}]" if doubt else "", body]
    if (
        memory.description != NO_REASON
        and memory.description.rstrip(".").lower() not in body.lower()
    ):
        lines.append(f"Why: {memory.description}")
    return "\n".join(filter(None, lines))


def lay_out(
    page: Page,
    selection: Selection,
    project: Project | None,
    doubts: Mapping[int, str],
    *,
    with_index: bool,
) -> None:
    texts = {
        m.pk: entry(m, project, doubts.get(m.pk, ""))
        for ms in selection.sections.values()
        for m in ms
    }
    overflows = sum(size(text) + 50 for text in texts.values()) > page.room
    keep_free = (_INDEX if overflows and with_index else 0) + (400 if selection.notes else 0)
    rest = []
    for heading, memories in selection.sections.items():
        for memory in memories:
            text = texts[memory.pk]
            if size(text) <= _LARGEST_BODY and page.add_under(heading, text, keep_free=keep_free):
                page.shown.append(memory.pk)
            else:
                rest.append(memory)
    for memory in rest if with_index else ():
        labels = [
            memory.name,
            *(
                [memory.scope_label]
                if memory.project_id and memory.project_id != (project and project.pk)
                else []
            ),
        ]
        line = f"- {one_line(memory.title, 100)} ({'; '.join(labels)})" + (
            " [STALE?]" if memory.pk in doubts else ""
        )
        if page.add_under(
            "Also approved: open one with `memory_read`",
            line,
            keep_free=400 if selection.notes else 0,
        ):
            page.listed.append(memory.pk)
    _add_notes(page, selection.notes)


def _add_notes(page: Page, notes: Sequence[Memory]) -> None:
    heading = "Working notes, unreviewed"
    lines: list[str] = []
    for note in notes:
        line = f"- {one_line(note.title, 100)} ({note.name}): {one_line(note.body, 200)}"
        if size(fence("\n".join([*lines, line]))) + len(heading) + 8 > page.room:
            break
        lines.append(line)
        page.shown.append(note.pk)
    if lines:
        page.add_under(heading, fence("\n".join(lines)))


def footer_for(page: Page, selection: Selection) -> list[str]:
    cut = selection.total - len(page.shown) - len(page.listed)
    memories, others = ("memory", "memories"), selection.others_notes
    sentences = {
        "Nothing is approved for this project yet.": not any(selection.sections.values()),
        f"Left out for space: {count(cut, *memories)}; find them with `memory_search`.": cut,
        f"Not shown: {count(others, 'working note')} of other people.": others,
        f"Awaiting review: {count(selection.pending, 'proposal')}.": selection.pending,
        f"Withheld as out of scope: {count(selection.withheld, *memories)}.": selection.withheld,
    }
    return [sentence for sentence, applies in sentences.items() if applies]
