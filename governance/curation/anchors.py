"""What checkouts report about the files that memories cite: gone, moved or back."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import takewhile
from typing import NotRequired, TypedDict

from django.utils import timezone

from governance.curation.flags import raise_flag
from governance.models import Flag, Proposal
from governance.review.proposals import Ask, propose
from memories.canon.content import Content
from memories.models import Memory, Project
from mori_common.identity import path_matches
from mori_core.actors import Actor
from mori_core.errors import Refusal

_MOVES_A_START = 20  # They delay a session's start. The next start proposes the rest.
_JUST_COMMITTED = timedelta(minutes=10)
SOURCE = "checkout"


class AnchorFinding(TypedDict):
    id: int
    gone: list[str]
    default_branch: bool  # Committed on the default branch, so not just work in progress.
    moved: NotRequired[dict[str, str]]  # From a path that is cited, to where git saw it go.
    unsure: NotRequired[list[str]]
    unproven: NotRequired[list[str]]  # The paths in `gone` that are not in git's history.
    head_at: NotRequired[int]  # The time of the checkout's last commit.


def report_anchors(*, actor: Actor, project: Project, findings: Sequence[AnchorFinding]) -> None:
    """Flags memories whose files are gone from the default branch; closes flags that are fixed."""
    settled = {finding["id"]: finding for finding in findings if finding["default_branch"]}
    open_flags = Flag.objects.open().filter(from_checkout=True, memory__project=project)
    if mended := [flag.pk for flag in open_flags if _mends(settled.get(flag.memory_id), flag)]:
        Flag.objects.filter(pk__in=mended).update(closed_at=timezone.now())
    changed = [pk for pk, finding in settled.items() if finding["gone"] or finding.get("moved")]
    proposed = 0
    for memory in project.memories.current().filter(pk__in=changed):
        gone = _surely_gone(memory, settled[memory.pk])
        detail = f"Gone from the default branch: {', '.join(gone)}"
        earlier = memory.flags.filter(from_checkout=True)
        if gone and not earlier.filter(detail=detail, dismissed=True).exists():
            raise_flag(actor, memory, Flag.Kind.STALE, detail, from_checkout=True)
        if (moved := settled[memory.pk].get("moved")) and proposed < _MOVES_A_START:
            proposed += _propose_move(actor, project, memory, moved)


def _surely_gone(memory: Memory, finding: AnchorFinding) -> list[str]:
    """The missing anchors, less those that an out-of-date clone may not have fetched yet."""
    unproven = finding.get("unproven", [])
    is_behind = unproven and (
        finding.get("head_at", 0) < (memory.updated_at - _JUST_COMMITTED).timestamp()
        or memory.proposals.filter(source=SOURCE, status=Proposal.Status.APPROVED).exists()
    )
    gone = set(finding["gone"]).difference(unproven if is_behind else ())
    return [anchor for anchor in memory.anchors if anchor in gone]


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
    paths = [moves.get(path) or follow(path) for path in memory.paths]
    content["paths"] = paths + _following(paths, moves)
    split = (anchor.partition("#") for anchor in memory.anchors)
    content["anchors"] = [moves.get(path, path) + mark + symbol for path, mark, symbol in split]
    earlier = memory.proposals.filter(source=SOURCE, target_version=memory.version)
    if any(other.content.get("anchors") == content["anchors"] for other in earlier):
        return False
    quotes = [f"git shows {old} renamed to {new}" for old, new in moves.items()]
    where = f"{actor.user_name}'s checkout of the default branch"
    ask = Ask(project, content, memory, source=SOURCE)
    ask.evidence.extend({"quote": quote, "source": where, "voice": "tool"} for quote in quotes)
    with suppress(Refusal):  # An invalid path must not stop the session from getting its brief.
        propose(actor=Actor.pipeline(SOURCE, project.pk, actor.user_id), ask=ask)
    return True


def _following(paths: list[str], moves: Mapping[str, str]) -> list[str]:
    """Extra paths that cover the moved files: `core/**` beside `lib/**`, or else the file."""
    added = []
    for old, new in moves.items():
        if any(path_matches(new, path) for path in paths):
            continue
        backwards = zip(reversed(old.split("/")), reversed(new.split("/")), strict=False)
        ending = len(list(takewhile(lambda names: names[0] == names[1], backwards)))
        was, now = ("".join(f"{n}/" for n in p.split("/")[: -ending or None]) for p in (old, new))
        for path in (path for path in paths if path_matches(old, path)):
            shifted = now + path.removeprefix(was) if f"{path}/".startswith(was) else new
            added.append(shifted if path_matches(new, shifted) else new)
    return added
