"""What checkouts report about the files that memories cite: gone, moved or back."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NotRequired, TypedDict

from django.utils import timezone

from governance.curation.flags import raise_flag
from governance.models import Flag
from governance.review.proposals import Ask, propose
from memories.content import Content
from memories.models import Memory, Project
from mori.core.actors import Actor
from mori.core.errors import Refusal

_MOVES_A_START = 20  # A session waits for them. The next one proposes the rest.
SOURCE = "checkout"


class AnchorFinding(TypedDict):
    id: int
    gone: list[str]
    default_branch: bool  # And committed: it is more than one person's work in progress.
    moved: NotRequired[dict[str, str]]  # From a path that is cited, to where git saw it go.
    unsure: NotRequired[list[str]]


def report_anchors(*, actor: Actor, project: Project, findings: Sequence[AnchorFinding]) -> None:
    """What a client found on the default branch: raises flags, and lowers those now mended."""
    settled = {finding["id"]: finding for finding in findings if finding["default_branch"]}
    open_flags = Flag.objects.open().filter(from_checkout=True, memory__project=project)
    if mended := [flag.pk for flag in open_flags if _mends(settled.get(flag.memory_id), flag)]:
        Flag.objects.filter(pk__in=mended).update(closed_at=timezone.now())
    changed = [pk for pk, finding in settled.items() if finding["gone"] or finding.get("moved")]
    proposed = 0
    for memory in project.memories.current().filter(pk__in=changed):
        gone = [anchor for anchor in memory.anchors if anchor in settled[memory.pk]["gone"]]
        detail = f"Gone from the default branch: {', '.join(gone)}"
        earlier = memory.flags.filter(from_checkout=True)
        if gone and not earlier.filter(detail=detail, dismissed=True).exists():
            raise_flag(actor, memory, Flag.Kind.STALE, detail, from_checkout=True)
        if (moved := settled[memory.pk].get("moved")) and proposed < _MOVES_A_START:
            proposed += _propose_move(actor, project, memory, moved)


def _mends(finding: AnchorFinding | None, flag: Flag) -> bool:
    if finding is None or finding["gone"]:
        return False
    return not any(anchor in flag.detail for anchor in finding.get("unsure", []))


def _propose_move(actor: Actor, project: Project, memory: Memory, moved: Mapping[str, str]) -> bool:
    """Whether it made a new proposal."""
    cited = {anchor.partition("#")[0] for anchor in memory.anchors}
    moves = {old: new for old, new in moved.items() if old in cited and old and new}
    if not moves:
        return False
    either = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
    mention = re.compile(rf"(?<![\w/.-])(?:{either})(?:(?<=/)|(?![\w-]|\.\w))")

    def follow(text: str) -> str:
        # A bare word, such as `api`, may be no path where the text has it.
        return mention.sub(lambda old: moves[old[0]] if {*"/."} & {*old[0]} else old[0], text)

    content = Content(title=follow(memory.title), body=follow(memory.body))
    content["paths"] = [moves.get(path) or follow(path) for path in memory.paths]
    split = (anchor.partition("#") for anchor in memory.anchors)
    content["anchors"] = [moves.get(path, path) + mark + symbol for path, mark, symbol in split]
    earlier = memory.proposals.filter(source=SOURCE, target_version=memory.version)
    if any(other.content.get("anchors") == content["anchors"] for other in earlier):
        return False
    quotes = [f"git shows {old} renamed to {new}" for old, new in moves.items()]
    where = f"{actor.user_name}'s checkout of the default branch"
    ask = Ask(project, content, memory, source=SOURCE)
    ask.evidence.extend({"quote": quote, "source": where, "voice": "tool"} for quote in quotes)
    with suppress(Refusal):  # A path that no memory may hold must not cost the session its brief.
        propose(actor=Actor.pipeline(SOURCE, project.pk, actor.user_id), ask=ask)
    return True
