"""A short, seeded run of schemathesis. For a long one, raise MORI_TEST_EXAMPLES."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.server import SHOP, event, run

CONFORMANCE = ("status_code", "content_type", "response_schema")
CHECKS = ",".join(["not_a_server_error", *(f"{what}_conformance" for what in CONFORMANCE)])


@pytest.mark.timeout(3_000)
@pytest.mark.heavy
def test_no_request_gives_a_500_or_an_answer_outside_the_schema(server, tmp_path):
    reviewer = server.client("rita", "dreamer")
    reviewer.capture(event("We decided to bill in cents because floats round badly."))
    reviewer.post("/api/memories", {"name": "0", "project": SHOP})
    reviewer.post("/api/dream/run", wait=1)
    # A 503 is how the server says that it has no model or bus.
    (tmp_path / "schemathesis.toml").write_text(
        '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", "503"]\n'
    )
    examples = os.environ.get("MORI_TEST_EXAMPLES", "8")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/api/schema"]
    command += ["--header", f"X-Api-Key: {reviewer.key}", "--checks", CHECKS, "--seed", "1"]
    command += ["--phases", "fuzzing", "--max-examples", examples, "--generation-database", "none"]
    output = run(command, {"HOME": str(tmp_path)}, tmp_path, timeout=2_900).stdout
    assert "passed" in output
    assert "Traceback" not in server.log


def test_the_schema_names_every_field_of_a_proposal(alice, reviewer):
    alice.canon("cents")
    described = alice.get("/api/schema")["components"]["schemas"]["Proposal"]["properties"]
    assert described.keys() == reviewer.pending()[0].keys()
    assert "voice" in described["evidence"]["items"]["properties"]
