"""Reaching a provider: its name, its key, and proxies."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from dreaming.llm import budget
from mori.config import endpoint
from mori_core.model_providers import PROVIDERS
from tests.support.models import Provider
from tests.support.replies import SAID
from tests.support.server import Mori


def test_the_servers_environment_stays_out_of_a_local_call(alice, provider, monkeypatch):
    with Provider() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "elsewhere")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: elsewhere\nAuthorization: elsewhere")
        assert alice.say(SAID)["errors"] == []
    assert proxy.requests == []
    assert "elsewhere" not in str(provider.headers[0])


def test_a_hosted_model_is_reached_through_the_proxy(alice, provider, settings, monkeypatch):
    monkeypatch.setenv("http_proxy", provider.url)
    settings.MORI_BASE_URL = "http://models.invalid/v1"
    assert alice.say(SAID)["errors"] == []
    assert provider.headers[0]["Host"] == "models.invalid"


@pytest.mark.no_database
def test_setup_knows_providers_by_name(tmp_path):
    server = Mori(tmp_path)
    refused = server.run("setup", input="olama\n\nsmall\n", status=1).stderr
    assert all(name in refused for name in PROVIDERS)
    assert endpoint("Ollama") == "http://127.0.0.1:11434/v1"


def test_a_key_that_cannot_be_sent_is_said_and_costs_nothing(alice, provider, settings):
    settings.MORI_API_KEY = "key\u200b"
    assert "Copy it again" in alice.say(SAID)["errors"][0]
    assert budget.spent_today().tokens == 0


@pytest.mark.no_database
def test_setup_calls_the_provider_that_its_flag_names(tmp_path):
    server, arguments = Mori(tmp_path), ["setup", "--provider", "groq", "--model", "small"]
    with socket.create_server(("127.0.0.1", 0)) as proxy, ThreadPoolExecutor() as pool:
        proxy.settimeout(120)
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        server.environment |= {"https_proxy": address, "no_proxy": "localhost"}
        setup = pool.submit(server.run, *arguments, input="k3y\n", status=1)
        with proxy.accept()[0] as connection:
            assert connection.recv(999).startswith(b"CONNECT api.groq.com:443 ")
    assert "Nothing was stored" in setup.result().stderr
