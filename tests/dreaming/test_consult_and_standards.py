import json

import pytest
from django.utils import timezone

from dreaming.consult.consulting import run_consult
from dreaming.models import Consult
from mori_core.errors import Invalid
from tests.support.models import Provider
from tests.support.server import SHOP, Mori

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def standards(tmp_path, settings):
    settings.MORI_STANDARDS_DIR = str(tmp_path)
    for folder, text in (("security", "Escape every query."), ("style", "Use two spaces.")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "Rules.MD").write_text(f"# On {folder}\r\n\r\n{text}", "utf-16")
    return tmp_path


def test_standards_enter_through_review_as_protected_versioned_memories(standards, reviewer):
    assert "2 awaiting review" in reviewer.tool("standards_reload")
    assert "Escape" not in reviewer.brief()
    reviewer.approve_all()
    assert "2 unchanged" in reviewer.tool("standards_reload")
    (standards / "security" / "Rules.MD").write_text("# On security\nBind every query.")
    (standards / "style" / "Rules.MD").unlink()
    reviewer.tool("standards_reload")
    reviewer.approve_all()
    memory = reviewer.read("security-rules")
    assert (memory["body"], memory["version"], memory["protected"]) == (
        "Bind every query.",
        2,
        True,
    )
    reviewer.read("style-rules", status=404)


def test_a_consult_is_grounded_survives_a_failure_and_cites(standards, alice, reviewer, provider):
    reviewer.tool("standards_reload")
    reviewer.approve_all()
    reviewer.canon("cents", "Money is in cents.")
    reviewer.canon("foreign", "Money is in floats.", "site")
    provider.replies = [(503, "Busy", {}), "Follow [[cents]] and [[invented]]."]
    files = [{"name": "a.py", "content": f"key = '{TOKEN}'"}]
    question = {"question": "How to store money?", "focus": "security", "depth": "quick"}
    job = json.loads(alice.tool("consult_advisor", **question, file_contents=files, project=SHOP))
    for _ in range(2):
        assert json.loads(alice.tool("consult_status", job_id=job["job_id"]))["status"] == "pending"
        Consult.objects.update(retry_at=timezone.now())
        run_consult(Consult.objects.get().pk)
    answer = alice.get(f"/api/consult/{job['job_id']}")
    assert (answer["status"], answer["cited"]) == ("done", ["cents"])
    sent = str(provider.requests[1])
    assert all(text in sent for text in ("in cents", "Escape every query", "a.py", "2048"))
    assert not any(text in sent for text in ("in floats", "two spaces", TOKEN))


def test_with_no_model_or_a_server_path_it_says_what_to_do(alice):
    question = {"question": "Why?", "project": SHOP}
    assert "mori setup" in alice.post("/api/consult", question, status=503)["detail"]
    with pytest.raises(Invalid, match="reads no paths"):
        alice.tool("consult_advisor", **question, files=["settings.json"])


@pytest.mark.no_database
def test_the_command_reads_files_on_the_client(tmp_path, cleanup, new_laptop):
    provider = cleanup.enter_context(Provider())
    provider.replies = ["Looks sound."]
    server = cleanup.enter_context(Mori(tmp_path / "server", BASE_URL=provider.url, MODEL="m"))
    laptop = new_laptop("laptop", server.url, server.key("alice"))
    shop = laptop.checkout(files={"cart.py": "total = 42", ".env": "A=1"})
    assert "Looks sound." in laptop.mori("consult", "OK?", "-f", "cart.py", folder=shop).stdout
    assert "total = 42" in str(provider.requests)
    assert (
        "credentials" in laptop.mori("consult", "OK?", "-f", ".env", folder=shop, status=1).stderr
    )
