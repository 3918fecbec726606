from collections.abc import Iterator
from pathlib import Path

from governance.curation.standards import read_standard
from governance.gate.packs.files import FORMAT, TEXT_FIELDS, check_pack
from memories.canon.content import Content
from mori_common.playbooks.parsing import playbook_memory
from mori_common.skills import read_skill
from mori_common.types import Json


def build_pack(folder: Path, name: str, version: str) -> Json:
    items = [
        {**{field: item.get(field) for field in TEXT_FIELDS}, "tags": item.get("tags", [])}
        | ({"guards": item["guards"]} if item.get("guards") else {})
        for item in _items(folder)
    ]
    return check_pack({"mori_pack": FORMAT, "name": name, "version": version, "items": items})


def _items(folder: Path) -> Iterator[Content | dict[str, str]]:
    for path in sorted(folder.rglob("*")):
        kind, *rest = path.relative_to(folder).parts
        match kind.lower(), path.suffix.lower():
            case "standards", ".md":
                yield read_standard(Path(*rest), path.read_bytes())
            case "playbooks", ".toml":
                yield playbook_memory(path)
            case "skills", ".md" if len(rest) == 1 or path.stem.lower() == "skill":
                yield read_skill(path)
