"""What the commands that run a server share."""

import errno
import os
import signal
import socket
import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from importlib import import_module
from typing import NoReturn

from mori import ram_tuning
from mori.config import read_settings
from mori_client.processes import try_lock
from mori_common.command_line import Options
from mori_common.errors import ClientError
from mori_common.home import home_path, read_state, write_state


def require_team_settings() -> None:
    values = read_settings()
    if missing := [name for name in ("MORI_DATABASE_URL", "MORI_REDIS_URL") if not values[name]]:
        raise ClientError(
            f"Team mode needs {' and '.join(missing)}. On one machine, use `mori up`."
        )


def claim(options: Options) -> tuple[socket.socket, str]:
    if try_lock("server.lock") is None:  # Held until this process ends.
        where = read_state("server.json").get("url", "an unknown address")
        raise ClientError(f"Mori is already running from {home_path()}, at {where}.")
    listener, url = listen(options)
    write_state({"url": url}, "server.json")
    return listener, url


def listen(options: Options) -> tuple[socket.socket, str]:
    if options.host:
        os.environ["MORI_HOST"] = options.host
    values = read_settings()
    ram_tuning.prepare(uses_postgres=bool(values["MORI_DATABASE_URL"]))
    host, port = values["MORI_HOST"], values["MORI_PORT"] if options.port is None else options.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1_024)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ClientError(
                f"Port {port} is already in use. Choose another with --port."
            ) from error
        raise ClientError(f"Cannot listen on {host}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)  # noqa: S104
    return listener, f"http://{f'[{local}]' if ':' in local else local}:{listener.getsockname()[1]}"


def serve(listener: socket.socket, url: str, advice: list[str], *, embedded: bool) -> NoReturn:
    import uvicorn
    from django.conf import settings

    from governance.access import people, team_remotes
    from governance.access.provisioning import provision_from_environment
    from governance.curation.standards import load_standards
    from memories.search.embeddings import embedder
    from mori.asgi import application
    from mori.checks import check_settings
    from mori.workers import beat, workers
    from mori_core.actors import Actor
    from mori_core.jobs.child_process import allow_child_processes

    allow_child_processes()
    public = settings.MORI_INSTANCE_URL or url
    lines = [f"Mori is running at {public}"]
    if not people.has_admin():
        link = people.invite(actor=Actor.console(), user=people.first_admin(), makes_admin=True)
        lines.append(f"Create the admin account (this link works once):  {public}{link}")
    provision_from_environment()
    lines += filter(None, [team_remotes.note_on_sharing()])
    if settings.MORI_STANDARDS_DIR:
        lines.append(load_standards(Actor.console()))
    for problem in check_settings():
        print(f"Warning: {problem.msg} {problem.hint}", file=sys.stderr)
    config = uvicorn.Config(
        application,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        proxy_headers=bool(settings.MORI_TRUSTED_PROXIES),
        forwarded_allow_ips=settings.MORI_TRUSTED_PROXIES,
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)  # Uvicorn raises the signal again as it ends.
    with ExitStack() as stack:
        if embedded:
            stack.enter_context(workers())
            stack.enter_context(beat())
        embedder.is_ready()
        import_module(settings.ROOT_URLCONF)  # Or the first request would wait for it.
        ram_tuning.keep_trimming()
        print("\n  ".join([*lines, *advice, "Ctrl-C stops it."]), flush=True)
        server.run([listener])
    print("Mori has stopped.", flush=True)
    # A thread that is waiting on a model would hold up a normal exit, and its work is safe to lose.
    os._exit(0 if server.started else 1)


def add_address(parser: ArgumentParser, port: int = 8968) -> None:
    parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help=f"default: {port}")
