"""A folder of Markdown standards, proposed as protected global memories."""

from collections import Counter
from pathlib import Path

from django.conf import settings

from governance.models import Proposal
from governance.review.importing import propose_content
from governance.review.proposals import Ask, propose, withdraw
from memories import audit
from memories.canon.content import Content, name_from
from memories.canon.guards import clean_guards
from memories.models import Memory, MemoryType, Tier
from mori_common.encodings import decode_file
from mori_common.front_matter import as_list, split_front_matter
from mori_common.text import clean
from mori_core.actors import Actor
from mori_core.errors import Invalid, Refusal

SOURCE = "standards"


def load_standards(actor: Actor) -> str:
    """Proposes each new, changed or removed file. Returns a summary."""
    actor.require_review(None)
    folder = Path(settings.MORI_STANDARDS_DIR).expanduser()
    if not settings.MORI_STANDARDS_DIR or not folder.is_dir():
        raise Invalid("MORI_STANDARDS_DIR does not name a folder on the server.")
    loader, names, problems = Actor.console(SOURCE), set(), []
    outcomes: Counter[str] = Counter()
    for path in sorted(p for p in folder.rglob("*") if p.suffix.lower() == ".md"):
        relative = path.relative_to(folder)
        try:
            content = read_standard(relative, path.read_bytes())
            name = content["name"]
            if name in names:
                raise Invalid(f"Another file is also named {name}.")
            names.add(name)
            outcomes[_propose(loader, content)] += 1
        except (Refusal, OSError) as error:
            problems.append(f"{relative} was skipped: {error}")
    loaded = Memory.objects.current().filter(project=None, provenance__source=SOURCE)
    for memory in loaded.exclude(name__in=names):
        removal = Ask(None, {}, memory, Proposal.Operation.DELETE, source=SOURCE)
        outcomes["to remove"] += propose(actor=loader, ask=removal).is_pending
    counts = ", ".join(f"{number} {what}" for what, number in outcomes.items() if number)
    return "\n".join([f"Standards: {counts or 'none'}.", *problems])


def read_standard(path: Path, data: bytes) -> Content:
    facts, body = split_front_matter(clean(decode_file(data)).strip())
    first_line = body.partition("\n")[0]
    title = first_line.lstrip("# ") if first_line.startswith("#") else path.stem
    return Content(
        name=name_from(" ".join(path.with_suffix("").parts)),
        title=str(facts.get("title") or title)[:300],
        description=str(facts.get("description") or f"The team's standard, in {path.as_posix()}."),
        body=body.removeprefix(first_line) if first_line.startswith("# ") else body,
        type=MemoryType.STANDARD,
        tier=Tier.CANONICAL,
        tags=["standard", *(p.lower() for p in path.parent.parts), *as_list(facts.get("tags"))],
        guards=clean_guards(facts.get("guards") or []),
    )


def _propose(loader: Actor, content: Content) -> str:
    with audit.governed_write():
        ask = Ask(None, content, provenance={"protected": True}, source=SOURCE)
        if not (proposal := propose_content(loader, ask)):
            return "unchanged"
        older = Proposal.objects.pending().filter(source=SOURCE, name=proposal.name)
        for outdated in older.exclude(pk=proposal.pk):
            withdraw(actor=loader, proposal=outdated, status=Proposal.Status.REPLACED)
    return "awaiting review" if proposal.is_pending else "rejected before"
