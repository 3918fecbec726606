"""The server's commands are Django's management commands."""

import json
import sys

import pytest

from tests.support.server import Mori
from tests.support.services import ROOT

pytestmark = pytest.mark.no_database


@pytest.mark.heavy
def test_manage_py_lists_and_runs_what_mori_runs(tmp_path, cleanup):
    server = Mori(tmp_path)
    server.program = (sys.executable, ROOT / "manage.py")
    listed = server.run("help", "--commands").stdout.split()
    assert {"up", "key", "backup", "audit", "purge", "move_to_postgres"} <= set(listed)
    cleanup.enter_context(server)
    assert server.client("alice").get("/api/whoami")["role"] == "write"
    assert json.loads(server.run("audit", "verify", "--json").stdout)["ok"]
    assert "no live key named bob" in server.run("key", "revoke", "bob", status=1).stderr
