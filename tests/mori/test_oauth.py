"""A hosted MCP client, played by the official SDK, and its user in Chromium."""

import asyncio
import base64
import hashlib
from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
import requests
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from tests.support.browser import as_new_admin, serious_violations
from tests.support.forms import Page
from tests.support.models import Provider
from tests.support.server import PASSWORD, SHOP, Http

BACK, VERIFIER = "http://127.0.0.1:1/back", "v" * 50
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class App:
    """The same steps by hand, so that each can be got wrong."""

    def __init__(self, server, browser, **metadata):
        self.http, self.browser = Http(server.url, ""), browser
        metadata = {"client_name": "Helper", "redirect_uris": [BACK], **metadata}
        client = self.http.post("/oauth/register", metadata)
        self.identity = {name: client.get(name) for name in ("client_id", "client_secret")}

    def ask(self, **more):
        digest = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest())
        query = {"response_type": "code", "code_challenge": digest.decode().rstrip("=")}
        query |= {"client_id": self.identity["client_id"], "state": "s", **more}
        return self.browser.get(f"{self.http.url}/oauth/authorize", params=query)

    def code(self, answer="allow", **choices):
        page = self.ask()
        form = Page(page).form_with("rights") | {"answer": answer, **choices}
        return query_of(self.browser.post(page.url, form).headers["Refresh"].partition("url=")[2])

    def token(self, **form):
        kind = "authorization_code" if "code" in form else "refresh_token"
        form = {"grant_type": kind, "code_verifier": VERIFIER, **self.identity, **form}
        return self.http.send("POST", "/oauth/token", data=form).json()

    def tools(self, tokens):
        headers = {
            "Authorization": f"Bearer {tokens['access_token']}",
            "Accept": "application/json",
        }
        answer = self.http.send("POST", "/mcp", json=LIST, headers=headers)
        return answer.ok and {tool["name"] for tool in answer.json()["result"]["tools"]}


@pytest.fixture
def browser(server):
    session = requests.Session()
    session.trust_env = False
    page = session.get(server.setup_link)
    form = Page(page).form_with("username")
    form |= {name: "ada" if name == "username" else PASSWORD for name in form if "csrf" not in name}
    assert session.post(page.url, form).url.endswith("/admin/")
    return session


@pytest.mark.no_database
def test_the_official_client_connects_through_a_persons_consent(server, chromium, cleanup):
    page, landing = as_new_admin(chromium, server), cleanup.enter_context(Provider())
    landing.pages["/back"], stored = {}, {}
    server.client("alice").post("/api/memories", {"name": "n", "body": "Cents.", "project": SHOP})
    asked, answered = Queue(), Queue()

    async def use():
        async def keep(value):
            stored[type(value).__name__] = value

        async def nothing():
            return None

        async def redirect(url):
            asked.put(url)

        async def callback():
            return AuthorizationCodeResult(**answered.get(timeout=60))

        storage = SimpleNamespace(
            get_tokens=nothing, get_client_info=nothing, set_tokens=keep, set_client_info=keep
        )
        metadata = OAuthClientMetadata(
            client_name="<b>Helper", redirect_uris=[f"{landing.url}/back"]
        )
        auth = OAuthClientProvider(f"{server.url}/mcp", metadata, storage, redirect, callback)
        http = httpx2.AsyncClient(auth=auth, trust_env=False)
        async with Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client:
            return (await client.call_tool("memory_read", {"name": "n"})).content[0].text

    read = cleanup.enter_context(ThreadPoolExecutor()).submit(asyncio.run, use())
    page.goto(asked.get(timeout=60))
    assert "calls itself <b>Helper" in page.inner_text("main")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Allow").click()
    page.wait_for_url(f"{landing.url}/back?*")
    answered.put(query_of(page.url))
    assert "Cents." in read.result(60)
    assert "ada-bhelper-" in server.run("key", "list").stdout
    rest = Http(server.url, stored["OAuthToken"].access_token).send("GET", "/api/whoami")
    assert rest.status_code == 401


def test_a_token_has_at_most_write_rights_and_ends_with_its_key(server, browser):
    app = App(server, browser, scope="dreamer")
    tokens = app.token(code=app.code(rights="dreamer")["code"])
    assert (tokens["scope"], "memory_write" in app.tools(tokens)) == ("read", False)
    tokens = app.token(code=app.code()["code"])
    server.sql("UPDATE governance_apikey SET role = 'dreamer'")
    assert {"memory_write", "memory_approve"} & app.tools(tokens) == {"memory_write"}
    server.sql("UPDATE governance_apikey SET revoked_at = created_at")
    assert not app.tools(tokens)
    assert app.token(refresh_token=tokens["refresh_token"])["error"] == "invalid_grant"


def test_a_code_or_a_refresh_token_that_is_used_twice_ends_the_grant(server, browser):
    app = App(server, browser, token_endpoint_auth_method="none")
    code = app.code()["code"]
    assert app.token(code=code, code_verifier="w" * 50)["error"] == "invalid_grant"
    assert App(server, browser).token(code=code)["error"] == "invalid_grant"
    tokens = app.token(code=code)
    assert app.token(code=code)["error"] == "invalid_grant"
    assert not app.tools(tokens)

    first = app.token(code=app.code()["code"])
    assert app.token(refresh_token=first["access_token"])["error"] == "invalid_grant"
    second = app.token(refresh_token=first["refresh_token"])
    assert (bool(app.tools(first)), bool(app.tools(second))) == (False, True)
    assert app.token(refresh_token=first["refresh_token"])["error"] == "invalid_grant"
    assert not app.tools(second)


def test_a_token_expires_and_can_be_given_back(server, browser):
    app = App(server, browser)
    given_back, old = (app.token(code=app.code()["code"]) for _ in range(2))
    app.http.send(
        "POST", "/oauth/revoke", data={"token": given_back["access_token"], **app.identity}
    )
    assert (bool(app.tools(given_back)), bool(app.tools(old))) == (False, True)
    server.sql("UPDATE governance_grant SET issued_at = '2020-01-01 00:00:00'")
    assert not app.tools(old)
    assert app.token(refresh_token=old["refresh_token"])["error"] == "invalid_grant"


def test_nothing_is_granted_without_consent_or_to_another_address(server, browser):
    app = App(server, browser)
    assert app.code("deny") == {"error": "access_denied", "state": "s"}
    assert app.token(code=query_of(app.ask().url)["request"])["error"] == "invalid_grant"
    assert app.ask(redirect_uri="https://elsewhere.test/").status_code == 400
    assert app.ask(redirect_uri=BACK.replace(":1/", ":2/")).ok
    assert "another server" in app.ask(resource="https://elsewhere.test/mcp").text
    for uri in ("javascript:alert(1)", "http://elsewhere.test/", "https://a.test@b.test/"):
        refused = app.http.send("POST", "/oauth/register", json={"redirect_uris": [uri]})
        assert refused.status_code == 400
    browser.cookies.clear()
    assert "/login?next=" in app.ask().url
