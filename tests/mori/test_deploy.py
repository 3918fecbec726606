import json
import plistlib
import re
import tomllib
from itertools import chain

import pytest
from ruamel.yaml import YAML

from mori.__main__ import COMMANDS
from mori.checks import is_disposable
from mori.config import GROUPS
from mori_client.commands import build_parser
from tests.support.server import PASSWORD, Http, Mori
from tests.support.services import ROOT

pytestmark = pytest.mark.no_database
READERS = {".json": json.loads, ".toml": tomllib.loads, ".yaml": YAML(typ="safe").load}
DESCRIPTORS = [*(ROOT / "deploy").glob("*.*"), ROOT / ".devcontainer" / "devcontainer.json"]


@pytest.mark.parametrize("path", [*DESCRIPTORS, ROOT / "Dockerfile"], ids=lambda path: path.name)
def test_a_descriptor_parses_and_names_only_real_settings(path):
    if path.suffix in READERS:
        assert isinstance(READERS[path.suffix](path.read_text()), dict)
    known = {setting.name for group in GROUPS.values() for setting in group}
    assert set(re.findall(r"MORI_(\w+)", path.read_text())) <= {"HOME", *known}


def test_the_dockerfile_copies_what_exists_and_starts_a_real_command():
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
    steps = [line.split(maxsplit=1) for line in text.splitlines() if line and line[0] != "#"]
    copies = [rest.split() for verb, rest in steps if verb == "COPY" and "--from" not in rest]
    sources = [path for words in copies for path in words[:-1]]
    assert sources
    assert [path for path in sources if not (ROOT / path).exists()] == []
    started = [json.loads(rest) for verb, rest in steps if verb in ("ENTRYPOINT", "CMD")]
    program, *arguments = chain(*started)
    assert (program, build_parser(COMMANDS).parse_args(arguments).run.__name__) == ("mori", "up")


def test_it_honours_port_and_works_behind_a_tls_proxy(tmp_path, cleanup):
    public = "https://mori.example.com"
    server = Mori(tmp_path, INSTANCE_URL=public, TRUSTED_PROXIES="127.0.0.1", LOG_FORMAT="json")
    server.environment["PORT"] = str(server.port)
    cleanup.callback(server.stop)
    server.spawn("up")
    proxy, link = (
        Http(f"http://127.0.0.1:{server.port}", ""),
        server.setup_link.removeprefix(public),
    )
    headers = {"Host": "mori.example.com", "X-Forwarded-Proto": "https", "Origin": public}
    page = proxy.send("GET", link, headers=headers)
    assert "Secure" in page.headers["Set-Cookie"]
    assert "max-age" in page.headers["Strict-Transport-Security"]
    token = re.search(r"mori_csrf=(\w+)", page.headers["Set-Cookie"])[1]
    form = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    headers |= {"Cookie": f"mori_csrf={token}", "X-CSRFToken": token}
    done = proxy.send("POST", link, headers=headers, data=form, allow_redirects=False)
    assert done.status_code == 302


def test_a_disk_that_will_not_persist_is_noticed(tmp_path):
    (mounts := tmp_path / "mounts").write_text("overlay / overlay rw\n/dev/vdb /data ext4 rw\n")
    assert [is_disposable(path, mounts) for path in ("/data/mori", "/srv/mori")] == [False, True]


def test_service_files_carry_an_awkward_path_intact(offline):
    offline.environment["MORI_HOME"] = home = str(offline.home / 'my "100%" data')
    for manager in ("systemd", "launchd"):
        offline.mori("service", "install", "--manager", manager)
    unit = offline.home / ".config/systemd/user/mori.service"
    assert '/my \\"100%%\\" data"\n' in unit.read_text()
    job = plistlib.loads((offline.home / "Library/LaunchAgents/mori.server.plist").read_bytes())
    assert job["EnvironmentVariables"] == {"MORI_HOME": home}
    offline.mori("service", "uninstall", "--manager", "systemd")
    assert not unit.exists()
