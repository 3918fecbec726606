"""A skill as a file: its name, and its front matter."""

import re
from pathlib import Path

from mori_common.encodings import decode_file
from mori_common.errors import ClientError
from mori_common.front_matter import split_front_matter
from mori_common.text import clean, one_line

BUILT_IN = (
    *("brief", "consult", "dream", "handoff", "ingest", "msg"),
    *("nats", "pensieve", "req", "update", "wrap"),
)


def is_team_name(name: str) -> bool:
    """One that is safe as a folder's name, and does not displace a skill of Mori's own."""
    return bool(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", name)) and name not in BUILT_IN


def read_skill(path: Path) -> dict[str, str]:
    """A skill's file, as the fields of a memory."""
    facts, body = split_front_matter(clean(decode_file(path.read_bytes())).strip())
    stem = path.resolve().parent.name if path.stem.lower() == "skill" else path.stem
    name = str(facts.get("name") or stem).lower()
    if not is_team_name(name) or not body:
        raise ClientError(
            f"{path}: a skill needs text, and a name of letters, digits and hyphens "
            f"that is none of {', '.join(BUILT_IN)}."
        )
    description = str(
        facts.get("description") or one_line(body.lstrip("# ").partition("\n")[0], 200)
    )
    return {"name": name, "title": name, "description": description, "body": body, "type": "skill"}
