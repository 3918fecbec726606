"""`mori pack`."""

import json
from argparse import ArgumentParser
from pathlib import Path
from urllib.parse import urlencode

from mori_common.command_line import Options, add_actions, add_command
from mori_common.errors import ClientError
from mori_common.home import write_atomically
from mori_common.text import count
from mori_common.types import Json
from mori_core.commands import MoriCommand, explained, on_the_store, start_django


def _write(path: Path, pack: Json) -> None:
    write_atomically(str(path.absolute()), json.dumps(pack, indent=2).encode() + b"\n", mode=0o644)


def keygen(options: Options) -> None:
    """Make a signing key, and print its public half."""
    from governance.gate.packs.files import new_key

    if options.file.exists():
        raise ClientError(f"{options.file} exists, and a key is never overwritten.")
    private, public = new_key()
    write_atomically(str(options.file.absolute()), private, durable=True)
    print(public)


@explained
def build(options: Options) -> None:
    """Gather a folder's standards, playbooks and skills into one file."""
    start_django(open_the_store=False)
    from governance.gate.packs.building import build_pack

    if not options.folder.is_dir():
        raise ClientError(f"{options.folder} is not a folder.")
    name = options.name or options.folder.resolve().name.lower()
    pack = build_pack(options.folder, name, options.version)
    _write(path := options.output or Path(f"{name}-{options.version}.json"), pack)
    print(f"Wrote {path}, with {count(len(pack['items']), 'item')}. Sign it next.")


def sign(options: Options) -> None:
    """Sign a pack, in place."""
    from governance.gate.packs.files import read_pack, signed

    pack = signed(read_pack(options.file), options.key.read_bytes())
    _write(options.file, pack)
    print(f"Signed with {pack['public_key']}")


@explained
def verify(options: Options) -> None:
    """Check that a pack is as its signer left it, and that the signer is trusted."""
    from governance.gate.packs.files import read_pack, signer_of

    pack = read_pack(options.file)
    signer = signer_of(pack)
    if not options.key:
        start_django()
        from governance.gate.packs.installing import publisher_of

        signer = publisher_of(pack).name
    elif signer != options.key.lower():
        raise ClientError(f"The pack was signed with another key: {signer}")
    print(f"{pack['name']} {pack['version']} is intact, and signed by {signer}.")


@on_the_store
def trust(options: Options) -> None:
    """Trust a publisher's packs. Get their key from them, not from the pack."""
    from governance.gate.packs.installing import save_publisher
    from mori_core.actors import Actor

    save_publisher(actor=Actor.console(), name=options.name, public_key=options.key)
    print(f"{options.name} is trusted.")


@on_the_store
def install(options: Options) -> None:
    """Send a pack to the review desk, as one group. An upgrade proposes only what has changed."""
    from governance.gate.packs.files import read_pack
    from governance.gate.packs.installing import install_pack
    from memories.projects.lookups import get_project
    from mori_core.actors import Actor

    actor = Actor.console()
    project = get_project(actor, options.project) if options.project else None
    group, size = install_pack(actor=actor, pack=read_pack(options.file), project=project)
    where = f", at /review?{urlencode({'pack': group})}" if size else ""
    print(f"{count(size, 'proposal')} to review{where}")


class Command(MoriCommand):
    help = "Move standards, playbooks and skills between teams."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = add_actions(parser)
        making = add_command(actions, "keygen", keygen)
        making.add_argument("file", type=Path, metavar="FILE", help="where the private key goes")
        building = add_command(actions, "build", build)
        building.add_argument(
            "folder", type=Path, metavar="DIR", help="with standards/, playbooks/, skills/"
        )
        building.add_argument("--name", help="default: the folder's")
        building.add_argument("--version", required=True, help="such as 1.2.0")
        building.add_argument("--output", "-o", type=Path, help="default: NAME-VERSION.json")
        parsers = {run: add_command(actions, run.__name__, run) for run in (sign, verify, install)}
        for each in parsers.values():
            each.add_argument("file", type=Path, metavar="PACK", help="the pack's file")
        parsers[sign].add_argument("--key", type=Path, required=True, help="the private key's file")
        parsers[verify].add_argument(
            "--key", help="a public key (default: the trusted publishers')"
        )
        parsers[install].add_argument("--project", "-p", help="default: every project")
        trusting = add_command(actions, "trust", trust)
        trusting.add_argument("name", metavar="NAME", help="what to call the publisher")
        trusting.add_argument("key", metavar="KEY", help="their public key")
