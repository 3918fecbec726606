"""Git history, as JSON lines with `sha`, `subject`, `body`, `files`, `author` and `timestamp`."""

from ingest.documents.parsers.parts import (
    ANOTHER_BRANCH,
    DEFAULT_BRANCH,
    LONGEST_PART,
    Parsed,
    Part,
    records,
)
from mori_common.harnesses.tool_calls import text_of
from mori_common.language.keywords import TRUNKS
from mori_common.types import Json

_FILES = 100


def parse(path: str, text: str) -> Parsed | None:
    if not {"sha", "subject"} <= next(records(text.partition("\n")[0]), {}).keys():
        return None
    return Parsed("commits", list(map(_part, records(text))))


def _part(commit: Json) -> Part:
    sha, given, merged = str(commit.get("sha"))[:64], commit.get("files"), commit.get("merged")
    message = f"{commit.get('subject') or ''}\n\n{commit.get('body') or ''}".strip()
    return Part(
        message[:LONGEST_PART],
        "commit",
        f"commit {sha}",
        files=tuple(str(name)[:300] for name in given[:_FILES]) if isinstance(given, list) else (),
        identity=f"{sha} unmerged" if merged is False else sha,  # Once merged, it is read again.
        at=text_of(commit.get("timestamp"))[:40],
        person=text_of(commit.get("author"))[:200],
        branch="" if merged is None else DEFAULT_BRANCH if merged else ANOTHER_BRANCH,
    )


def is_on_the_default_branch(path: str, facts: Json) -> bool:
    """Where its sender did not say, the name of the log that it came in does."""
    ref = path.removeprefix("git/").removesuffix(".jsonl").removeprefix("refs/heads/")
    return facts["branch"] == DEFAULT_BRANCH if "branch" in facts else ref in TRUNKS
