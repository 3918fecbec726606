"""Team mode as it is hosted: behind a pooler, with Redis over TLS, on a disk that is root's."""

import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import trustme

from tests.support.server import SHOP, Mori, event, run
from tests.support.services import ROOT, Bouncer, Redis, eventually, program, shared_postgres

pytestmark = pytest.mark.no_database
SAID = "We are going with Redis streams on zanzibar7431 because jobs must be replayable."


@pytest.mark.heavy
def test_a_team_runs_through_pgbouncer_in_transaction_mode(tmp_path, cleanup):
    bouncer, redis = map(cleanup.enter_context, (Bouncer(shared_postgres()), Redis()))
    team = {"DATABASE_URL": bouncer.new_database(), "REDIS_URL": redis.url}
    web, other = Mori(tmp_path / "web", **team), Mori(tmp_path / "other", **team)
    cleanup.callback(web.stop)
    cleanup.callback(other.stop)
    with ThreadPoolExecutor() as pool:  # As many want to migrate as the pool has connections.
        commands = [pool.submit(other.run, "key", "list") for _ in range(2)]
        for started in [
            pool.submit(web.start, "web"),
            pool.submit(other.spawn, "worker"),
            *commands,
        ]:
            started.result()
    alice, reviewer = web.client("alice"), web.client("rita", "dreamer")
    alice.capture(event(SAID), event("", "session_end"))
    alice.post("/api/dream/run")
    [card] = eventually(lambda: reviewer.get("/api/pending/json")["items"])
    reviewer.post(f"/api/memories/{card['name']}/approve", {"write_id": card["id"]})
    assert "Redis streams" in alice.get("/api/brief", project=SHOP)["text"]
    assert alice.get("/api/search", q="replayable", project=SHOP)["results"]
    assert web.sql("SELECT 1 FROM pg_db_role_setting WHERE 'jit=off' = ANY(setconfig)")
    web.run("purge", "--yes", "zanzibar7431")
    web.run("audit", "verify")
    web.run("backup", "backup.gz")

    other.stop()
    assert f"process {web.process.pid} on" in web.run("restore", "backup.gz", "-y", status=1).stderr
    web.stop()
    web.run("restore", "backup.gz", "--yes")
    assert "Traceback" not in web.log + other.log


class TlsRedis(Redis):
    def __init__(self, certificate):
        super().__init__()
        certificate.private_key_and_cert_chain_pem.write_to_path(self.folder / "both.pem")

    def command(self):
        files = "--tls-cert-file both.pem --tls-key-file both.pem --tls-auth-clients no"
        return [*super().command(), "--port", "0", "--tls-port", str(self.port), *files.split()]


@pytest.mark.parametrize(
    ("name", "is_trusted", "outcome"),
    [
        ("localhost", True, "connected"),
        ("localhost", False, "VERIFY"),
        ("other.test", True, "mismatch"),
    ],
)
def test_redis_over_tls_must_have_the_right_certificate(
    tmp_path, cleanup, name, is_trusted, outcome
):
    authority = trustme.CA()
    redis = cleanup.enter_context(TlsRedis(authority.issue_cert(name)))
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    server = Mori(tmp_path, REDIS_URL=f"rediss://localhost:{redis.port}/0?ssl_ca_certs={ca}")
    script = """import django
from mori.celery import app
django.setup()
from django.core.cache import cache
for use in (lambda: app.connection().default_channel.client.ping(), lambda: cache.get("a")):
    try:
        use()
        print("connected")
    except Exception as error:
        print(error)"""
    lines = run([sys.executable, "-c", script], server.environment, tmp_path).stdout.splitlines()
    assert [outcome in line for line in lines] == [True, True], lines


def test_the_images_program_takes_over_a_disk_that_is_roots_and_is_not_root(cleanup):
    program("setpriv")
    folder = Path(tempfile.mkdtemp())
    cleanup.callback(shutil.rmtree, folder)
    folder.chmod(0o755)
    (folder / "data").mkdir(0o700)
    script = (ROOT / "deploy" / "mori.sh").read_text().replace("/opt/mori/bin/mori", "touch")
    environment = {"PATH": os.defpath, "MORI_HOME": str(folder / "data")}
    run(["sh", "-c", script, "mori", folder / "data" / "a store"], environment, folder)
    assert (folder / "data" / "a store").stat().st_uid == (os.getuid() or 10001)
