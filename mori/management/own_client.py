"""The client on the embedded server's own machine, which needs no `mori connect`."""

import re
from contextlib import suppress

from mori_client.config import credentials, load_config, update_config
from mori_common.command_line import own_command
from mori_common.errors import ClientError
from mori_common.home import machine_name, read_state


def connect_this_machine(url: str) -> str:
    """Gives this machine's client a key, unless it belongs to another server."""
    from governance.access import keys, people
    from governance.models import ApiKey
    from mori_client.install.bundle import install_copy
    from mori_core.actors import Actor, Role

    config = load_config()
    is_ours = ApiKey.objects.filter(
        digest__in=keys.digests(keys.sha256(config.get("key", "")))
    ).exists()
    if config.get("key") and not is_ours and config.get("server") != url:
        return f"This machine's agents stay connected to {config.get('server')}."
    if not is_ours:
        name = re.sub(r"[^\w.-]", "-", machine_name())[:60] or "this-machine"
        while ApiKey.objects.filter(name=name, revoked_at=None).exists():
            name += "_"
        owner = people.first_admin()
        update_config(
            key=keys.create_key(actor=Actor.console(), name=name, role=Role.WRITE, owner=owner)[1]
        )
    update_config(server=url)
    if config.get("installed"):
        install_copy()  # An upgrade reaches the hooks too.
        return f"Check your agents:  {own_command()} doctor"
    return f"Next, in another terminal:  {own_command()} install"


def reconnect_this_machine() -> None:
    """For `mori install` after `mori uninstall`, which has removed the key."""
    with suppress(ClientError):  # The command goes on to say that it is not connected.
        url = read_state("server.json").get("url")
        if url and credentials() == (url, ""):
            from mori_core.commands import start_django

            start_django()
            connect_this_machine(url)
