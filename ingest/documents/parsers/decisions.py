"""Decision records: Nygard's form, MADR and their kin. Only an outcome in force is distilled."""

import re
from dataclasses import replace

from ingest.documents.parsers import prose
from ingest.documents.parsers.markup import with_marked_headings
from ingest.documents.parsers.parts import Chapter, Parsed, Part, chapters, family, joined, lines_of
from ingest.documents.parsers.statuses import status_of
from mori_common.front_matter import split_front_matter
from mori_common.language.search_terms import terms_of
from mori_common.text import one_line
from mori_common.types import Json

LONGEST_DECISION = 12_000
_OUTCOME = re.compile(
    r"(?:the |our |final |proposed )?decisi[oó]n"
    r"(?: outcomes?| made| (?:and|&) \w+| ?[:(–—].*)?"
)
_LOGGED = ("decision", "decision outcome", "decisión")
_OTHER_OUTCOME = re.compile(
    r"decisions|what|outcome|resolution|(?:chosen |proposed )?solution|proposal"
)
_CONTEXT = re.compile(r"(?:context|background|problem|motivation|why$|issue$|rationale).*")
_DECISION_PATH = re.compile(r"(?i)(?:^|[/_-])(?:adrs?|decisions?)[/_\d-]")
_BOLD_LABEL = re.compile(r"(?i)(?:\*\*|__)(context|decision|consequences):?(?:\*\*|__):?(.*)")
_NUMBERING = re.compile(
    r"(?i)^.{0,30}?\badr[\w-]{0,20}?[- ]?\d+\]?(?:[.:]| [-–—])?\s*|^\d+[.:]\s*"
    r"|^(?:adr|(?:architectur\w+ )?decision(?: record| \d+)?)(?::| [-–—]| for) "
)
# These have a "Decision" too, but only for the task that they were written for.
_WORKING_PAPERS = re.compile(r"(?i)(?:^|/)(?:plans?|brainstorms?|research|thoughts|spikes?)/")
_COMMENT = re.compile(r"<!--(?:(?!-->|<!--)[\s\S])*-->")


def parse(path: str, text: str) -> Parsed | None:
    if _WORKING_PAPERS.search(path) and not _DECISION_PATH.search(path):
        return None
    facts, body = split_front_matter(text)
    found = chapters(_with_labels_as_headings(with_marked_headings(path, _COMMENT.sub("", body))))
    records = _records_in(found)
    inside = {id(chapter) for record in records for chapter in record}
    outside = [each for each in found if id(each) not in inside]
    if len(records) < 2 or _record(path, facts, outside):  # One record may hold smaller choices.
        return _record(path, facts, found)
    parts = prose.parts_of(outside, "context")
    parsed = [_record(path, {}, [Chapter(0, "", ""), *record]) for record in records]
    for record, each in zip(records, parsed, strict=True):
        own = each.parts if each else prose.parts_of(record, "context")
        parts += [replace(part, about="In a log of decisions:") for part in own]
    live = sum(part.form == "decision" for part in parts)
    note = f"{live} of its {len(records)} records are in force"
    return Parsed("decision", parts, note=note) if any(parsed) else None


def _records_in(found: list[Chapter]) -> list[list[Chapter]]:
    """Split a decision log, which has several records in one file, each under a heading."""
    records: list[list[Chapter]] = []
    place = 0
    while place < len(found):
        members = family(found, place)
        is_one = sum(_bare(each.heading) in _LOGGED for each in members[1:]) == 1
        records += [members] * is_one
        place += len(members) if is_one else 1
    return records


def _record(path: str, facts: Json, found: list[Chapter]) -> Parsed | None:
    status = status_of(path, facts, found)
    is_declared = bool(status.words and _DECISION_PATH.search(path))
    outcomes = [_section(found, _OUTCOME), _section(found, _OTHER_OUTCOME) if is_declared else []]
    outcome = min(filter(None, outcomes), key=lambda members: members[0].level, default=[])
    context = _section(found, _CONTEXT)
    is_dead = is_declared and not status.is_in_force  # Whatever its shape, nothing in it holds.
    if not (is_dead or (outcome and (context or status.words))):
        return None
    title = _title(found, [*outcome[:1], *context[:1]]) or str(facts.get("title") or _name_of(path))
    parts = prose.parts_of(found, "context")
    if re.fullmatch(r"[{\[<].*[}\]>]", title) or re.search(r"(?i)template\.\w+$", path):
        return Parsed("decision", parts, note="a template, so it proposes nothing")
    if not status.is_in_force:
        return Parsed(
            "decision", parts, note=f"its status is “{status.words}”, so it proposes nothing"
        )
    title = _NUMBERING.sub("", title) or title
    if _bare(outcome[0].heading) == "what":  # Only its summary: the rest is under "How".
        outcome += _section(found, re.compile("how"))
    whole = joined(outcome)
    why = next((each.text for each in context if each.text), "").partition("\n\n")[0]
    decision = Part(whole, "decision", title[:200], one_line(_merits(found, whole) or why, 600))
    if len(whole) > LONGEST_DECISION:
        start = whole[:LONGEST_DECISION].rpartition("\n")[0] or whole[:LONGEST_DECISION]
        return Parsed(
            "decision", [replace(decision, text=f"{start}\n\n(It goes on in {path}.)"), *parts]
        )
    rest = prose.parts_of([each for each in found if each not in outcome], "context")
    return Parsed("decision", [decision, *rest])


def _title(found: list[Chapter], sections: list[Chapter]) -> str:
    first = next((each for each in found if each.heading), found[0])
    is_above_others = first.level == 1 or len(family(found, found.index(first))) > 1
    is_a_section = first in sections or _bare(first.heading).startswith("status")
    return first.heading if is_above_others and not is_a_section else ""


def _with_labels_as_headings(markdown: str) -> str:
    """Some records have only bold words, such as **Decision:**, and no such heading."""
    if any(_bare(each.heading) in _LOGGED for each in chapters(markdown)):
        return markdown
    lines, level = [], 1
    for line, is_code in lines_of(markdown):
        label = None if is_code else _BOLD_LABEL.fullmatch(line)
        if not is_code and (heading := re.match("(#{1,5}) ", line)):
            level = len(heading[1])
        lines.append(f"{'#' * (level + 1)} {label[1]}\n{label[2].strip()}" if label else line)
    return "\n".join(lines)


def _section(found: list[Chapter], heading: re.Pattern[str]) -> list[Chapter]:
    """The first chapter with such a heading, and its subsections, unless it is a whole record."""
    places = (place for place, each in enumerate(found) if heading.fullmatch(_bare(each.heading)))
    families = (family(found, place) for place in places)
    return next(
        (members for members in families if joined(members) and not _is_record(members)), []
    )


def _is_record(members: list[Chapter]) -> bool:
    below = [_bare(each.heading) for each in members[1:]]
    is_a_title = members[0].level == 1 or ":" in members[0].heading
    return is_a_title and not {"context", "status", "decision"}.isdisjoint(below)


def _bare(heading: str) -> str:
    return re.sub(r"^[\W\d]+|[\s:*_]+$", "", heading.lower())


def _name_of(path: str) -> str:
    stem = path.rpartition("/")[2].rpartition(".")[0]
    return re.sub(r"^[\d\s]+", "", re.sub("[-_]", " ", stem)).capitalize() or stem


def _merits(found: list[Chapter], outcome: str) -> str:
    """Where the outcome says only "see below", its reasons stand under the option's heading."""
    chosen = re.search(r"(?i)chosen option: *\"(.{1,200}?)\",", outcome)
    if not chosen or "see below" not in outcome:
        return ""
    option = set(terms_of(chosen[1]))
    likeness = {c: len(option & set(terms_of(c.heading))) for c in found if c.level > 2}
    closest = max(likeness, key=likeness.__getitem__, default=None)
    arguments = closest.text if closest and likeness[closest] * 2 > len(option) else ""
    return "; ".join(good.rstrip(".") for good in re.findall(r"Good, because (.+)", arguments))
