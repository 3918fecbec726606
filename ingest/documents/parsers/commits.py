"""Git history, as JSON lines with `sha`, `subject`, `body` and `files`."""

from ingest.documents.parsers.parts import LONGEST_PART, Parsed, Part, records

_FILES = 20


def parse(path: str, text: str) -> Parsed | None:
    if not {"sha", "subject"} <= next(records(text.partition("\n")[0]), {}).keys():
        return None
    parts = []
    for commit in records(text):
        sha = str(commit.get("sha"))[:64]
        message = f"{commit.get('subject') or ''}\n\n{commit.get('body') or ''}".strip()
        given = commit.get("files")
        files = tuple(str(name)[:300] for name in given[:_FILES]) if isinstance(given, list) else ()
        text = message[:LONGEST_PART]
        parts.append(Part(text, "commit", f"commit {sha}", files=files, identity=sha))
    return Parsed("commits", parts)
