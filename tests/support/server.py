"""Mori as its users run it: real processes, spoken to over HTTP."""

import hashlib
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing
from functools import cache
from pathlib import Path

import psycopg
import requests
from filelock import FileLock

from tests.support import forking, services
from tests.support.forking import Forked, run_forked
from tests.support.services import eventually

MORI = str(Path(sys.executable).with_name("mori"))
SHOP = "github.com/acme/shop"
PASSWORD = "a long pass phrase"
_FOR_DOWNLOADS = ("HF_", "SSL_", "REQUESTS_", "CURL_", "HTTPS_PROXY", "https_proxy")


def event(text="hello", kind="prompt", session="s1", project=SHOP, **more):
    identity = {"id": uuid.uuid4().hex, "session_id": session, "project": project}
    return {**identity, "kind": kind, "text": text, **more}


class Http:
    def __init__(self, url, key):
        self.url, self.key, self.session = url, key, requests.Session()
        self.session.trust_env = False
        self.session.headers["X-Api-Key"] = key

    def send(self, method, path, **options):
        return self.session.request(method, self.url + path, **{"timeout": 120, **options})

    def get(self, path, **query):
        return self._read(self.send("GET", path, params=query))

    def post(self, path, body=None, **query):
        return self._read(self.send("POST", path, json=body or {}, params=query))

    def capture(self, *events):
        return self.post("/api/events/batch", {"events": events})

    def _read(self, response):
        assert response.ok, response.text
        return response.json()


class Mori:
    """Its store is empty, and migrated already unless `is_new` or it runs another program."""

    def __init__(self, home, *, program=(MORI,), is_new=False, **settings):
        self.home, self.program, self.url, self.processes = Path(home), program, "", []
        self.home.mkdir(parents=True, exist_ok=True)
        self.port, self.keys = services.free_port(), {}
        self.environment = {
            **{name: v for name, v in os.environ.items() if name.startswith(_FOR_DOWNLOADS)},
            "PATH": os.defpath,
            "HOME": str(self.home),
            "MORI_HOME": str(self.home / ".mori"),
            "MORI_EMBEDDINGS": "false",
            "MORI_TEAM_REMOTES": "*",
            "MORI_MODEL_CACHE": str(services.MODEL_CACHE),
            **{f"MORI_{name}": str(value) for name, value in settings.items()},
        }
        is_new |= program != (MORI,)
        if services.ON_POSTGRES and "DATABASE_URL" not in settings:
            url = services.shared_postgres().new_database() if is_new else migrated_database()
            self.environment["MORI_DATABASE_URL"] = url
        elif not (is_new or settings.get("DATABASE_URL") or (self.home / ".mori").exists()):
            (self.home / ".mori").mkdir(mode=0o700)
            shutil.copy(migrated_file(), self.home / ".mori")

    def copy(self, home):
        """Another Mori, on a copy of this one's store. This one must not be running."""
        url = self.environment.get("MORI_DATABASE_URL")
        settings = {"DATABASE_URL": services.shared_postgres().new_database(url)} if url else {}
        twin = Mori(shutil.copytree(self.home, home), **settings)
        twin.keys = dict(self.keys)
        return twin

    def spawn(self, *arguments):
        """Starts a long-running command, and waits until it says that it is running."""
        log = self.home / f"{arguments[0]}-{len(self.processes)}.log"
        command = list(map(str, (*self.program, *arguments)))
        with log.open("w") as output:
            if _may_fork(command):
                process = Forked(command, self.environment, self.home, [os.devnull, log, log])
            else:
                place = {"env": self.environment, "cwd": self.home}
                process = subprocess.Popen(command, stdout=output, stderr=output, **place)
        process.log = log
        self.processes.append(process)
        try:
            eventually(lambda: "is running" in log.read_text() or process.poll() is not None, 90)
        except AssertionError:
            process.kill()
            raise
        assert process.poll() is None, log.read_text()
        return process

    def start(self, command="up"):
        self.process = self.spawn(command, "--port", self.port)
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def stop(self):
        for process in self.processes:
            process.send_signal(signal.SIGTERM)
        for process in self.processes:
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return "".join(process.log.read_text() for process in self.processes)

    @property
    def setup_link(self):
        return re.findall(r"http\S+/setup/\S+", self.log)[-1]

    def run(self, *arguments, status=0, **options):
        return run([*self.program, *arguments], self.environment, self.home, status, **options)

    def sql(self, statement):
        url = self.environment.get("MORI_DATABASE_URL")
        store = psycopg.connect(url) if url else sqlite3.connect(self.home / ".mori/mori.sqlite3")
        with closing(store), store:
            cursor = store.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def key(self, name, role="write", *more):
        arguments = name, "--role", role, *more
        if arguments not in self.keys:
            self.keys[arguments] = self.run("key", "create", *arguments).stdout.strip()
        return self.keys[arguments]

    def client(self, name, role="write", *more):
        return Http(self.url, self.key(name, role, *more))


@cache
def migrated_file():
    """An empty SQLite store, kept until the migrations change, since making it takes 5 seconds."""
    sources = [services.ROOT / "requirements.txt", *sorted(services.ROOT.glob("*/migrations/*.py"))]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    kept = services.ROOT / ".pytest_cache" / f"empty-{digest}.sqlite3"
    kept.parent.mkdir(exist_ok=True)
    with FileLock(kept.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=kept.parent) as home:
        if not kept.exists():
            blank = Mori(home, is_new=True, DATABASE_URL="")
            blank.run("key", "list")
            blank.sql("SELECT 1 FROM auth_user")  # The last connection moves the log into the file.
            Path(home, ".mori", "mori.sqlite3").rename(kept)
    return kept


@cache
def _postgres_template():
    url = services.shared_postgres().new_database()
    with tempfile.TemporaryDirectory() as home:
        Mori(home, DATABASE_URL=url).run("key", "list")
    return url


def migrated_database():
    """The URL of a new Postgres database that has Mori's tables."""
    return services.shared_postgres().new_database(_postgres_template())


def _may_fork(command):
    return forking.is_on and command[0] == MORI and command[1:2] != ["hook"]


def run(command, environment, folder, status=0, **options):
    options, command = {"input": "", "timeout": 180, **options}, list(map(str, command))
    if _may_fork(command) and len(options) == 2:
        result = run_forked(command, environment, folder, **options)
    else:
        place = {"env": environment, "cwd": folder}
        result = subprocess.run(command, capture_output=True, text=True, **place, **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert status in (None, result.returncode), result.stdout + result.stderr
    return result
