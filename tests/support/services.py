"""Real servers, each started on a free port and stopped by its process id."""

import atexit
import glob
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from functools import cache
from pathlib import Path

import psycopg
import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("MORI_TEST_TOOLS") or Path.home() / ".cache" / "mori-ci")
MODEL_CACHE = TOOLS / "models"
ON_POSTGRES = os.environ.get("MORI_TEST_DATABASE") == "postgres"


def program(name, *folders):
    """Its path; or the test is skipped."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return found or pytest.skip(f"{name} is not installed; .ci/install installs it")


class NoOutsideData(pytest.skip.Exception):
    """CI allows this skip."""


class NoKey(pytest.skip.Exception):
    """And this one, of a test that spends someone's money."""


def outside_data(*parts):
    """Recordings and public data sets, which are kept beside the repository."""
    root = Path(os.environ.get("MORI_TEST_DATA") or ROOT.parent / "shared")
    if not root.exists():
        raise NoOutsideData(f"It needs outside data, and {root} is absent; see MORI_TEST_DATA")
    path = root.joinpath(*parts)
    return path if path.exists() else pytest.skip(f"{path} is absent; see MORI_TEST_DATA")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=30):
    """The first true value that `check` returns."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"Still false after {seconds} seconds."
        time.sleep(0.05)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Service:
    stop_signal = signal.SIGTERM
    user = None

    def __init__(self):
        self.port, self.process = free_port(), None
        self.folder = Path(tempfile.mkdtemp(prefix="mori-service-"))

    def is_ready(self):
        return is_listening(self.port)

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command(), cwd=self.folder, user=self.user, **quiet)
        eventually(self.is_ready, 60)
        return self

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(30)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Postgres(Service):
    stop_signal = signal.SIGQUIT  # As abrupt as a crash.
    user = "nobody" if os.getuid() == 0 else None  # Postgres refuses to run as root.

    def __init__(self, *, durable=False):
        initdb = program("initdb", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True))
        super().__init__()
        self.programs, self.durable = Path(initdb).parent, durable
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["-D", "data", "-U", "mori", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8"]
        subprocess.run(
            [initdb, *options, "--no-sync"],
            cwd=self.folder,
            user=self.user,
            check=True,
            capture_output=True,
        )

    def command(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-N", "200"]
        return [self.programs / "postgres", *options, *([] if self.durable else ["-F"])]

    def url(self, name="postgres"):
        return f"postgres://mori@127.0.0.1:{self.port}/{name}"

    def is_ready(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self, copy_of="template1"):
        name = f"mori_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return self.url(name)


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        return [program("redis-server"), *options]


class Nats(Service):
    @property
    def url(self):
        return f"nats://127.0.0.1:{self.port}"

    def command(self):
        options = ["-a", "127.0.0.1", "-p", str(self.port), "-js", "-sd", self.folder]
        return [program("nats-server", "/usr/sbin"), *options]


class SignOn(Service):
    """node-oidc-provider. It sends most claims only when asked for user info, as the spec says."""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def command(self):
        library = TOOLS / "npm" / "oidc" / "node_modules" / "oidc-provider" / "lib" / "index.js"
        if not library.exists():
            pytest.skip("oidc-provider is absent; .ci/install adds it")
        node, script = program("node", TOOLS / "node" / "bin"), Path(__file__).with_name("oidc.mjs")
        return [node, script, library, str(self.port), "http://testserver/login/sso/done"]


@cache
def shared_postgres():
    postgres = Postgres().start()
    atexit.register(postgres.__exit__)
    return postgres


class Bouncer(Service):
    """PgBouncer in transaction mode, with Debian's defaults, handing connections round in turn."""

    user = Postgres.user

    def __init__(self, postgres):
        super().__init__()
        self.postgres = postgres
        self.folder.chmod(0o755)

    def command(self):
        (self.folder / "users").write_text('"mori" ""\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users\npool_mode = transaction\n"
            "server_round_robin = 1\nserver_reset_query_always = 1\ndefault_pool_size = 4\n"
        )
        for file in self.folder.iterdir():
            file.chmod(0o644)  # Whatever umask a command, run in this process, has left.
        return [program("pgbouncer", "/usr/sbin"), "pgbouncer.ini"]

    def new_database(self):
        return self.postgres.new_database().replace(str(self.postgres.port), str(self.port), 1)
