"""Git history, as JSON lines with `sha`, `subject` and `body`."""

from ingest.documents.parsers.parts import LONGEST_PART, Parsed, Part, records


def parse(path: str, text: str) -> Parsed | None:
    if not {"sha", "subject"} <= next(records(text.partition("\n")[0]), {}).keys():
        return None
    parts = []
    for commit in records(text):
        sha = str(commit.get("sha"))[:64]
        message = f"{commit.get('subject') or ''}\n\n{commit.get('body') or ''}".strip()
        parts.append(Part(message[:LONGEST_PART], "commit", f"commit {sha}", identity=sha))
    return Parsed("commits", parts)
