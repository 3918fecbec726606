"""The embedded server at rest, with its embedding model loaded and used."""

import time

from benchmarks.common import cpu_seconds, resident_mib, running, wait_for_embeddings

with running(EMBEDDINGS="true") as server:
    reviewer = server.client("rita", "dreamer")
    wait_for_embeddings(reviewer)
    reviewer.post("/api/memories", {"name": "cents", "project": "shop", "tier": "canonical"})
    time.sleep(3)
    reviewer.get("/api/search", q="money")
    before = cpu_seconds(server.process)
    time.sleep(60)
    share = (cpu_seconds(server.process) - before) / 60
    print(f"Idle: {resident_mib(server.process):.0f} MiB, {share:.1%} of a core")
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    reviewer.send("POST", "/mcp", json=call, headers={"Accept": "*/*"}).raise_for_status()
    time.sleep(7)
    print(f"Once MCP has been used: {resident_mib(server.process):.0f} MiB")
