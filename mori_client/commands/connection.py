"""Commands about the link between this machine and its server."""

import getpass
import os
import sys
import time
from contextlib import suppress

from mori_client.commands.mcp.bridge import Bridge
from mori_client.config import destination, is_same_server, load_config, update_config
from mori_client.copies import forget_server
from mori_client.hooks.entry import run_hook
from mori_client.hooks.spool import backlog, files, holding
from mori_client.hooks.spool.drainer import drain, flush
from mori_client.hooks.spool.sending import recall_backlog
from mori_client.transport import Server, ServerError
from mori_common.command_line import Commands, Options, add_command, own_command
from mori_common.errors import ClientError
from mori_common.home import fingerprint, read_state
from mori_common.text import count

_FLUSH_PATIENCE_SECONDS = 60


def register(commands: Commands) -> None:
    parser = add_command(commands, "connect", connect)
    parser.add_argument("url", metavar="URL", help="the server, such as https://mori.example.com")
    parser.add_argument("--key", help="the key; other users can see a command line, so prefer not")
    parser.add_argument(
        "--bring-spool",
        action="store_true",
        help="send it the events that were captured for an earlier server",
    )
    parser = add_command(commands, "flush", flush_spool)
    parser.add_argument("--retry", action="store_true", help="also try those that were set aside")
    add_command(commands, "drain", drain_spool)
    add_command(commands, "mcp", serve_mcp)
    parser = add_command(commands, "hook", hook)
    parser.add_argument("harness", metavar="HARNESS", help="such as claude-code")
    parser.add_argument("event", metavar="EVENT", help="the harness's own name for the event")


def connect(options: Options) -> None:
    """Store a server and a key for this machine. The key is read from MORI_CLIENT_KEY, a hidden
    prompt or standard input, and is checked first."""
    key = options.key or os.environ.get("MORI_CLIENT_KEY")
    key = (
        key or (getpass.getpass("Key: ") if sys.stdin.isatty() else sys.stdin.readline())
    ).strip()
    if not key:
        raise ClientError("No key was given. Type it at the prompt, or set MORI_CLIENT_KEY.")
    url = options.url.strip().rstrip("/")
    caller = Server(url, key, timeout=10).get("/api/whoami")
    before, new = load_config(), destination(url, key)
    old = destination(before.get("server", "").strip().rstrip("/"), before.get("key", "").strip())
    store, old_store = fingerprint(str(caller["store"])), before.get("store")
    if not is_same_server(old, new):
        backlog.leave_server(old)
        forget_server()
    elif old_store not in (None, store):  # A different store at the same address.
        backlog.leave_server(str(old_store), ignore_recorded_server=True)
        forget_server()
    update_config(server=url, key=key, store=store)
    backlog.unpark(f"{new}-{store}")
    if options.bring_spool:
        backlog.redirect_parked()
    print(f"Connected to {url} as {caller['user']}, with the {caller['role']} key {caller['key']}.")
    if parked := backlog.parked():
        events = count(len(parked), "event")
        print(f"Kept for an earlier server: {events}. To send them here, add --bring-spool.")
    if caller["role"] == "write":
        print(f"Next: {own_command()} install")
    else:
        print("Agents need a write key, so `mori install` will not use this one.")


def flush_spool(options: Options) -> None:
    """Send the spool now. Exits 0 once it is empty."""
    if options.retry:
        backlog.retry()
    with suppress(ServerError):  # With nothing to send, it need not be connected.
        recall_backlog(Server.configured())
    waiting, deadline = files.events_in(files.waiting()), time.monotonic() + _FLUSH_PATIENCE_SECONDS
    while files.waiting():
        try:
            flush(Server.configured())
        except ServerError as error:
            if error.status != 429 or time.monotonic() + error.retry_after > deadline:
                left = count(files.events_in(files.waiting()), "event")
                raise ClientError(f"{error} {left} kept to send later.") from error
            time.sleep(max(error.retry_after, 1))
    print(f"The spool is empty; it held {count(waiting, 'event')}.")
    if held := sum(map(len, holding.held().values())):
        print(f"Held here: {count(held, 'event')}. Run `mori doctor` in their repository.")
    if aside := backlog.set_aside():
        cause = read_state("status.json").get("rejection", "A file is damaged.")
        print(f"Set aside, to try again later: {count(files.events_in(aside), 'event')}. {cause}")


def drain_spool(options: Options) -> None:
    """Send the spool until idle. Hooks start this themselves."""
    drain()


def serve_mcp(options: Options) -> None:
    """Serve Mori's MCP tools over stdio, for this folder's project. Agents start this."""
    Bridge().run()


def hook(options: Options) -> int:
    """Handle one of an agent's events, read from standard input. Always exits 0."""
    return run_hook([options.harness, options.event])
