"""`mori update` and `mori skill`."""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from mori_client.config import load_config
from mori_client.install import skills
from mori_client.install.bundle import install_copy
from mori_client.install.wiring import Wiring
from mori_client.transport import Server
from mori_common import VERSION
from mori_common.command_line import Commands, Options, add_command, add_group, show
from mori_common.errors import ClientError
from mori_common.harnesses import get_harness
from mori_common.home import machine_id, machine_name, write_atomically, write_state
from mori_common.skills import is_team_name, read_skill
from mori_common.text import count


def register(commands: Commands) -> None:
    parser = add_command(commands, "update", update)
    parser.add_argument(
        "--force", action="store_true", help="overwrite skills that were edited here"
    )
    actions = add_group(commands, "skill", "List and propose team skills")
    add_command(actions, "list", list_skills, data=True)
    parser = add_command(actions, "push", push, data=True)
    parser.add_argument("file", type=Path, metavar="FILE", help="NAME.md, or NAME/SKILL.md")


def list_skills(options: Options) -> None:
    """List the team's approved skills."""
    answer = Server.configured().get("/api/skills")
    lines = [f"{s['name']}, version {s['version']}: {s['description']}" for s in answer["skills"]]
    show(options, answer, "\n".join(lines) or "None yet. Propose one with `mori skill push FILE`.")


def push(options: Options) -> None:
    """Propose a skill, or a new version of one, for every device."""
    memory = {**read_skill(options.file), "tier": "canonical", "scope": "global"}
    answer = Server.configured().post("/api/memories", memory)
    show(options, answer, answer["detail"])


def update(options: Options) -> int:
    """Install the team's approved skills in each wired agent, and update the client file. A skill
    that was edited here is kept, and named."""
    server = Server.configured()
    if _replace_client_file(server):
        print("The client file is now the server's.", flush=True)
        return subprocess.run([sys.executable, *sys.argv], check=False).returncode
    wirings = [Wiring(get_harness(name)) for name in load_config().get("installed", [])]
    if not wirings:
        raise ClientError("No agent is wired on this machine. Run `mori install` first.")
    install_copy()
    approved = [s for s in server.get("/api/skills")["skills"] if is_team_name(s["name"])]
    texts = {s["name"]: f"{s['description'] or s['title']}\n\n{s['body']}\n" for s in approved}
    write_state(texts, skills.TEAM_SKILLS)
    files = skills.skill_files(wirings)
    kept = skills.write_skill_files(files, force=options.force)
    skills.remove_skill_files(still_wanted=set(files))
    device = {"machine": machine_id(), "name": machine_name(), "client_version": VERSION}
    edited = {path.parent.name if path.name == "SKILL.md" else path.stem for path in kept}
    versions = {skill["name"]: skill["version"] for skill in approved}
    server.post("/api/devices", {**device, "skills": versions, "edited": sorted(edited)})
    print(f"{count(len(approved), 'team skill')}, in {count(len(wirings), 'agent')}.")
    for path in kept:
        print(f"Kept {path}, which was edited here. To replace it: mori update --force")
    if (theirs := server.get("/api/whoami")["version"]) != VERSION:
        print(f"The server runs {theirs} and this is {VERSION}. Upgrade it as you installed it.")
    return 0


def _replace_client_file(server: Server) -> bool:
    """Updates the zipapp, if running from one. A full install is upgraded by its installer."""
    own = Path(os.path.realpath(sys.argv[0]))
    if not zipfile.is_zipfile(own) or not Path(__file__).resolve().is_relative_to(own):
        return False
    latest = server.send("GET", "/mori.pyz", None)
    if latest == own.read_bytes():
        return False
    if not zipfile.is_zipfile(io.BytesIO(latest)):
        raise ClientError(f"{server.url} did not send a client file.")
    write_atomically(str(own), latest, mode=0o755, durable=True)
    return True
