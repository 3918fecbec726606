import json

import pytest

from governance.gate.packs import files
from governance.gate.packs.building import build_pack
from governance.gate.packs.installing import install_pack, save_publisher
from mori_common.errors import ClientError
from mori_core.actors import Actor
from mori_core.errors import Conflict, Forbidden
from tests.gate.test_gate import PLAYBOOK
from tests.support.server import Mori

CONTENTS = {
    "standards/security/sql.md": "# Queries\nBind every value.",
    "playbooks/react.toml": PLAYBOOK,
    "skills/ship/SKILL.md": "Tag, then push.",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in CONTENTS.items():
        (tmp_path / "web" / name).parent.mkdir(parents=True)
        (tmp_path / "web" / name).write_text(text)
    return tmp_path / "web"


def test_a_pack_is_one_group_an_upgrade_is_a_diff_and_the_rest_are_refused(folder, admin, alice):
    private, public = files.new_key()

    def install(version, key=private, **tampering):
        pack = {**files.signed(build_pack(folder, "web", version), key), **tampering}
        return install_pack(actor=Actor.console(), pack=pack, project=None)

    with pytest.raises(Forbidden, match="not a trusted publisher"):
        install("1.0")
    admin.browser().post(
        "/admin/governance/publisher/add/", {"name": "acme", "public_key": public, "trusted": "on"}
    )
    alice.canon("unrelated")
    assert install("1.0") == ("acme/web", 3)
    browser, desk = admin.browser(), "/review?pack=acme/web"
    tokens = browser.post(desk, {"bulk": "approve", "everything": "on"}).context["bulk"]["tokens"]
    browser.post(desk, {"bulk": "approve", "confirmed": "", "seen": tokens})
    assert admin.decide("reject", *admin.pending(), reason="low-value") == [""]

    (folder / "standards/security/sql.md").write_text("# Queries\nBind all values.")
    (folder / "skills/ship/SKILL.md").unlink()
    install("1.10")
    install("1.10")
    change, removal = admin.pending()
    assert ("+Bind all values." in change["diff"]["body_diff"], removal["operation"]) == (
        True,
        "delete",
    )
    with pytest.raises(Conflict, match="older"):
        install("1.9")
    with pytest.raises(ClientError, match="changed after it was signed"):
        install("2.0", name="other")
    save_publisher(actor=Actor.console(), name="acme", public_key=public, trusted=False)
    with pytest.raises(Forbidden):
        install("2.0")


@pytest.mark.no_database
def test_the_commands(folder, tmp_path):
    server, pack = Mori(tmp_path), tmp_path / "web-1.0.json"
    public = server.run("pack", "keygen", "key.pem").stdout.strip()
    server.run("pack", "build", folder, "--version", "1.0")
    assert "not signed" in server.run("pack", "verify", pack, status=1).stderr
    server.run("pack", "sign", pack, "--key", "key.pem")
    pack.write_text(
        json.dumps(json.loads(pack.read_text()), indent=1).replace("\n", "\r\n"), "utf-16"
    )
    server.run("pack", "verify", pack, "--key", public)
    server.run("pack", "trust", "acme", public)
    assert "3 proposals to review" in server.run("pack", "install", pack).stdout
