import gc
import os
import shutil
from contextlib import ExitStack

import pytest
from django.core.cache import cache
from django.db import connection
from hypothesis import settings as hypothesis_settings

from briefs.precedents import word_index
from governance.access.rate_limits import limiters
from memories.search import vectors
from memories.search.embeddings import embedder
from mori_core.runtime_settings import runtime_settings
from tests.support import forking
from tests.support.agents import Agents
from tests.support.laptop import Laptop
from tests.support.models import AgentModel, Provider
from tests.support.people import Person
from tests.support.server import Mori, migrated_file
from tests.support.services import ON_POSTGRES, NoKey, NoOutsideData, program

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


HEAVY = ("tests/agents/", "tests/faults/", "tests/dreaming/test_real_model.py")


def pytest_itemcollected(item):
    if item.nodeid.startswith(HEAVY):
        item.add_marker("heavy")


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk all that has been imported.
    gc.set_threshold(20_000)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    forking.is_on = not any(map(item.get_closest_marker, ("heavy", "cold_start")))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    is_excused = call.excinfo and call.excinfo.errisinstance((NoKey, NoOutsideData))
    if report.skipped and not is_excused and os.environ.get("MORI_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def django_db_keepdb():
    """On SQLite the tests' own database starts as a copy too, and is not migrated again."""
    if not ON_POSTGRES:
        shutil.copy(migrated_file(), connection.settings_dict["TEST"]["NAME"])
    return not ON_POSTGRES


@pytest.fixture(autouse=True)
def _no_state_between_tests():
    cache.clear()
    limiters()[0].storage.reset()
    runtime_settings.forget()
    vectors._shelves.clear()
    word_index._kept.clear()


@pytest.fixture
def alice(db):
    return Person("alice")


@pytest.fixture
def bob(db):
    return Person("bob")


@pytest.fixture
def reviewer(db):
    return Person("rita", "dreamer")


@pytest.fixture
def admin(db):
    return Person("ada", "dreamer", admin=True)


@pytest.fixture
def embeddings(settings):
    settings.MORI_EMBEDDINGS = True
    if not embedder.is_ready(wait=120):
        pytest.skip(embedder.status())


@pytest.fixture
def provider(settings):
    with Provider() as scripted:
        settings.MORI_BASE_URL, settings.MORI_MODEL = f"{scripted.url}/v1", "scripted"
        yield scripted


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def prepared_store(tmp_path_factory):
    """With the usual keys, so that each test need not make them."""
    store = Mori(tmp_path_factory.mktemp("prepared"))
    store.key("alice")
    store.key("rita", "dreamer")
    return store


@pytest.fixture
def server(tmp_path, cleanup, prepared_store):
    return cleanup.enter_context(prepared_store.copy(tmp_path / "server"))


@pytest.fixture
def new_laptop(tmp_path, cleanup):
    def make(name, url="", key=""):
        laptop = Laptop(tmp_path / name, url, key)
        cleanup.callback(laptop.close)
        return laptop

    return make


@pytest.fixture
def offline(new_laptop):
    """A machine that has never been connected."""
    return new_laptop("offline")


@pytest.fixture
def laptop(new_laptop, server):
    return new_laptop("laptop", server.url, server.key("alice"))


@pytest.fixture
def agents_on(server, cleanup):
    def make(laptop):
        agents = Agents(laptop, cleanup.enter_context(AgentModel()), server.port)
        cleanup.callback(agents.close)
        return agents

    return make


@pytest.fixture(scope="module")
def _chromium_process():
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop.
        with playwright.chromium.launch(executable_path=path) as browser:
            yield browser


@pytest.fixture
def chromium(_chromium_process):
    yield _chromium_process
    for context in _chromium_process.contexts:
        context.close()
