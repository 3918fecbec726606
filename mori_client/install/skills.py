"""Skills, in each harness's own form. A file that a person wrote or edited is left alone."""

import hashlib
import json
from itertools import product
from pathlib import Path

from mori_client.install.bundle import asset
from mori_client.install.wiring import Wiring
from mori_common.home import read_state, write_atomically, write_state
from mori_common.skills import BUILT_IN

TEAM_SKILLS = "team-skills.json"


def built_in_skills() -> dict[str, str]:
    """By name. A skill's first paragraph is its description."""
    return {name: asset("skills", f"{name}.md").read_text("utf-8") for name in BUILT_IN}


def skill_document(name: str, text: str) -> str:
    description, _, body = text.partition("\n\n")
    return f"---\nname: {name}\ndescription: {json.dumps(description)}\n---\n\n{body}"


def skill_files(wirings: list[Wiring]) -> dict[Path, str]:
    """The content of every team and built-in skill file that these agents should have."""
    skills, found = {**read_state(TEAM_SKILLS), **built_in_skills()}, {}
    for wiring, (name, text) in product(wirings, skills.items()):
        harness, folder = wiring.harness, wiring.folder
        if not harness.skills_folder:
            continue
        root = folder / Path(harness.skills_folder).expanduser()
        found[root / name / "SKILL.md"] = skill_document(name, text)
        summary, _, body = text.partition("\n\n")
        description = json.dumps(summary, ensure_ascii=False)
        if harness.commands_format == "gemini":
            prompt = json.dumps(body + "\nRequest: {{args}}", ensure_ascii=False)
            content = f"description = {description}\nprompt = {prompt}\n"
            found[folder / "commands" / f"{name}.toml"] = content
        elif harness.commands_format:
            request = "{{args}}" if harness.commands_format == "qwen" else "$ARGUMENTS"
            content = f"---\ndescription: {description}\n---\n\n{body}\nRequest: {request}\n"
            found[folder / "commands" / f"{name}.md"] = content
    return found


def _digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def write_skill_files(wanted: dict[Path, str], *, force: bool = False) -> list[Path]:
    """Returns the files that were left alone, because a person wrote or edited them."""
    written, kept = read_state("skill-files.json"), []
    for path, text in wanted.items():
        digest = _digest(text.encode())
        present = _digest(path.read_bytes()) if path.exists() else None
        if present not in (None, digest, written.get(str(path))) and not force:
            kept.append(path)
            continue
        if present != digest:
            write_atomically(str(path), text.encode(), mode=0o644)
        written[str(path)] = digest
    write_state(written, "skill-files.json")
    return kept


def remove_skill_files(*, still_wanted: set[Path]) -> None:
    written = read_state("skill-files.json")
    for path in [Path(name) for name in written if Path(name) not in still_wanted]:
        digest = written.pop(str(path))
        if path.exists() and _digest(path.read_bytes()) == digest:
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
    write_state(written, "skill-files.json")
