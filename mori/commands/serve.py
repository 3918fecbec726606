"""Running the server: whole, or as the parts of a team's."""

import errno
import os
import re
import signal
import socket
import sys
from contextlib import ExitStack
from typing import NoReturn

from mori.commands import explained, on_the_store, start_django
from mori.config import read_settings
from mori_client.commands.common import Commands, Options, add_command, own_command
from mori_client.common.errors import ClientError
from mori_client.common.home import home_path, machine_name, read_state, write_state
from mori_client.config import load_config, update_config
from mori_client.processes import try_lock


def register(commands: Commands) -> None:
    for name, run in (("up", up), ("web", web), ("demo", demo)):
        parser = add_command(commands, name, run)
        parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
        parser.add_argument("--port", type=int, help=f"default: {8969 if name == 'demo' else 8968}")
    parser = add_command(commands, "worker", worker)
    parser.add_argument("--concurrency", type=int, default=4, help="tasks at once (default: 4)")
    add_command(commands, "beat", beat)


@explained
def up(options: Options) -> None:
    """Run the whole server in one process. It needs no Postgres, Redis or model key, and keeps
    everything under MORI_HOME."""
    listener, url = _claim(options)
    start_django()
    _serve(listener, url, [_connect_this_machine(url)], embedded=True)


@explained
def demo(options: Options) -> None:
    """Run a server filled with labelled sample data, in a folder of its own."""
    home, models = (
        home_path("demo"),
        str(read_settings()["MORI_MODEL_CACHE"] or home_path("models")),
    )
    for name in [name for name in os.environ if name.startswith("MORI_") or name == "DATABASE_URL"]:
        if name != "MORI_EMBEDDINGS":
            del os.environ[name]  # Sample data must never reach a real store or provider.
    os.environ.update(MORI_HOME=home, MORI_MODEL_CACHE=models, MORI_PORT="8969")
    listener, url = _claim(options)
    start_django()

    from mori.demo import fill_with_samples

    fill_with_samples()
    _serve(listener, url, [f"This is sample data. To remove it, delete {home}"], embedded=True)


@explained
def web(options: Options) -> None:
    """Run a web process of a team's server, on Postgres and Redis. Run any number."""
    _require_team_settings()
    listener, url = _listen(options)
    start_django()
    advice = f"Dreams need `{own_command()} worker` and one `{own_command()} beat` too."
    _serve(listener, url, [advice], embedded=False)


@on_the_store
def worker(options: Options) -> None:
    """Run a worker of a team's server. Run any number."""
    _require_team_settings()

    from mori.celery import app

    quiet = ["--without-heartbeat", "--without-mingle", "--without-gossip", "--loglevel=WARNING"]
    print("Mori's worker is running.", flush=True)
    app.start(
        ["--quiet", "worker", "--pool=threads", f"--concurrency={options.concurrency}", *quiet]
    )


@on_the_store
def beat(options: Options) -> None:
    """Run the scheduler of a team's server. Run one."""
    _require_team_settings()

    from mori.celery import app

    print("Mori's scheduler is running.", flush=True)
    app.start(["--quiet", "beat", "--loglevel=WARNING", "--max-interval=5"])


def _require_team_settings() -> None:
    values = read_settings()
    if missing := [name for name in ("MORI_DATABASE_URL", "MORI_REDIS_URL") if not values[name]]:
        raise ClientError(
            f"Team mode needs {' and '.join(missing)}. On one machine, use `mori up`."
        )


def _claim(options: Options) -> tuple[socket.socket, str]:
    if try_lock("server.lock") is None:  # Held until this process ends.
        where = read_state("server.json").get("url", "an unknown address")
        raise ClientError(f"Mori is already running from {home_path()}, at {where}.")
    listener, url = _listen(options)
    write_state({"url": url}, "server.json")
    return listener, url


def _listen(options: Options) -> tuple[socket.socket, str]:
    if options.host:
        os.environ["MORI_HOST"] = options.host
    values = read_settings()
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


def _connect_this_machine(url: str) -> str:
    """Gives this machine's client a key, unless it belongs to another server."""
    from governance import keys, people
    from governance.models import ApiKey
    from memories.actors import Actor, Role
    from mori_client.install.bundle import install_copy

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


def _serve(listener: socket.socket, url: str, advice: list[str], *, embedded: bool) -> NoReturn:
    import uvicorn
    from django.conf import settings

    from governance import people
    from governance.provisioning import provision_from_environment
    from governance.standards import load_standards
    from memories.actors import Actor
    from memories.search.embeddings import embedder
    from mori.asgi import application
    from mori.checks import check_settings
    from mori.embedded import background_work

    public = settings.MORI_INSTANCE_URL or url
    lines = [f"Mori is running at {public}"]
    if not people.has_admin():
        link = people.invite(actor=Actor.console(), user=people.first_admin(), makes_admin=True)
        lines.append(f"Create the admin account (this link works once):  {public}{link}")
    provision_from_environment()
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
            stack.enter_context(background_work())
        embedder.is_ready()
        print("\n  ".join([*lines, *advice, "Ctrl-C stops it."]), flush=True)
        server.run([listener])
    print("Mori has stopped.", flush=True)
    # A thread that is waiting on a model would hold up a normal exit, and its work is safe to lose.
    os._exit(0 if server.started else 1)
