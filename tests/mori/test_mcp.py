import asyncio
import json

import httpx2
import pytest
from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from mori_core.errors import Conflict, Forbidden, Invalid
from tests.support.server import MORI, SHOP


def over_http(server, key):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False)
    return Client(streamable_http_client(f"{server.url}/mcp", http_client=http))


def test_the_official_client_is_listed_only_what_its_key_can_use(server):
    async def use(role):
        async with over_http(server, server.key(role, role)) as client:
            tools = (await client.list_tools()).tools
            note = {"name": role, "body": "Hello", "project": SHOP}
            failed = (await client.call_tool("memory_write", note)).is_error
        # What a session pays for in context. Annotations are for the host alone.
        shown = {"by_alias": True, "exclude_none": True, "exclude": {"annotations"}}
        listing = [tool.model_dump(**shown) for tool in tools]
        return {tool.name for tool in tools}, len(json.dumps(listing)), failed

    read, write, dreamer = (asyncio.run(use(role)) for role in ("read", "write", "dreamer"))
    assert read[0] < write[0] < dreamer[0]
    assert "memory_approve" in dreamer[0] - write[0]
    assert write[1] < 13_500
    assert not any(name.startswith("nats_") for name in dreamer[0])
    assert (read[2], write[2]) == (True, False)


@pytest.mark.no_database
def test_the_bridge_supplies_the_folders_project(laptop):
    async def write(folder):
        bridge = StdioServerParameters(
            command=MORI, args=["mcp"], env=laptop.environment, cwd=folder
        )
        async with Client(stdio_client(bridge)) as client:
            return (await client.call_tool("memory_write", {"name": "n"})).content[0].text

    assert asyncio.run(write(laptop.checkout())).startswith(f"Project: {SHOP}\n")


def test_an_ambiguous_call_is_refused_and_a_reply_names_its_project(alice):
    alice.save("here")
    alice.save("there", project="site")
    with pytest.raises(Conflict, match="shop, site"):
        alice.tool("memory_search", query="about")
    assert alice.tool("memory_read", name="here").startswith(f"Project: {SHOP}\n")
    with pytest.raises(Invalid, match="limit"):
        alice.tool("memory_list", limit="many")


def test_a_memorys_whole_life_through_tools(alice, reviewer):
    alice.tool("memory_write", name="cents", body="One.", tier="canonical", project=SHOP)
    assert "One." in reviewer.tool("memory_pending_list")
    write_id = reviewer.pending()[0]["id"]
    with pytest.raises(Forbidden):
        alice.tool("memory_approve", write_id=write_id)
    reviewer.tool("memory_approve", write_id=write_id)
    reviewer.tool("memory_write", name="cents", body="Two.", project=SHOP)
    assert "+Two." in alice.tool("memory_diff", name="cents", from_version=1, to_version=2)
    assert "rita" in alice.tool("memory_history", name="cents")
    assert "Pending" in alice.tool("memory_rollback", name="cents", version_id=1)
    reviewer.tool("memory_reject", write_id=reviewer.pending()[0]["id"], note="No.")
    for name in ("brief", "export_canon"):
        assert "Two." in alice.tool(name, project=SHOP)
    assert "Two." in alice.tool("pensieve", query="cents", project=SHOP)
    assert alice.tool("memory_export", name="cents").count("---") == 2


@pytest.mark.no_database
def test_the_bridge_reads_files_for_ingestion_but_only_in_the_repository(laptop):
    shop = laptop.checkout(files={"AGENTS.md": "Run make check before every commit."})

    def ingest(*source):
        params = {"name": "mori_ingest", "arguments": {"source": source}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        return json.loads(laptop.mori("mcp", folder=shop, input=json.dumps(request)).stdout)

    assert "1 proposal in" in ingest("AGENTS.md")["result"]["content"][0]["text"]
    assert "outside this repository" in ingest("../.gitconfig")["error"]["message"]
    assert "Name files" in ingest()["error"]["message"]


@pytest.mark.no_database
@pytest.mark.parametrize("told_by", ["roots", "variable"])
def test_a_bridge_started_in_the_home_folder_finds_the_hosts_project(laptop, told_by):
    shop = laptop.checkout("my shöp")

    async def roots(_):
        uris = [laptop.home.as_uri(), shop.as_uri()]
        return types.ListRootsResult(roots=[types.Root(uri=uri) for uri in uris])

    async def write():
        named = {"MORI_FOLDER": str(shop) if told_by == "variable" else "${workspaceFolder}"}
        bridge = StdioServerParameters(
            command=MORI, args=["mcp"], env=laptop.environment | named, cwd=laptop.home
        )
        callback = roots if told_by == "roots" else None
        async with Client(
            stdio_client(bridge), list_roots_callback=callback, mode="legacy"
        ) as host:
            return (await host.call_tool("memory_write", {"name": "n"})).content[0].text

    assert asyncio.run(write()).startswith(f"Project: {SHOP}\n")


def test_tools_say_whether_they_change_anything(server):
    async def hints():
        async with over_http(server, server.key("rita", "dreamer")) as client:
            return {tool.name: tool.annotations for tool in (await client.list_tools()).tools}

    of = asyncio.run(hints())
    assert all(
        of[name].read_only_hint for name in ("memory_search", "brief", "memory_pending_list")
    )
    assert not any(of[name].read_only_hint for name in ("memory_review", "memory_propose"))
    assert [of[name].destructive_hint for name in ("memory_propose", "memory_delete")] == [
        False,
        True,
    ]
    assert (of["handoff_close"].idempotent_hint, of["msg_send"].idempotent_hint) == (True, None)
